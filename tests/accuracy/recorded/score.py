#!/usr/bin/env python3
"""Sets what take.py recorded beside what Nsight Compute counted for the same launches. Needs no GPU.

usage: score.py WARPSTEP FOLDER [--only PROGRAM,...] [--table FILE.csv] [--show-held-out]

Each launch is replayed on the model, and drawn from its stamps if it has any. README.md explains the figures.
"""
import argparse
import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "measure"))
from measure import STATE_METRICS, write_table  # noqa: E402

Row = dict[str, str]
Report = dict[str, Any]
LIMIT_S = 60


@dataclass
class Score:
    program: str
    launch: int
    kernel: str
    held_out: bool
    cycles: int
    cycle_error: float = 1.0  # stays so if the model gives no answer
    model_distance: float = 1.0
    confidence: str = "none"
    slowdown: float | None = None
    stamped_distance: float | None = None
    stamped_excess: float | None = None  # of the measured SM's cycles, over those of the profile's busiest


def rows_of(table: Path, starts: str = "") -> list[Row]:
    lines = table.read_text().splitlines()
    return list(csv.DictReader(line for line in lines if line.startswith(starts) and not line.startswith("#")))


def number(row: Row, metric: str) -> float:
    return float(row[metric].replace(",", ""))


def distance(report: Report, profile: Row) -> float:
    ratios = {column.removeprefix("state_"): number(profile, metric) for column, metric in STATE_METRICS.items()}
    whole, states = sum(ratios.values()), report["states"]
    return round(sum(abs(states.get(s, 0) - ratios.get(s, 0) / whole) for s in {*ratios, *states}) / 2, 3)


def report_of(warpstep: str, recording: Path, launch: int, source: str) -> Report | None:
    command = [warpstep, "report", recording, "--kernel", str(launch), "--source", source, "--json"]
    done = subprocess.run(["timeout", str(LIMIT_S), *command], capture_output=True, text=True, check=False)
    return json.loads(done.stdout) if done.stdout else None


def score(warpstep: str, recording: Path, launch: int, profile: Row, has_stamps: bool) -> Score:
    kernel = profile["Kernel Name"]
    cycles = round(number(profile, "sm__cycles_active.max"))
    each = Score(recording.name, launch, kernel[:80], "held-out" in recording.name, cycles)
    if (model := report_of(warpstep, recording, launch, "model")) and model["gpu_cycles"]:
        each.cycle_error = round(model["gpu_cycles"] / cycles - 1, 3)
        each.model_distance, each.confidence = distance(model, profile), model["confidence"]
    if has_stamps and (stamped := report_of(warpstep, recording, launch, "measured")):
        each.slowdown, each.stamped_distance = stamped["slowdown"], distance(stamped, profile)
        each.stamped_excess = round(stamped["cycles"] / cycles - 1, 3)
    return each


def launches_of(recording: Path) -> list[tuple[Path, int, Row, bool]]:
    """Pairs launches by their order, which is the same in both runs."""
    rows = rows_of(recording / "recording.csv")
    kernels = sorted((row for row in rows if row["kind"] == "kernel"), key=lambda row: int(row["start_ns"]))
    profiles = rows_of(recording.with_suffix(".csv"), '"')[1:]  # past the units
    if [row["name"] for row in kernels] != [row["Kernel Name"] for row in profiles]:
        sys.exit(f"{recording}: the profile is of other launches than the recording")
    stamped = {row["call"] for row in rows if (recording / f"{row['capture']}.stamps.csv.gz").exists()}
    return [(recording, launch, profiles[launch], row["call"] in stamped) for launch, row in enumerate(kernels)]


def summarise(title: str, scores: list[Score]) -> None:
    if not scores:
        return
    errors = [min(abs(each.cycle_error), 1) for each in scores]
    sure_and_wrong = sum(each.confidence == "high" and abs(each.cycle_error) > 0.25 for each in scores)
    print(
        f"{title}: {len(scores)} launches; cycle error mean {mean(errors):.1%}, median {median(errors):.1%}; state distance "
        f"{mean(each.model_distance for each in scores):.3f}; {sure_and_wrong} over 25% off with high confidence"
    )
    if stamped := [each for each in scores if each.slowdown is not None]:
        slowdowns = [each.slowdown for each in stamped]
        print(
            f"  {len(stamped)} from stamps: state distance {mean(each.stamped_distance for each in stamped):.3f}; "
            f"slowdown median {median(slowdowns):.1%}, worst {max(slowdowns):.1%}; "
            f"cycles a median of {median(each.stamped_excess for each in stamped):+.1%} from the profile's"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpstep")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only")
    parser.add_argument("--table", type=Path)
    parser.add_argument("--show-held-out", action="store_true")
    options = parser.parse_args()
    programs = options.only.split(",") if options.only else sorted(path.stem for path in options.folder.glob("*.csv"))
    launches = [launch for program in programs for launch in launches_of(options.folder / program)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        scores = list(pool.map(lambda launch: score(options.warpstep, *launch), launches))
    for each in scores:
        if options.show_held_out or not each.held_out:
            stamps = "" if each.slowdown is None else f"  stamps {each.stamped_distance:.3f} at {each.slowdown:+.0%}"
            print(
                f"{each.program:16} {each.launch:2} {each.kernel:44.44} {each.cycles:8} cycles {each.cycle_error:+7.1%}  "
                f"states {each.model_distance:.3f} {each.confidence:6}{stamps}"
            )
    for program in programs:
        summarise(program, [each for each in scores if each.program == program])
    for family in ("torch", "triton", "library"):
        for held_out, title in ((False, "tuned on"), (True, "held out")):
            summarise(f"{family}, {title}", [each for each in scores if each.held_out == held_out and each.program.startswith(family)])
    summarise("held out", [each for each in scores if each.held_out])
    summarise("all", scores)
    if options.table:
        write_table(options.table, [asdict(each) for each in scores])


if __name__ == "__main__":
    main()
