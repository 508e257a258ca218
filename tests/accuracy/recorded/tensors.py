"""Inputs for the operations of this folder, and calls that several share."""
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

Tensor = torch.Tensor
Groups = dict[str, dict[str, Callable[[], Tensor]]]
HALF, BFLOAT, DOUBLE = torch.float16, torch.bfloat16, torch.float64
FLASH, EFFICIENT, CUDNN = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION


def data(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """Made on the host, so that no kernel runs for it."""
    return torch.randn(shape).to(dtype).cuda()


def several(count: int, *shape: int, dtype: torch.dtype = torch.float32) -> list[Tensor]:
    return [data(*shape, dtype=dtype) for _ in range(count)]


def empty(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.zeros(shape, dtype=dtype).cuda()


def indices(limit: int, *shape: int) -> Tensor:
    return torch.randint(limit, shape).cuda()


def whole(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    """Sums of these are the same in any order."""
    return torch.randint(8, shape).to(dtype).cuda()


def flags(*shape: int) -> Tensor:
    return (torch.rand(shape) < 0.5).cuda()


def channels_last(*shape: int, dtype: torch.dtype = HALF) -> Tensor:
    return torch.randn(shape).to(dtype).to(memory_format=torch.channels_last).cuda()


def backward(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    y = function(x.requires_grad_())
    return torch.autograd.grad(y, x, torch.randn_like(y, device="cpu").cuda())[0]


def product(m: int, n: int, k: int, dtype: torch.dtype) -> Tensor:
    return data(m, k, dtype=dtype) @ data(k, n, dtype=dtype)


def linear(m: int, n: int, k: int, dtype: torch.dtype, bias: bool = False) -> Tensor:
    return F.linear(data(m, k, dtype=dtype), data(n, k, dtype=dtype), data(n, dtype=dtype) if bias else None)


def fp8_linear(m: int, n: int, k: int) -> Tensor:
    a, b, one = data(m, k, dtype=torch.float8_e4m3fn), data(n, k, dtype=torch.float8_e4m3fn), torch.ones(()).cuda()
    return torch._scaled_mm(a, b.t(), one, one, out_dtype=BFLOAT)


def with_tf32(operation: Callable[[], Tensor]) -> Tensor:
    torch.set_float32_matmul_precision("high")
    result = operation()
    torch.set_float32_matmul_precision("highest")
    return result


def attention(backend: SDPBackend, *shape: int, dtype: torch.dtype = HALF, gradient: bool = False, **options: Any) -> Tensor:
    q, k, v = (data(*shape, dtype=dtype) for _ in range(3))
    with sdpa_kernel(backend):
        if gradient:
            return backward(lambda v: F.scaled_dot_product_attention(q, k, v, **options), v)
        return F.scaled_dot_product_attention(q, k, v, **options)
