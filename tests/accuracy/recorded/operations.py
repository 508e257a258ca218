#!/usr/bin/env python3
"""Runs one group of everyday PyTorch and Triton operations once each, and prints a digest of each result.

usage: operations.py GROUP
"""
import sys
import zlib
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

import tiles as kernels

Operation = Callable[[], torch.Tensor]
HALF, BFLOAT = torch.float16, torch.bfloat16


def data(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Made on the host, so that no kernel runs for it."""
    return torch.randn(shape).to(dtype).cuda()


def indices(limit: int, *shape: int) -> torch.Tensor:
    return torch.randint(limit, shape).cuda()


def whole(*shape: int) -> torch.Tensor:
    """Sums of these are the same in any order."""
    return torch.randint(8, shape).float().cuda()


def attention(backend: SDPBackend, causal: bool = False) -> torch.Tensor:
    with sdpa_kernel(backend):
        return F.scaled_dot_product_attention(*(data(2, 16, 1024, 64, dtype=HALF) for _ in range(3)), is_causal=causal)


def fused_adam() -> torch.Tensor:
    weights = [data(1 << 19) for _ in range(8)]
    others = [[whole(1 << 19) for _ in weights] for _ in range(3)]
    steps = [torch.ones(()).cuda() for _ in weights]
    torch._fused_adam_(weights, *others, [], steps, lr=0.01, beta1=0.9, beta2=0.99, weight_decay=0, eps=1e-8, amsgrad=False, maximize=False)
    return weights[0]


def backward(function: Callable[[torch.Tensor], torch.Tensor], x: torch.Tensor) -> torch.Tensor:
    y = function(x.requires_grad_())
    return torch.autograd.grad(y, x, data(*y.shape, dtype=y.dtype))[0]


def channels_last(*shape: int) -> torch.Tensor:
    return torch.randn(shape).half().to(memory_format=torch.channels_last).cuda()


GROUPS: dict[str, dict[str, Operation]] = {
    "torch-pointwise": {
        "add": lambda: data(1 << 23) + data(1 << 23),
        "add a row": lambda: data(4096, 1024, dtype=HALF) + data(1024, dtype=HALF),
        "gelu": lambda: backward(F.gelu, data(1 << 22, dtype=BFLOAT)),
        "silu": lambda: F.silu(data(1 << 23, dtype=HALF)),
        "tanh": lambda: data(1 << 22).tanh(),
        "power": lambda: whole(1 << 21) ** 1.7,
        "to half": lambda: data(1 << 23).half(),
        "transpose": lambda: data(2048, 2048).t().contiguous(),
        "dropout": lambda: F.dropout(data(1 << 22), 0.1),
        "concatenate": lambda: torch.cat([data(2048, 512) for _ in range(4)], 1),
        "fused adam": fused_adam,
    },
    "torch-reductions": {
        "row sums": lambda: data(4096, 2048).sum(1),
        "column means": lambda: data(4096, 2048, dtype=HALF).mean(0),
        "argmax": lambda: data(1024, 8192).argmax(1),
        "softmax": lambda: backward(lambda x: x.softmax(1), data(4096, 1024)),
        "long log softmax": lambda: data(256, 32000, dtype=HALF).log_softmax(1),
        "layer norm": lambda: F.layer_norm(data(4096, 1024), (1024,)),
        "group norm": lambda: F.group_norm(data(16, 128, 56, 56), 32),
        "cumulative sums": lambda: data(2048, 2048).cumsum(1),
    },
    "torch-indexing": {
        "embedding": lambda: F.embedding(indices(16384, 8192), data(16384, 512)),
        "gather": lambda: data(2048, 2048).gather(1, indices(2048, 2048, 1024)),
        "index": lambda: data(1 << 22)[indices(1 << 22, 1 << 20)],
        "scatter add": lambda: whole(1 << 18).scatter_add_(0, indices(1 << 18, 1 << 21), whole(1 << 21)),
        "max pool": lambda: F.max_pool2d(data(16, 64, 56, 56), 3, 2),
        "average pool": lambda: F.avg_pool2d(data(16, 64, 56, 56), 2),
        "upsample": lambda: F.interpolate(data(2, 16, 128, 128), scale_factor=2, mode="bilinear"),
        "pad": lambda: F.pad(data(16, 32, 64, 64), (2, 2, 2, 2), mode="reflect"),
        "triangle": lambda: data(2048, 2048).tril(),
        "top k": lambda: data(512, 512).topk(8, sorted=False).values,
        "sort rows": lambda: data(1024, 512).sort().values,
    },
    "library-products": {
        "f16 product": lambda: data(2048, 2048, dtype=HALF) @ data(2048, 2048, dtype=HALF),
        "bf16 linear": lambda: F.linear(data(4096, 1024, dtype=BFLOAT), data(3072, 1024, dtype=BFLOAT), data(3072, dtype=BFLOAT)),
        "f16 thin product": lambda: F.linear(data(16, 4096, dtype=HALF), data(4096, 4096, dtype=HALF)),
        "f32 product": lambda: data(1024, 1024) @ data(1024, 1024),
        "f64 product": lambda: data(1024, 1024, dtype=torch.float64) @ data(1024, 1024, dtype=torch.float64),
        "batched product": lambda: data(64, 256, 64, dtype=HALF) @ data(64, 64, 256, dtype=HALF),
        "matrix by vector": lambda: data(4096, 2048) @ data(2048),
    },
    "library-networks": {
        "convolution": lambda: F.conv2d(channels_last(16, 64, 56, 56), channels_last(128, 64, 3, 3), padding=1),
        "flash attention": lambda: attention(SDPBackend.FLASH_ATTENTION),
        "causal attention": lambda: attention(SDPBackend.FLASH_ATTENTION, True),
        "efficient attention": lambda: attention(SDPBackend.EFFICIENT_ATTENTION),
        "cudnn attention": lambda: attention(SDPBackend.CUDNN_ATTENTION),
        "fourier": lambda: torch.view_as_real(torch.fft.fft(data(2048, 1024, dtype=torch.complex64))),
    },
    "triton-rows": {
        "add": lambda: kernels.add(data(1 << 23), data(1 << 23)),
        "softmax": lambda: kernels.by_rows(kernels.softmax_kernel, data(4096, 1024)),
        "rms norm": lambda: kernels.by_rows(kernels.rms_norm_kernel, data(4096, 2048, dtype=HALF)),
        "row scan": lambda: kernels.by_rows(kernels.scan_kernel, data(2048, 2048)),
        "gated gelu": lambda: kernels.by_rows(kernels.gated_gelu_kernel, data(4096, 2048, dtype=BFLOAT)),
        "dropout": lambda: kernels.by_rows(kernels.dropout_kernel, data(4096, 1024)),
        "transpose": lambda: kernels.transpose(data(2048, 2048)),
        "lookup": lambda: kernels.lookup(data(16384, 512), indices(16384, 8192)),
        "column sums": lambda: kernels.column_sums(whole(8192, 1024), whole(1024)),
    },
    "triton-products": {
        "product": lambda: kernels.product(data(2048, 2048, dtype=HALF), data(2048, 2048, dtype=HALF), 128, 3),
        "wide product": lambda: kernels.product(data(2048, 2048, dtype=HALF), data(2048, 2048, dtype=HALF), 256, 3),
        "unpipelined product": lambda: kernels.product(data(2048, 2048, dtype=HALF), data(2048, 2048, dtype=HALF), 128, 1),
        **{f"tma product, {stages} stages": lambda stages=stages: kernels.tma_product(data(2048, 2048, dtype=HALF), data(2048, 2048, dtype=HALF), stages)
           for stages in (1, 2, 4)},
        "tma scale": lambda: kernels.tma_scale(data(4096, 2048)),
        "attention": lambda: kernels.attention(*(data(32, 1024, 64, dtype=HALF) for _ in range(3))),
    },
}

if __name__ == "__main__":
    torch.manual_seed(1)
    torch.set_num_threads(2)
    for name, operation in GROUPS[sys.argv[1]].items():
        try:
            print(name, f"{zlib.crc32(operation().cpu().contiguous().view(torch.uint8).numpy()):08x}", flush=True)
        except Exception as error:  # a backend may be missing
            print(name, "failed:", str(error)[:200], flush=True)
