"""Scores suppositions and advice against kernels that were measured before and after a fix."""

import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

GAIN = 1.1  # a smaller measured speed-up counts as none
MOST_ERROR = {"held-out": 0.10, "tuned": 0.15}  # of the mean
LEAST_NAMED = 0.9  # of the pairs


@dataclass
class Pair:
    name: str
    measured: float
    predicted: float
    estimated: float  # by Nsight Compute
    line: int  # that the fix mends
    first_line: int | None  # of the first advice
    first_speedup: float

    @property
    def is_advised_well(self) -> bool:
        """A fix that gains is the first advice; no gain is promised for one that has none."""
        if self.measured >= GAIN:
            return self.first_line == self.line
        return self.first_line != self.line or self.first_speedup < GAIN


def answer(command: list[str]) -> dict[str, Any]:
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def score_pair(warpstep: str, flags: list[str], folder: Path, row: dict[str, str]) -> Pair:
    launch = [str(folder / f"{row['kernel']}.sass.gz"), "--gpu", "h100", *flags]
    for setting in ("grid", "block", "dynamic_smem", "args"):
        launch += ["--" + setting.replace("_", "-"), row[setting]]
    before = answer([warpstep, "report", *launch])
    after = answer([warpstep, "report", *launch, "--suppose", row["suppose"]])
    advice = answer([warpstep, "advise", *launch])["advice"]
    return Pair(
        name=row["kernel"],
        measured=int(row["cycles_before"]) / int(row["cycles_after"]),
        predicted=before["gpu_cycles"] / after["gpu_cycles"],
        estimated=1 / (1 - float(row["nsight_saving"])),
        line=int(row["suppose"].split()[-1]),
        first_line=advice[0]["line"] if advice else None,
        first_speedup=advice[0]["speedup"] if advice else 1,
    )


def judge_pairs(warpstep: str, flags: list[str], folder: Path, show_all: bool) -> bool:
    with (folder / "measured.csv").open(newline="") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = list(pool.map(lambda row: score_pair(warpstep, flags, folder, row), csv.DictReader(file)))
    for each in pairs if show_all else []:
        print(
            f"  {each.name:24} measured {each.measured:6.2f}x  predicted {each.predicted:6.2f}x "
            f"({each.predicted / each.measured - 1:+6.1%})  Nsight Compute {each.estimated:6.2f}x"
            + ("" if each.is_advised_well else f"  line {each.line} is mended; the advice is for {each.first_line}")
        )
    errors = sorted(abs(each.predicted / each.measured - 1) for each in pairs)
    gaining = [each.is_advised_well for each in pairs if each.measured >= GAIN]
    futile = [each.is_advised_well for each in pairs if each.measured < GAIN]
    holds = mean(errors) <= MOST_ERROR[folder.name] and mean(gaining) >= LEAST_NAMED
    print(
        f"pairs/{folder.name}: {len(pairs)} pairs; speed-up error mean {mean(errors):.1%} "
        f"(limit {MOST_ERROR[folder.name]:.0%}), "
        f"median {errors[len(errors) // 2]:.1%}, worst {errors[-1]:.0%}; "
        f"Nsight Compute's mean {mean(abs(each.estimated / each.measured - 1) for each in pairs):.0%}; "
        f"the first advice names {sum(gaining)} of {len(gaining)} fixes that gain "
        f"and {futile.count(False)} of {len(futile)} that do not: {'ok' if holds else 'FAILED'}"
    )
    return holds
