#!/usr/bin/env python3
"""Measures kernels before and after a fix on this machine's GPU, with Nsight Compute's estimate of the gain.

usage: measure_pairs.py PAIR_DIR OUT_DIR

PAIR_DIR holds measured.csv, which starts with the columns kernel,grid,block,dynamic_smem,args,suppose, and
KERNEL.cu for each row. OUT_DIR gets measured.csv, and KERNEL.sass.gz for each kernel before its fix.
Needs nvcc, nvdisasm and ncu, and leave to read the GPU's performance counters.
"""

import csv
import gzip
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

sys.dont_write_bytecode = True
from measure import ARCHITECTURE, LAUNCH_COLUMNS, PROFILES, output_of, write_table  # noqa: E402

Row = dict[str, str]

CYCLES = "sm__cycles_active.max"
# Nsight Compute's rule for a kind of fix. For the other kinds, its largest estimate for the whole kernel counts.
RULES = {"coalesced": "UncoalescedGlobalAccess", "conflict-free": "UncoalescedSharedAccess"}
# These hold the paths of the machine that compiled the kernel.
DEBUG_SECTION = re.compile(r"^//-+ \.(?:nv_)?(?:debug|note).*?(?=^//-+ )", re.MULTILINE | re.DOTALL)


def compile_kernel(source: Path, fixed: int, work: Path) -> None:
    cubin = work / str(fixed) / f"{source.stem}.cubin"
    output_of("nvcc", f"-arch={ARCHITECTURE}", "-cubin", "-lineinfo", f"-DFIXED={fixed}", source, "-o", cubin)


def profile(work: Path, fixed: int, *options: str) -> list[Row]:
    launch = (work / "launch", work / "table.csv", work / str(fixed))
    text = output_of("ncu", "--clock-control", "none", "--csv", "--print-units", "base", *options, *launch)
    return list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))


def cycles(work: Path, fixed: int) -> list[int]:
    runs = [profile(work, fixed, "--page", "raw", "--metrics", CYCLES)[1:] for _ in range(PROFILES)]
    return [round(median(float(row[CYCLES].replace(",", "")) for row in rows)) for rows in zip(*runs, strict=True)]


def estimated_saving(details: list[Row], launch: int, kind: str) -> float:
    """The share of the time that Nsight Compute expects the fix to save."""
    rules = [row for row in details if row["ID"] == str(launch) and row.get("Estimated Speedup Type") == "global"]
    rules = [row for row in rules if row["Rule Name"] == RULES.get(kind, row["Rule Name"])]
    return max((float(row["Estimated Speedup"]) / 100 for row in rules if row["Estimated Speedup"]), default=0)


def measure(pairs: Path, out: Path, work: Path) -> None:
    with (pairs / "measured.csv").open(newline="") as file:
        rows = [{name: row[name] for name in [*LAUNCH_COLUMNS, "suppose"]} for row in csv.DictReader(file)]
    write_table(work / "table.csv", rows)
    out.mkdir(parents=True, exist_ok=True)
    for fixed in (0, 1):
        (work / str(fixed)).mkdir()
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda row: compile_kernel(pairs / f"{row['kernel']}.cu", fixed, work), rows))
    output_of("nvcc", Path(__file__).with_name("launch.cpp"), "-lcuda", "-o", work / "launch")
    details = profile(work, 0, "--set", "full", "--page", "details")
    for launch, (row, before, after) in enumerate(zip(rows, cycles(work, 0), cycles(work, 1), strict=True)):
        saving = estimated_saving(details, launch, row["suppose"].split()[0])
        row.update(cycles_before=str(before), cycles_after=str(after), nsight_saving=f"{saving:.4f}")
        listing = output_of("nvdisasm", "-hex", "-gi", work / "0" / f"{row['kernel']}.cubin")
        listing = DEBUG_SECTION.sub("", listing).replace(f"{pairs.resolve()}/", "")
        (out / f"{row['kernel']}.sass.gz").write_bytes(gzip.compress(listing.encode(), mtime=0))
    write_table(out / "measured.csv", rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
