#!/usr/bin/env python3
"""Makes this folder's listings again: each kernel as nvcc compiles it, and as warpstep stamps it.

usage: make.py WARPSTEP

Needs nvcc, nvdisasm and cuobjdump, and no GPU. The launches are those of tests/capture/test_stamps.c.
"""
import gzip
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
SOURCES = HERE / "../../accuracy/recorded"
LOG, RECORDS = 0x7F0000000000, 1024
# name, source, architecture, grid, block
CASES = [
    ("tiled_product", "classics", "90", (4, 3, 1), (16, 16, 1)),
    ("calls_and_cases", "classics", "90", (3, 1, 1), (128, 1, 1)),
    ("tma_productILi2", "mechanisms", "90a", (2, 1, 1), (384, 1, 1)),
    *[("random_gather", "classics", architecture, (24, 1, 1), (256, 1, 1)) for architecture in ("75", "80", "86", "89")],
]


def output_of(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def save(name: str, text: str) -> None:
    (HERE / f"{name}.sass.gz").write_bytes(gzip.compress(re.sub(r"[ \t]+", " ", text).encode(), mtime=0))


for name, source, architecture, grid, block in CASES:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        output_of("nvcc", f"-arch=sm_{architecture}", "-cubin", (SOURCES / f"{source}.cu").resolve(), "-o", "original.cubin", folder=work)
        usage = output_of("cuobjdump", "-res-usage", "original.cubin", folder=work)
        kernel, registers = re.search(rf"Function (\w*{name}\w*):\s+REG:(\d+)", usage).groups()
        request = struct.pack("<9I5iQI4x4096x", *grid, *block, 0, 0, 0, int(registers), 0, 0, int(architecture[:2]), 1, LOG, RECORDS)
        (work / "request").write_bytes(request + kernel.encode())
        output_of(Path(sys.argv[1]).resolve(), "--capture-helper", "stamp", work, folder=work)
        symbol = re.search(rf"^\s*(\d+):.* FUNC .* {kernel}$", output_of("readelf", "-sW", "stamped.cubin", folder=work), re.M)[1]
        stem = f"{name.split('IL')[0]}-{architecture[:2]}"
        save(stem, (work / "listing.sass").read_text())
        save(f"{stem}-stamped", output_of("nvdisasm", "-hex", "-fun", symbol, "stamped.cubin", folder=work))
