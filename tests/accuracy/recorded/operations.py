#!/usr/bin/env python3
"""Runs one group of everyday PyTorch and Triton operations once each, and prints a digest of each result.

usage: operations.py GROUP
"""
import sys
import zlib

import torch
import torch.nn.functional as F

import held_out
import tiles as kernels
from tensors import BFLOAT, CUDNN, DOUBLE, EFFICIENT, FLASH, HALF, Groups
from tensors import attention, backward, channels_last, data, empty, flags, fp8_linear, indices, linear, product, several, whole, with_tf32


def fused_adam() -> torch.Tensor:
    weights = [data(1 << 19) for _ in range(8)]
    others = [[whole(1 << 19) for _ in weights] for _ in range(3)]
    steps = [torch.ones(()).cuda() for _ in weights]
    torch._fused_adam_(weights, *others, [], steps, lr=0.01, beta1=0.9, beta2=0.99, weight_decay=0, eps=1e-8, amsgrad=False, maximize=False)
    return weights[0]


GROUPS: Groups = {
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
    "torch-layers": {
        "relu": lambda: backward(F.relu, data(3000, 2000, dtype=BFLOAT)),
        "softplus": lambda: F.softplus(data(1500, 3000)),
        "add product": lambda: torch.addcmul(*several(3, 5_000_000), value=0.5),
        "scale columns": lambda: data(6000, 768) * data(6000, 1),
        "mask": lambda: data(16, 512, 512, dtype=HALF).masked_fill_(flags(512, 512), 0),
        "to float": lambda: data(6_000_000, dtype=BFLOAT).float(),
        "compare": lambda: data(7_000_000) > 0.5,
        "remainder": lambda: indices(1 << 40, 2_000_000) % 1009,
        "rms norm": lambda: F.rms_norm(data(3000, 2048, dtype=BFLOAT), (2048,)),
        "narrow softmax": lambda: data(30000, 200, dtype=HALF).softmax(1),
        "middle softmax": lambda: data(64, 100, 1024).softmax(1),
        "instance statistics": lambda: torch.var_mean(data(32, 96, 40, 40), (2, 3))[0],
        "column maxima": lambda: data(6000, 1500).amax(0),
        "squared error": lambda: F.mse_loss(*several(2, 4_000_000)),
        "gated": lambda: F.glu(data(4000, 3072, dtype=HALF)),
        "many tensors": lambda: torch._foreach_mul(several(24, 250_000), 0.5)[0],
    },
    "torch-shapes": {
        "stack": lambda: torch.stack(several(3, 1000, 1000, dtype=HALF), 2),
        "repeat": lambda: data(1000, 512).repeat(4, 2),
        "shuffle pixels": lambda: F.pixel_shuffle(data(4, 64, 96, 96), 2),
        "unfold": lambda: F.unfold(data(1, 64, 80, 80), 3, padding=1),
        "bicubic": lambda: F.interpolate(data(2, 3, 300, 300), scale_factor=2, mode="bicubic"),
        "adaptive pool": lambda: F.adaptive_avg_pool2d(data(16, 256, 28, 28), 7),
        "replicate": lambda: F.pad(data(8, 32, 100, 100), (3, 3, 3, 3), mode="replicate"),
        "bags": lambda: F.embedding_bag(indices(50000, 40960), data(50000, 128), torch.arange(0, 40960, 20).cuda()),
        "take": lambda: data(3_000_000).take(indices(3_000_000, 600_000)),
        "scatter": lambda: empty(4000, 1000).scatter_(1, torch.rand(4000, 1000).argsort(1)[:, :200].contiguous().cuda(), 1.0),
        "column products": lambda: data(1000, 4000).cumprod(0),
        "distances": lambda: torch.cdist(data(500, 64), data(500, 64), p=1),
        "uniform": lambda: torch.rand(6_000_000, device="cuda", dtype=HALF),
        "median": lambda: data(1000, 1500).median(1).values,
        "selected": lambda: data(3_000_000)[flags(3_000_000)],
    },
    "torch-steps": {
        "leaky relu": lambda: F.leaky_relu(data(24, 96, 56, 56)),
        "gelu gradient": lambda: backward(F.gelu, data(2500, 3072, dtype=HALF)),
        "clamp": lambda: data(9_000_000, dtype=BFLOAT).clamp(-1, 1),
        "divide": lambda: data(4_500_000) / data(4_500_000),
        "blend": lambda: data(3500, 1280).lerp_(data(3500, 1280), 0.1),
        "exponential": lambda: data(5000, 1100).exp(),
        "bias of channels": lambda: data(12, 128, 60, 60, dtype=HALF) + data(128, 1, 1, dtype=HALF),
        "to bfloat": lambda: data(7_500_000).to(BFLOAT),
        "log softmax gradient": lambda: backward(lambda x: x.log_softmax(1), data(600, 10000)),
        "attention softmax": lambda: data(48, 384, 384, dtype=BFLOAT).softmax(2),
        "wide layer norm": lambda: F.layer_norm(data(1400, 5120, dtype=HALF), (5120,)),
        "row norms": lambda: data(20000, 384).norm(dim=1),
        "mean of planes": lambda: data(40, 512, 14, 14).mean((2, 3)),
        "total": lambda: whole(1_900_000).sum(),
        "binary cross entropy": lambda: F.binary_cross_entropy(torch.rand(3_000_000).cuda(), torch.rand(3_000_000).cuda(), reduction="none"),
        "add to many": lambda: torch._foreach_add(several(18, 300_000), several(18, 300_000), alpha=0.1)[0],
        "complex magnitude": lambda: data(3_000_000, dtype=torch.complex64).abs(),
    },
    "torch-moves": {
        "select rows": lambda: data(30000, 640, dtype=BFLOAT).index_select(0, indices(30000, 12000)),
        "join rows": lambda: torch.cat(several(4, 900, 1500)),
        "join heads": lambda: torch.cat(several(2, 8, 12, 600, 64, dtype=HALF), 3),
        "slice": lambda: data(5000, 2304, dtype=HALF)[:, 768:1536].contiguous(),
        "to channels last": lambda: data(10, 80, 64, 64).contiguous(memory_format=torch.channels_last),
        "expand": lambda: data(1, 300, 768).expand(24, 300, 768).contiguous(),
        "reflect": lambda: F.pad(data(6, 48, 120, 120), (2, 2, 2, 2), mode="reflect"),
        "trilinear": lambda: F.interpolate(data(1, 8, 30, 40, 40), scale_factor=2, mode="trilinear"),
        "pool a volume": lambda: F.max_pool3d(data(2, 24, 32, 56, 56), 2),
        "pool channels last": lambda: F.avg_pool2d(channels_last(16, 192, 40, 40), 2),
        "fold": lambda: F.fold(data(2, 288, 3600), (60, 60), 3, padding=1),
        "gather along rows": lambda: data(3000, 2000).gather(1, indices(2000, 3000, 64)),
        "buckets": lambda: torch.bucketize(data(2_500_000), torch.linspace(-3, 3, 100).cuda()),
        "running maxima": lambda: data(2500, 900).cummax(1).values,
        "row minima": lambda: data(9000, 700).min(1).values,
        "coin flips": lambda: torch.bernoulli(torch.rand(5_000_000).cuda()),
        "counting": lambda: torch.arange(3_500_000, device="cuda"),
        "outer product": lambda: torch.outer(data(2200), data(2600)),
    },
    "library-products": {
        "f16 product": lambda: product(2048, 2048, 2048, HALF),
        "bf16 linear": lambda: linear(4096, 3072, 1024, BFLOAT, bias=True),
        "f16 thin product": lambda: linear(16, 4096, 4096, HALF),
        "f32 product": lambda: product(1024, 1024, 1024, torch.float32),
        "f64 product": lambda: product(1024, 1024, 1024, DOUBLE),
        "batched product": lambda: data(64, 256, 64, dtype=HALF) @ data(64, 64, 256, dtype=HALF),
        "matrix by vector": lambda: data(4096, 2048) @ data(2048),
    },
    "library-networks": {
        "convolution": lambda: F.conv2d(channels_last(16, 64, 56, 56), channels_last(128, 64, 3, 3), padding=1),
        "flash attention": lambda: attention(FLASH, 2, 16, 1024, 64),
        "causal attention": lambda: attention(FLASH, 2, 16, 1024, 64, is_causal=True),
        "efficient attention": lambda: attention(EFFICIENT, 2, 16, 1024, 64),
        "cudnn attention": lambda: attention(CUDNN, 2, 16, 1024, 64),
        "fourier": lambda: torch.view_as_real(torch.fft.fft(data(2048, 1024, dtype=torch.complex64))),
    },
    "torch-training": {
        "where": lambda: torch.where(flags(1 << 22), data(1 << 22), data(1 << 22)),
        "sigmoid": lambda: backward(torch.sigmoid, data(1 << 22, dtype=HALF)),
        "swap heads": lambda: data(8, 512, 16, 64, dtype=BFLOAT).transpose(1, 2).contiguous(),
        "every other": lambda: data(2048, 4096)[:, ::2] * 2,
        "norm": lambda: torch.linalg.vector_norm(data(1 << 23)),
        "variance": lambda: data(2048, 2048).var(1),
        "layer norm": lambda: backward(lambda x: F.layer_norm(x, (768,)), data(4096, 768, dtype=BFLOAT)),
        "cross entropy": lambda: F.cross_entropy(data(1024, 4096), indices(4096, 1024)),
        "index add": lambda: whole(4096, 256).index_add_(0, indices(4096, 8192), whole(8192, 256)),
        "index put": lambda: data(1 << 22).index_put_((torch.randperm(1 << 22)[: 1 << 20].cuda(),), data(1 << 20)),
        "roll": lambda: data(2048, 2048).roll(100, 1),
        "nearest": lambda: F.interpolate(data(8, 32, 64, 64), scale_factor=2),
        "normal": lambda: torch.empty(1 << 22, device="cuda").normal_(),
    },
    "torch-sorting": {
        "long cumulative sum": lambda: whole(1 << 22).cumsum(0),
        "non-zero": lambda: flags(1 << 22).nonzero(),
        "long sort": lambda: torch.randint(256, (1 << 20,), dtype=torch.uint8).cuda().sort().values,
        "histogram": lambda: torch.histc(data(1 << 22), 64, -3, 3),
        "search": lambda: torch.searchsorted(torch.linspace(-3, 3, 4096).cuda(), data(1 << 20)),
        "columns": lambda: data(2048, 2048).index_select(1, indices(2048, 1024)),
        "flip": lambda: data(2048, 2048, dtype=HALF).flip(1),
        "pool gradient": lambda: backward(lambda x: F.max_pool2d(x, 2), channels_last(16, 64, 56, 56)),
        "planar depthwise": lambda: F.conv2d(data(8, 64, 56, 56), data(64, 1, 3, 3), padding=1, groups=64),
        "sample": lambda: F.grid_sample(data(4, 16, 128, 128), (torch.rand(4, 128, 128, 2) * 2 - 1).cuda(), align_corners=False),
        "fill": lambda: torch.full((1 << 23,), 2.0, device="cuda"),
        "large copy": lambda: -data(1 << 25, dtype=HALF),
        "doubles": lambda: data(1 << 21, dtype=DOUBLE).exp(),
        "permute": lambda: data(16, 64, 56, 56, dtype=HALF).permute(0, 2, 3, 1).contiguous(),
    },
    "library-shapes": {
        "large": lambda: linear(4096, 4096, 4096, BFLOAT),
        "small": lambda: product(512, 512, 512, HALF),
        "deep": lambda: product(256, 256, 16384, BFLOAT),
        "shallow": lambda: linear(8192, 2048, 128, HALF, bias=True),
        "ragged": lambda: product(1000, 3000, 1496, HALF),
        "unaligned": lambda: product(1023, 1025, 1027, HALF),
        "one token": lambda: linear(1, 8192, 2048, BFLOAT),
        "tf32": lambda: with_tf32(lambda: product(2048, 2048, 1024, torch.float32)),
        "fp8": lambda: fp8_linear(2048, 4096, 2048),
        "int8": lambda: torch._int_mm(whole(2048, 2048, dtype=torch.int8), whole(2048, 2048, dtype=torch.int8).t()),
        "f32 batches": lambda: data(128, 128, 64) @ data(128, 64, 128),
    },
    "library-models": {
        "strided convolution": lambda: F.conv2d(channels_last(32, 128, 56, 56, dtype=BFLOAT), channels_last(256, 128, 3, 3, dtype=BFLOAT), stride=2, padding=1),
        "pointwise convolution": lambda: F.conv2d(channels_last(32, 256, 28, 28), channels_last(512, 256, 1, 1)),
        "first layer": lambda: F.conv2d(channels_last(16, 3, 224, 224), channels_last(64, 3, 7, 7), stride=2, padding=3),
        "causal cudnn attention": lambda: attention(CUDNN, 4, 8, 2048, 64, is_causal=True),
        "efficient gradient": lambda: attention(EFFICIENT, 2, 16, 512, 64, gradient=True),
        "large batches": lambda: data(32, 1024, 128, dtype=BFLOAT) @ data(32, 128, 1024, dtype=BFLOAT),
        "tall": lambda: linear(32768, 256, 1024, HALF),
        "f32 dot": lambda: data(1 << 22) @ data(1 << 22),
    },
    "library-training": {
        "gradient of the image": lambda: backward(lambda x: F.conv2d(x, channels_last(128, 128, 3, 3), padding=1), channels_last(32, 128, 28, 28)),
        "gradient of the filter": lambda: backward(lambda w: F.conv2d(channels_last(32, 256, 14, 14), w, padding=1), channels_last(256, 256, 3, 3)),
        "planar f32": lambda: F.conv2d(data(16, 64, 56, 56), data(64, 64, 3, 3), padding=1),
        "depthwise": lambda: F.conv2d(channels_last(16, 128, 56, 56), channels_last(128, 1, 3, 3), padding=1, groups=128),
        "batch norm": lambda: backward(lambda x: F.batch_norm(x, None, None, data(64), data(64), training=True), data(32, 64, 56, 56)),
        "flash gradient": lambda: attention(FLASH, 2, 16, 512, 64, dtype=BFLOAT, gradient=True),
        "cudnn gradient": lambda: attention(CUDNN, 2, 16, 1024, 128, dtype=BFLOAT, gradient=True, is_causal=True),
        "plane fourier": lambda: torch.view_as_real(torch.fft.rfft2(data(16, 512, 512))),
    },
    "triton-shapes": {
        "short add": lambda: kernels.add(data(1 << 20), data(1 << 20)),
        "long add": lambda: kernels.add(data(1 << 25, dtype=HALF), data(1 << 25, dtype=HALF)),
        "narrow softmax": lambda: kernels.by_rows(kernels.softmax_kernel, data(16384, 256, dtype=HALF)),
        "wide softmax": lambda: kernels.by_rows(kernels.softmax_kernel, data(2048, 4096)),
        "wide rms norm": lambda: kernels.by_rows(kernels.rms_norm_kernel, data(4096, 4096, dtype=BFLOAT)),
        "half transpose": lambda: kernels.transpose(data(4096, 4096, dtype=HALF)),
        "large product": lambda: kernels.product(data(4096, 4096, dtype=BFLOAT), data(4096, 4096, dtype=BFLOAT), 128, 4),
        "two stages": lambda: kernels.product(data(2048, 2048, dtype=HALF), data(2048, 2048, dtype=HALF), 64, 2),
        "f32 product": lambda: kernels.product(data(1024, 1024), data(1024, 1024), 64, 3),
        "long attention": lambda: kernels.attention(*(data(16, 2048, 64, dtype=HALF) for _ in range(3))),
    },
    "triton-layers": {
        "layer norm": lambda: kernels.layer_norm(data(4096, 1024, dtype=HALF), data(1024, dtype=HALF)),
        "cross entropy": lambda: kernels.cross_entropy(data(512, 16384, dtype=BFLOAT), indices(16384, 512)),
        "rotary": lambda: kernels.rotary(data(8192, 8, 128, dtype=HALF), data(8192, 128)),
        "matrix by vector": lambda: kernels.matrix_by_vector(data(4096, 4096, dtype=HALF), data(4096, dtype=HALF)),
        "persistent product": lambda: kernels.persistent_product(data(4096, 1024, dtype=HALF), data(4096, 1024, dtype=HALF)),
        "small tiles": lambda: kernels.product(data(1024, 1024, dtype=HALF), data(1024, 1024, dtype=HALF), 64, 4),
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
    for name, operation in (GROUPS | held_out.GROUPS)[sys.argv[1]].items():
        try:
            print(name, f"{zlib.crc32(operation().cpu().flatten().view(torch.uint8).numpy()):08x}", flush=True)
        except Exception as error:  # a backend may be missing
            print(name, "failed:", str(error)[:200], flush=True)
