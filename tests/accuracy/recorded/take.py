#!/usr/bin/env python3
"""On an H100: runs each program of this folder plainly, under `warpstep record` and under Nsight Compute.

usage: take.py WARPSTEP OUT STEP... [--only PROGRAM,...]

The steps are `plain`, `record` and `profile`. OUT gets PROGRAM/ with its recording, PROGRAM.plain and
PROGRAM.recorded with what it printed, and PROGRAM.csv with the profile. score.py reads them.
"""
import argparse
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "measure"))
from measure import METRICS  # noqa: E402

CUDA_PROGRAMS = ["classics", "mechanisms", "bandwidths"]
HELD_OUT = ["torch-held-out-mixed", "triton-held-out", "library-held-out-products", "library-held-out-networks"]
GROUPS = [
    *(f"torch-{name}" for name in ("pointwise", "reductions", "indexing", "training", "sorting", "layers", "shapes", "steps", "moves")),
    *(f"library-{name}" for name in ("products", "networks", "shapes", "models", "training")),
    *(f"triton-{name}" for name in ("rows", "products", "shapes", "layers")),
    *HELD_OUT,
]
LIMIT_S = 200


def command_of(program: str, work: Path) -> list[str | Path]:
    if program in GROUPS:
        return [sys.executable, HERE / "operations.py", program]
    subprocess.run(["nvcc", "-gencode=arch=compute_90a,code=sm_90a", "-lineinfo", f"{program}.cu", "-lcuda", "-o", work / program], cwd=HERE, check=True)
    return [work / program]


def run(command: list[str | Path], output: Path) -> None:
    start = time.time()
    with output.open("w") as out:
        done = subprocess.run(["timeout", "-k", "5", str(LIMIT_S), *command], stdout=out, stderr=subprocess.PIPE, text=True, check=False)
    print(f"{output.name}: status {done.returncode}, {time.time() - start:.0f} s\n{done.stderr[-1500:]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpstep")
    parser.add_argument("out", type=Path)
    parser.add_argument("steps", nargs="+", choices=["plain", "record", "profile"])
    parser.add_argument("--only", default=",".join(CUDA_PROGRAMS + GROUPS))
    options = parser.parse_args()
    out, programs = options.out, options.only.split(",")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(len(programs)) as pool:
        commands = dict(zip(programs, pool.map(lambda program: command_of(program, Path(work)), programs)))
        if "plain" in options.steps:
            list(pool.map(lambda name: run(commands[name], out / f"{name}.plain"), programs))
        if "record" in options.steps:
            record = [options.warpstep, "record", "--force", "--kernel", "all", "-o"]
            list(pool.map(lambda name: run([*record, out / name, "--", *commands[name]], out / f"{name}.recorded"), programs))
        for name in programs if "profile" in options.steps else []:
            profile = "ncu --clock-control none --csv --page raw --print-units base --print-kernel-base mangled --metrics".split()
            run([*profile, ",".join(METRICS), *commands[name]], out / f"{name}.csv")


if __name__ == "__main__":
    main()
