"""Triton kernels of the kinds that people write, for operations.py. Sizes are multiples of the tiles."""
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

Tensor = torch.Tensor


@triton.jit
def add_kernel(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


def add(x: Tensor, y: Tensor) -> Tensor:
    out = torch.empty_like(x)
    add_kernel[(len(x) // 1024,)](x, y, out, len(x), 1024)
    return out


@triton.jit
def softmax_kernel(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at)
    powers = tl.exp(row - tl.max(row))
    tl.store(out + at, powers / tl.sum(powers))


@triton.jit
def rms_norm_kernel(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at).to(tl.float32)
    tl.store(out + at, row * tl.rsqrt(tl.sum(row * row) / WIDTH + 1e-6))


@triton.jit
def scan_kernel(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(out + at, tl.cumsum(tl.load(x + at)))


@triton.jit
def gated_gelu_kernel(x, out, WIDTH: tl.constexpr):
    first, columns = tl.program_id(0) * WIDTH, tl.arange(0, WIDTH)
    row, gate = tl.load(x + first + columns).to(tl.float32), tl.load(x + columns).to(tl.float32)
    tl.store(out + first + columns, gate * row * (1 + tl.erf(row * 0.70710678)) / 2)


@triton.jit
def dropout_kernel(x, out, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(out + at, tl.where(tl.rand(7, at) > 0.1, tl.load(x + at) / 0.9, 0))


def by_rows(kernel: triton.JITFunction, x: Tensor) -> Tensor:
    out = torch.empty_like(x)
    kernel[(len(x),)](x, out, x.shape[1])
    return out


@triton.jit
def transpose_kernel(x, out, n, SIDE: tl.constexpr):
    rows, columns = tl.program_id(1) * SIDE + tl.arange(0, SIDE), tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    tile = tl.load(x + rows[:, None] * n + columns[None, :])
    tl.store(out + columns[:, None] * n + rows[None, :], tl.trans(tile))


def transpose(x: Tensor) -> Tensor:
    out = torch.empty_like(x)
    transpose_kernel[(len(x) // 64, len(x) // 64)](x, out, len(x), 64)
    return out


@triton.jit
def lookup_kernel(table, keys, out, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    row = tl.load(table + tl.load(keys + tl.program_id(0)) * WIDTH + columns)
    tl.store(out + tl.program_id(0) * WIDTH + columns, row)


def lookup(table: Tensor, keys: Tensor) -> Tensor:
    out = table.new_empty(len(keys), table.shape[1])
    lookup_kernel[(len(keys),)](table, keys, out, table.shape[1])
    return out


@triton.jit
def column_sums_kernel(x, sums, rows, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    total = tl.zeros((WIDTH,), tl.float32)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        total += tl.load(x + row * WIDTH + columns)
    tl.atomic_add(sums + columns, total, sem="relaxed")


def column_sums(x: Tensor, sums: Tensor) -> Tensor:
    column_sums_kernel[(512,)](x, sums, len(x), x.shape[1])
    return sums


@triton.jit
def product_kernel(a, b, c, n, WIDTH: tl.constexpr):
    rows, columns = tl.program_id(1) * 128 + tl.arange(0, 128), tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    total = tl.zeros((128, WIDTH), tl.float32)
    for first in range(0, n, 64):
        inner = first + tl.arange(0, 64)
        total = tl.dot(tl.load(a + rows[:, None] * n + inner[None, :]), tl.load(b + inner[:, None] * n + columns[None, :]), total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))


def product(a: Tensor, b: Tensor, width: int, stages: int) -> Tensor:
    c = torch.empty_like(a)
    product_kernel[(len(a) // width, len(a) // 128)](a, b, c, len(a), width, num_warps=8, num_stages=stages)
    return c


@triton.jit
def tma_product_kernel(a, b, c, n):
    row, column = tl.program_id(1) * 128, tl.program_id(0) * 256
    total = tl.zeros((128, 256), tl.float32)
    for first in range(0, n, 64):
        total = tl.dot(a.load([row, first]), b.load([column, first]).T, total)
    c.store([row, column], total.to(tl.float16))


def tma_product(a: Tensor, b: Tensor, stages: int) -> Tensor:
    c = torch.empty_like(a)
    maps = [TensorDescriptor.from_tensor(x, box) for x, box in [(a, [128, 64]), (b, [256, 64]), (c, [128, 256])]]
    tma_product_kernel[(len(a) // 256, len(a) // 128)](*maps, len(a), num_warps=8, num_stages=stages)
    return c


@triton.jit
def tma_scale_kernel(x, out):
    corner = [tl.program_id(1) * 32, tl.program_id(0) * 128]
    out.store(corner, x.load(corner) * 3)


def tma_scale(x: Tensor) -> Tensor:
    out = torch.empty_like(x)
    tma_scale_kernel[(x.shape[1] // 128, len(x) // 32)](*(TensorDescriptor.from_tensor(each, [32, 128]) for each in (x, out)))
    return out


@triton.jit
def attention_kernel(q, k, v, out, length):
    head, depth = tl.program_id(1) * length * 64, tl.arange(0, 64)
    own = head + (tl.program_id(0) * 128 + tl.arange(0, 128))[:, None] * 64 + depth[None, :]
    queries = tl.load(q + own)
    peak, weight = tl.full((128,), -1e30, tl.float32), tl.zeros((128,), tl.float32)
    total = tl.zeros((128, 64), tl.float32)
    for first in range(0, length, 64):
        others = head + (first + tl.arange(0, 64))[:, None] * 64 + depth[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + others))) * 0.18
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        powers, fade = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        weight = weight * fade + tl.sum(powers, 1)
        total = tl.dot(powers.to(tl.float16), tl.load(v + others), total * fade[:, None])
        peak = new_peak
    tl.store(out + own, (total / weight[:, None]).to(tl.float16))


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    out = torch.empty_like(q)
    attention_kernel[(q.shape[1] // 128, len(q))](q, k, v, out, q.shape[1], num_warps=8, num_stages=3)
    return out


@triton.jit
def layer_norm_kernel(x, weight, out, WIDTH: tl.constexpr):
    first, columns = tl.program_id(0) * WIDTH, tl.arange(0, WIDTH)
    row = tl.load(x + first + columns).to(tl.float32)
    row -= tl.sum(row) / WIDTH
    tl.store(out + first + columns, row / tl.sqrt(tl.sum(row * row) / WIDTH + 1e-5) * tl.load(weight + columns))


def layer_norm(x: Tensor, weight: Tensor) -> Tensor:
    out = torch.empty_like(x)
    layer_norm_kernel[(len(x),)](x, weight, out, x.shape[1])
    return out


@triton.jit
def cross_entropy_kernel(x, labels, losses, width, BLOCK: tl.constexpr):
    row = x + tl.program_id(0) * width
    peak, weight = -1e30, 0.0
    for first in range(0, width, BLOCK):
        scores = tl.load(row + first + tl.arange(0, BLOCK)).to(tl.float32)
        new_peak = tl.maximum(peak, tl.max(scores))
        weight = weight * tl.exp(peak - new_peak) + tl.sum(tl.exp(scores - new_peak))
        peak = new_peak
    tl.store(losses + tl.program_id(0), peak + tl.log(weight) - tl.load(row + tl.load(labels + tl.program_id(0))))


def cross_entropy(x: Tensor, labels: Tensor) -> Tensor:
    losses = x.new_empty(len(x), dtype=torch.float32)
    cross_entropy_kernel[(len(x),)](x, labels, losses, x.shape[1], 2048, num_warps=8)
    return losses


@triton.jit
def rotary_kernel(x, angles, HEADS: tl.constexpr, HALF: tl.constexpr):
    columns = tl.arange(0, HALF)
    turn = angles + tl.program_id(0) * 2 * HALF + columns
    cosine, sine = tl.load(turn), tl.load(turn + HALF)
    low = x + (tl.program_id(0) * HEADS + tl.arange(0, HEADS))[:, None] * 2 * HALF + columns[None, :]
    a, b = tl.load(low), tl.load(low + HALF)
    tl.store(low, a * cosine - b * sine)
    tl.store(low + HALF, a * sine + b * cosine)


def rotary(x: Tensor, angles: Tensor) -> Tensor:
    rotary_kernel[(len(x),)](x, angles, x.shape[1], x.shape[2] // 2)
    return x


@triton.jit
def matrix_by_vector_kernel(matrix, x, out, width):
    rows, total = tl.program_id(0) * 8 + tl.arange(0, 8), tl.zeros((8, 512), tl.float32)
    for first in range(0, width, 512):
        columns = first + tl.arange(0, 512)
        total += tl.load(matrix + rows[:, None] * width + columns[None, :]).to(tl.float32) * tl.load(x + columns)
    tl.store(out + rows, tl.sum(total, 1))


def matrix_by_vector(matrix: Tensor, x: Tensor) -> Tensor:
    out = x.new_empty(len(matrix))
    matrix_by_vector_kernel[(len(matrix) // 8,)](matrix, x, out, len(x))
    return out


@triton.jit
def persistent_product_kernel(a, b, c, side, depth):
    for tile in tl.range(tl.program_id(0), side * side, tl.num_programs(0), flatten=True):
        row, column = tile // side * 128, tile % side * 128
        total = tl.zeros((128, 128), tl.float32)
        for first in range(0, depth, 64):
            total = tl.dot(a.load([row, first]), b.load([column, first]).T, total)
        c.store([row, column], total.to(tl.float16))


def persistent_product(a: Tensor, b: Tensor) -> Tensor:
    c = a.new_empty(len(a), len(b))
    maps = [TensorDescriptor.from_tensor(x, box) for x, box in [(a, [128, 64]), (b, [128, 64]), (c, [128, 128])]]
    persistent_product_kernel[(132,)](*maps, len(a) // 128, a.shape[1], num_warps=8, num_stages=4)
    return c
