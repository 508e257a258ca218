#!/usr/bin/env python3
"""Cuts a recording down to some of its measured launches, as those in traces/h100 are.

usage: excerpt.py FROM TO KERNEL...

Stamps and memory are copied as they are. Listings lose their debugging sections, and paths lose their folders.
"""
import csv
import gzip
import re
import shutil
import sys
from pathlib import Path

DEBUGGING = re.compile(r"^//-+ \.(debug|nv_debug|note)\S* .*?(?=^//-+ )", re.MULTILINE | re.DOTALL)
FOLDERS = re.compile(r'(?<=[" ])/[^" ]*/')


def main(source: Path, target: Path, kernels: list[str]) -> None:
    lines = (source / "recording.csv").read_text().splitlines()
    rows = list(csv.DictReader(line for line in lines if not line.startswith("#")))
    captures = {row["call"]: row["capture"] for row in rows if row["capture"]}
    chosen = [row for row in rows if row["kind"] == "kernel" and any(name in row["name"] for name in kernels)]
    calls, streams = {row["call"] for row in chosen}, {row["stream"] for row in chosen}
    target.mkdir()
    with (target / "recording.csv").open("w", newline="") as file:
        file.writelines(FOLDERS.sub("", line) + "\n" for line in lines if line.startswith("#"))
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            if row["call"] in calls or row["kind"] == "device" or (row["kind"] == "stream" and row["stream"] in streams):
                writer.writerow(row)
    for call in calls:
        for part in source.glob(f"{captures[call]}.*"):
            if part.name.endswith(".sass.gz"):
                listing = FOLDERS.sub("", DEBUGGING.sub("", gzip.decompress(part.read_bytes()).decode()))
                (target / part.name).write_bytes(gzip.compress(listing.encode(), mtime=0))
            else:
                shutil.copy(part, target)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
