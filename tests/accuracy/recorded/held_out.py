"""Operations and Triton kernels that the model is not tuned on. To tune on one, move it to operations.py and write another."""
import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

from tensors import BFLOAT, CUDNN, DOUBLE, EFFICIENT, FLASH, HALF, Groups, Tensor
from tensors import attention, backward, channels_last, data, empty, flags, fp8_linear, indices, linear, product, several, whole, with_tf32


@triton.jit
def swiglu_kernel(gate, up, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(gate + at, at < n).to(tl.float32)
    tl.store(out + at, x * tl.sigmoid(x) * tl.load(up + at, at < n), at < n)


@triton.jit
def residual_norm_kernel(x, residual, weight, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(x + at, inside, 0).to(tl.float32) + tl.load(residual + at, inside, 0)
    tl.store(residual + at, row, inside)
    tl.store(x + at, row * tl.rsqrt(tl.sum(row * row) / width + 1e-6) * tl.load(weight + columns, inside), inside)


@triton.jit
def softmax_gradient_kernel(y, dy, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    share, slope = tl.load(y + at).to(tl.float32), tl.load(dy + at).to(tl.float32)
    tl.store(out + at, share * (slope - tl.sum(share * slope)))


@triton.jit
def quantise_kernel(x, scales, out, GROUPS: tl.constexpr):
    groups = tl.program_id(0) * GROUPS + tl.arange(0, GROUPS)
    at = groups[:, None] * 128 + tl.arange(0, 128)[None, :]
    values = tl.load(x + at).to(tl.float32)
    scale = tl.max(tl.abs(values), 1) / 127
    tl.store(scales + groups, scale)
    tl.store(out + at, (values / scale[:, None]).to(tl.int8))


@triton.jit
def momentum_kernel(gradient, velocity, weights, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    step = 0.9 * tl.load(velocity + at) + tl.load(gradient + at)
    tl.store(velocity + at, step)
    tl.store(weights + at, tl.load(weights + at) - 0.01 * step)


@triton.jit
def argmax_kernel(x, out, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    best, places = tl.full((BLOCK,), -1e30, tl.float32), columns
    for first in range(0, width, BLOCK):
        row = tl.load(x + tl.program_id(0) * width + first + columns, first + columns < width, -1e30)
        places, best = tl.where(row > best, first + columns, places), tl.maximum(best, row)
    tl.store(out + tl.program_id(0), tl.max(tl.where(best == tl.max(best), places, 0)))


@triton.jit
def blur_kernel(x, out, width, BLOCK: tl.constexpr):
    at = (tl.program_id(1) + 1) * width + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, (tl.load(x + at - width) + tl.load(x + at - 1) + tl.load(x + at + 1) + tl.load(x + at + width)) / 4)


@triton.jit
def bags_kernel(table, keys, out, length, WIDTH: tl.constexpr):
    columns, total = tl.arange(0, WIDTH), tl.zeros((WIDTH,), tl.float32)
    for i in range(length):
        total += tl.load(table + tl.load(keys + tl.program_id(0) * length + i) * WIDTH + columns)
    tl.store(out + tl.program_id(0) * WIDTH + columns, total)


@triton.jit
def sort_kernel(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(out + at, tl.sort(tl.load(x + at)))


@triton.jit
def grouped_linear_kernel(a, b, c, n, k, ROWS: tl.constexpr, COLUMNS: tl.constexpr, DEPTH: tl.constexpr):
    group, place = tl.program_id(0) // (8 * (n // COLUMNS)), tl.program_id(0) % (8 * (n // COLUMNS))
    rows, columns = (group * 8 + place % 8) * ROWS + tl.arange(0, ROWS), place // 8 * COLUMNS + tl.arange(0, COLUMNS)
    left, right = a + rows[:, None] * k + tl.arange(0, DEPTH)[None, :], b + columns[None, :] * k + tl.arange(0, DEPTH)[:, None]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for _ in range(0, k, DEPTH):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left, right = left + DEPTH, right + DEPTH
    tl.store(c + rows[:, None] * n + columns[None, :], tl.maximum(total, 0))


def grouped_linear(m: int, n: int, k: int, dtype: torch.dtype, tile: tuple[int, int, int], warps: int, stages: int) -> Tensor:
    c = empty(m, n, dtype=HALF)
    grouped_linear_kernel[(m // tile[0] * (n // tile[1]),)](data(m, k, dtype=dtype), data(n, k, dtype=dtype), c, n, k, *tile, num_warps=warps, num_stages=stages)
    return c


@triton.jit
def tma_linear_kernel(a, b, c, k):
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for first in range(0, k, 64):
        total = tl.dot(a.load([row, first]), b.load([column, first]).T, total)
    c.store([row, column], (total * tl.sigmoid(total)).to(tl.bfloat16))


def tma_linear(m: int, n: int, k: int) -> Tensor:
    c = empty(m, n, dtype=BFLOAT)
    parts = [(data(m, k, dtype=BFLOAT), [128, 64]), (data(n, k, dtype=BFLOAT), [128, 64]), (c, [128, 128])]
    tma_linear_kernel[(m // 128, n // 128)](*(TensorDescriptor.from_tensor(*part) for part in parts), k, num_warps=4, num_stages=3)
    return c


@triton.jit
def causal_attention_kernel(q, k, v, out, length):
    head, depth = tl.program_id(1) * length * 128, tl.arange(0, 128)
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    queries = tl.load(q + head + rows[:, None] * 128 + depth[None, :])
    peak, weight, total = tl.full((64,), -1e30, tl.float32), tl.zeros((64,), tl.float32), tl.zeros((64, 128), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * 64, 64):
        columns = first + tl.arange(0, 64)
        others = head + columns[:, None] * 128 + depth[None, :]
        scores = tl.where(rows[:, None] >= columns[None, :], tl.dot(queries, tl.trans(tl.load(k + others))) * 0.13, -1e30)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        powers, fade = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        total = tl.dot(powers.to(tl.bfloat16), tl.load(v + others), total * fade[:, None])
        peak, weight = new_peak, weight * fade + tl.sum(powers, 1)
    tl.store(out + head + rows[:, None] * 128 + depth[None, :], total / weight[:, None])


@triton.jit
def decode_kernel(q, k, v, out, length):
    depth, peak, weight, total = tl.arange(0, 128), -1e30, 0.0, tl.zeros((128,), tl.float32)
    query = tl.load(q + tl.program_id(0) * 128 + depth).to(tl.float32)
    for first in range(0, length, 32):
        at = (tl.program_id(0) * length + first + tl.arange(0, 32))[:, None] * 128 + depth[None, :]
        scores = tl.sum(tl.load(k + at) * query[None, :], 1) * 0.09
        new_peak = tl.maximum(peak, tl.max(scores))
        powers, fade = tl.exp(scores - new_peak), tl.exp(peak - new_peak)
        total = total * fade + tl.sum(powers[:, None] * tl.load(v + at), 0)
        peak, weight = new_peak, weight * fade + tl.sum(powers)
    tl.store(out + tl.program_id(0) * 128 + depth, total / weight)


def run(kernel: triton.JITFunction, grid: tuple[int, ...], tensors: list[Tensor], *numbers: int, **options: int) -> Tensor:
    """Its result is the last of the tensors."""
    kernel[grid](*tensors, *numbers, **options)
    return tensors[-1]


GROUPS: Groups = {
    "torch-held-out-mixed": {
        "elu": lambda: F.elu(data(20, 64, 70, 70)),
        "mish": lambda: F.mish(data(3300, 2048, dtype=HALF)),
        "silu gradient": lambda: backward(F.silu, data(1800, 2816, dtype=BFLOAT)),
        "inverse root": lambda: torch.rand(5_500_000).cuda().rsqrt(),
        "maximum": lambda: torch.maximum(*several(2, 6_500_000, dtype=HALF)),
        "adam step": lambda: data(2_800_000).addcdiv_(*several(2, 2_800_000), value=-0.01),
        "scale rows": lambda: data(7000, 1024, dtype=BFLOAT) * data(1024, dtype=BFLOAT),
        "prelu": lambda: F.prelu(data(10, 96, 50, 50), data(96)),
        "smooth loss": lambda: F.smooth_l1_loss(*several(2, 3_300_000), reduction="none"),
        "softmax of doubles": lambda: data(4000, 300, dtype=DOUBLE).softmax(1),
        "narrow layer norm": lambda: F.layer_norm(data(25000, 192), (192,)),
        "deviations": lambda: data(5000, 900).std(1),
        "sums over tokens": lambda: data(24, 400, 768, dtype=BFLOAT).sum(1),
        "any": lambda: flags(8000, 2000).any(1),
        "merge heads": lambda: data(12, 16, 500, 64, dtype=HALF).transpose(1, 2).contiguous(),
        "lower triangle": lambda: data(20, 450, 450, dtype=HALF).tril(),
        "pool a sequence": lambda: F.max_pool1d(data(32, 128, 1000), 3, 2),
        "stretch a sequence": lambda: F.interpolate(data(8, 64, 3000), scale_factor=2, mode="linear"),
        "copy rows": lambda: empty(9000, 384).index_copy_(0, torch.randperm(9000)[:6000].cuda(), data(6000, 384)),
        "cross products": lambda: torch.linalg.cross(*several(2, 1_000_000, 3)),
    },
    "triton-held-out": {
        "swiglu": lambda: run(swiglu_kernel, (5860,), several(3, 12_000_000, dtype=BFLOAT), 12_000_000, 2048),
        "residual norm": lambda: run(residual_norm_kernel, (2000,), [*several(2, 2000, 3072, dtype=BFLOAT), data(3072, dtype=BFLOAT)], 3072, 4096, num_warps=8),
        "softmax gradient": lambda: run(softmax_gradient_kernel, (12000,), several(3, 12000, 512, dtype=HALF), 512),
        "quantise": lambda: run(quantise_kernel, (6000,), [data(96000, 128, dtype=BFLOAT), empty(96000), empty(96000, 128, dtype=torch.int8)], 16),
        "momentum": lambda: run(momentum_kernel, (6000,), several(3, 6000 * 512), 512),
        "argmax": lambda: run(argmax_kernel, (200,), [data(200, 50000), empty(200, dtype=torch.int32)], 50000, 4096, num_warps=16),
        "blur": lambda: run(blur_kernel, (6, 1998), several(2, 2000, 3072), 3072, 512),
        "bags": lambda: run(bags_kernel, (3000,), [data(60000, 256), indices(60000, 3000, 12), empty(3000, 256)], 12, 256),
        "sort": lambda: run(sort_kernel, (2000,), several(2, 2000, 512), 512),
        "large linear": lambda: grouped_linear(3072, 4096, 1536, BFLOAT, (128, 256, 64), 8, 3),
        "small linear": lambda: grouped_linear(1024, 1536, 768, HALF, (64, 128, 32), 4, 4),
        "fp8 linear": lambda: grouped_linear(2048, 3072, 2048, torch.float8_e4m3fn, (128, 128, 128), 8, 3),
        "thin linear": lambda: grouped_linear(128, 4096, 4096, HALF, (16, 64, 128), 4, 3),
        "tma linear": lambda: tma_linear(3072, 2048, 1024),
        "causal attention": lambda: run(causal_attention_kernel, (24, 24), several(4, 24, 1536, 128, dtype=BFLOAT), 1536, num_stages=2),
        "decode": lambda: run(decode_kernel, (384,), [data(384, 128, dtype=HALF), *several(2, 384, 256, 128, dtype=HALF), empty(384, 128, dtype=HALF)], 256),
    },
    "library-held-out-products": {
        "wide linear": lambda: linear(2048, 11008, 1024, BFLOAT),
        "f16 with bias": lambda: linear(3000, 768, 3072, HALF, bias=True),
        "weight gradient": lambda: data(8192, 1024, dtype=BFLOAT).t() @ data(8192, 768, dtype=BFLOAT),
        "eight tokens": lambda: linear(8, 6144, 4096, HALF),
        "some tokens": lambda: linear(96, 5120, 2560, BFLOAT, bias=True),
        "scores": lambda: data(48, 384, 80, dtype=HALF) @ data(48, 384, 80, dtype=HALF).transpose(1, 2),
        "fp8": lambda: fp8_linear(768, 6144, 3072),
        "tf32": lambda: with_tf32(lambda: linear(1536, 1024, 2048, torch.float32)),
        "f32": lambda: linear(2000, 700, 900, torch.float32),
        "f64": lambda: product(600, 1500, 800, DOUBLE),
        "complex": lambda: torch.view_as_real(product(512, 768, 512, torch.complex64)),
        "vector by matrix": lambda: data(3000) @ data(3000, 3000),
    },
    "library-held-out-networks": {
        "deep convolution": lambda: F.conv2d(channels_last(64, 512, 7, 7), channels_last(512, 512, 3, 3), padding=1),
        "wide filter": lambda: F.conv2d(channels_last(8, 96, 64, 64, dtype=BFLOAT), channels_last(192, 96, 5, 5, dtype=BFLOAT), padding=2),
        "transposed": lambda: F.conv_transpose2d(channels_last(16, 256, 16, 16), channels_last(256, 128, 4, 4), stride=2, padding=1),
        "gradient of the filter": lambda: backward(lambda w: F.conv2d(channels_last(16, 64, 56, 56, dtype=BFLOAT), w, padding=1), channels_last(64, 64, 3, 3, dtype=BFLOAT)),
        "batch norm": lambda: F.batch_norm(data(24, 256, 28, 28), data(256), whole(256), data(256), data(256)),
        "flash attention": lambda: attention(FLASH, 1, 24, 1536, 128, dtype=BFLOAT),
        "efficient attention": lambda: attention(EFFICIENT, 4, 8, 600, 96, dtype=BFLOAT, is_causal=True),
        "cudnn attention": lambda: attention(CUDNN, 3, 12, 1536, 128, dtype=BFLOAT),
        "cudnn gradient": lambda: attention(CUDNN, 4, 12, 512, 64, gradient=True),
        "long fourier": lambda: torch.view_as_real(torch.fft.rfft(data(600, 8192))),
    },
}
