"""Scores the built-in compiler: its code on the model, against the H100's cycles and against nvcc's code."""

import csv
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median

# By set: the most mean cycle error, and the least share of its kernels that must compile.
LIMITS = {"held-out": (0.25, 0.8), "basics": (0.06, 0.9), "tuned": (0.11, 0.9)}
ACCESS_KEYS = ("sectors_per_request", "bank_conflict_ways")


def report(warpstep: str, path: Path, row: dict[str, str], settings: tuple[str, ...]) -> dict[str, float] | None:
    command = [warpstep, "report", str(path), "--json", "--gpu", "h100", "--compiler", "builtin"]
    for setting in ("grid", "block", "dynamic_smem", "args", *settings):
        command += ["--" + setting.replace("_", "-"), row[setting]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if done.returncode else json.loads(done.stdout)


def score(warpstep: str, folder: Path, row: dict[str, str]) -> tuple[float, bool] | None:
    """The cycle error, and whether sectors and bank passes are within a tenth of nvcc's."""
    ours = report(warpstep, folder / "kernels" / f"{row['kernel']}.cu", row, ())
    theirs = ours and report(warpstep, folder / "kernels" / f"{row['kernel']}.sass", row, ("regs", "smem"))
    if not ours or not theirs:
        return None
    agrees = all(abs((ours[key] or 1) / (theirs[key] or 1) - 1) <= 0.1 for key in ACCESS_KEYS)
    return ours["gpu_cycles"] / int(row["cycles"]) - 1, agrees


def judge_builtin(warpstep: str, root: Path, show_all: bool) -> bool:
    holds = True
    for name, (most_error, least_compiled) in LIMITS.items():
        with (root / name / "measured.csv").open(newline="") as file:
            rows = list({row["kernel"]: row for row in reversed(list(csv.DictReader(file)))}.values())
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            scores = dict(zip((row["kernel"] for row in rows), pool.map(lambda row: score(warpstep, root / name, row), rows)))
        compiled = [each for each in scores.values() if each]
        for kernel, each in scores.items() if show_all else ():
            print(f"  {kernel:32}", f"cycles {each[0]:+7.1%}{'' if each[1] else '  other accesses'}" if each else "refused")
        errors = [abs(error) for error, _ in compiled]
        agreeing = sum(agrees for _, agrees in compiled)
        passes = mean(errors) <= most_error and len(compiled) >= least_compiled * len(rows) and agreeing >= len(compiled) - 1
        holds = holds and passes
        print(
            f"builtin, {name}: {len(compiled)} of {len(rows)} kernels compile; cycle error mean {mean(errors):.1%} "
            f"(limit {most_error:.0%}), median {median(errors):.1%}, worst {max(errors):.0%}; {agreeing} access memory as "
            f"nvcc's code does: {'ok' if passes else 'FAILED'}"
        )
    return holds
