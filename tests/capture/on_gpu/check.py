#!/usr/bin/env python3
"""Proves the probes and `warpstep record` on this machine's GPU. Needs nvcc, and PyTorch for its part.

usage: check.py PATH/TO/warpstep WORK_DIR [unittest's arguments]
"""

import csv
import json
import os
import pty
import subprocess
import sys
import unittest
from pathlib import Path

Row = dict[str, str]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
WARPSTEP = Path(sys.argv[1]).resolve() if len(sys.argv) > 2 else sys.exit(__doc__)
KERNELS = 10  # as in workload.cu


def build(name: str) -> None:
    includes = ["-I", ROOT / "include", "-I", ROOT / "traces/h100"]
    source = HERE / f"{name}.cu"
    subprocess.run(["nvcc", "-arch=native", *includes, source, "-lcuda", "-o", name], check=True)


def rows_of(path: str) -> list[Row]:
    with open(path, newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def report(path: str) -> dict[str, object]:
    return json.loads(subprocess.check_output([WARPSTEP, "report", path, "--json"]))


def interrupt(command: list[str | Path]) -> int:
    """Types Ctrl-C at a terminal once the program has done its work."""
    child, terminal = pty.fork()
    if child == 0:
        os.execv(command[0], command)
    seen = b""
    while b"worked" not in seen:
        seen += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


class Recording(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        build("workload")

    def record(self, *program: str | Path, status: int = 0) -> list[Row]:
        """Returns the kernels, having checked that none is lost and that each has its code."""
        folder = self.id().split(".")[-1]
        command: list[str | Path] = [WARPSTEP, "record", "--force", "-o", folder, "--", *program]
        if program[-1] == "wait":
            self.assertEqual(interrupt(command), status)
        else:
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout), (status, "worked\n"))
        self.assertEqual(report(folder)["source"], "measured")
        rows = rows_of(f"{folder}/recording.csv")
        kernels = {(r["process"], r["call"], r["start_ns"]): r for r in rows if r["kind"] == "kernel"}
        launches = {(r["process"], r["call"]): r for r in rows if r["kind"] == "launch"}
        self.assertLessEqual(set(launches), {key[:2] for key in kernels})
        kernels = {key: row | launches.get(key[:2], {}) for key, row in kernels.items()}
        for kernel in kernels.values():
            self.assertTrue(Path(folder, f"{kernel['code']}.cubin").exists(), kernel)
        return list(kernels.values())

    def test_status_and_arguments(self) -> None:
        kernels = self.record("./workload", "fail", status=3)
        self.assertEqual(len(kernels), KERNELS)
        self.assertRegex(kernels[0]["arguments"], r"^val:01 pad:0{14} val:\w{16}30000000\w{8} ptr:\w{16}$")

    def test_other_waits(self) -> None:
        sources = [HERE / "waits.cu", HERE / "namesake.cu"]
        subprocess.run(["nvcc", "-arch=native", "-rdc=true", "-I", ROOT / "include", *sources, "-o", "waits"], check=True)
        self.record("./waits")
        rows = rows_of("test_other_waits/recording.csv")
        self.assertGreater(int(next(row for row in rows if row["kind"] == "device")["sms"]), 0)
        self.assertIn("cuMemFree", "".join(row["name"] for row in rows if row["kind"] == "sync_device"))
        self.assertIn("managed memory", "".join(row["name"] + row["detail"] for row in rows))
        self.assertIn("a host function", json.dumps(report("test_other_waits")))
        subprocess.run(["./waits", "probes"], check=True)
        stamps = [row["instruction"] for row in rows_of("two-files.csv") if row["state"] == "selected"]
        self.assertEqual([label for label in stamps if label.endswith("here")], ["here", "there"])

    def test_namesakes(self) -> None:
        for name in ("first", "second"):
            Path(f"{name}.cu").write_text(
                f"static __global__ void work(float *x) {{ *x = {len(name)}; }}\n"
                f"void {name}(float *x) {{ work<<<1, 1>>>(x); }}\n")
        Path("both.cu").write_text(
            "#include <cstdio>\nvoid first(float *), second(float *);\n"
            "int main() { float *x; cudaMalloc(&x, 4); first(x); second(x); first(x); second(x);"
            ' cudaDeviceSynchronize(); puts("worked"); }\n')
        subprocess.run(["nvcc", "-arch=native", "first.cu", "second.cu", "both.cu", "-o", "both"], check=True)
        codes = [kernel["code"] for kernel in self.record("./both")]
        self.assertEqual((codes[2:], len(set(codes))), (codes[:2], 2))

    def test_threads(self) -> None:
        kernels = self.record("./workload", "threads")
        self.assertEqual(len(kernels), 4 * KERNELS)
        self.assertEqual(len({(k["thread"], k["stream"]) for k in kernels}), 4)

    def test_fork(self) -> None:
        self.assertEqual(len(self.record("./workload", "fork")), 2 * KERNELS)

    def test_exec(self) -> None:
        self.assertEqual(len(self.record("sh", "-c", "./workload exec | uniq")), 2 * KERNELS)

    def test_graph(self) -> None:
        self.assertEqual(len(self.record("./workload", "graph")), KERNELS)

    def test_kernels_of_one_name(self) -> None:
        first, second, third = self.record("./workload", "twins")
        self.assertEqual(first["code"], third["code"])
        self.assertNotEqual(first["code"], second["code"])
        self.assertEqual(third["arguments"], "val:02000000")

    def test_crash(self) -> None:
        self.assertEqual(len(self.record("./workload", "crash", status=139)), KERNELS)

    def test_ctrl_c(self) -> None:
        self.assertEqual(len(self.record("./workload", "wait", status=130)), KERNELS)

    def test_pytorch(self) -> None:
        kernels = self.record(sys.executable, HERE / "workload.py")
        self.assertEqual(len({k["process"] for k in kernels}), 2)
        self.assertTrue(all(k["arguments"] for k in kernels))

    def test_pytorch_ctrl_c(self) -> None:
        program: list[str | Path] = [sys.executable, HERE / "workload.py", "wait"]
        status = interrupt(program)  # Python's own answer: death by the signal, or an exit
        print(f"unrecorded status: {status}")
        kernels = self.record(*program, status=128 - status if status < 0 else status)
        self.assertEqual(len({k["process"] for k in kernels}), 2)


class Probes(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        build("probed")
        subprocess.run(["./probed"], check=True)

    def test_every_lane_leaves_once_and_loads_as_often_as_it_should(self) -> None:
        rows = [r for r in rows_of("launches.csv") if r["launch"] == "0"]
        warps = {(r["block"], r["warp"]) for r in rows}
        self.assertGreater(len(warps), len({(r["scheduler"], r["slot"]) for r in rows}))
        for block, warp in warps:
            mine = [r for r in rows if (r["block"], r["warp"]) == (block, warp)]
            for lane in range(32 if warp == "0" else 16):
                seen = [r["instruction"] for r in mine if int(r["mask"] or "0", 16) >> lane & 1]
                loads = 0 if lane % 8 == 7 else lane % 4 + 1
                self.assertEqual([*filter(None, seen)], ["start", *["probe"] * 2 * loads, "exit"])
        self.assertEqual(report("launches.csv")["source"], "measured")

    def test_a_small_launch_is_found_on_any_sm(self) -> None:
        labels = [r["instruction"] for r in rows_of("launches.csv") if r["launch"] == "1"]
        self.assertEqual([*filter(None, labels)], ["start", '\'-one, "two"', "exit"])

    def test_overflow_is_written(self) -> None:
        self.assertRegex(Path("overflow.csv").read_text(), r"\n# dropped: [1-9]")
        self.assertEqual({r["sm"] for r in rows_of("overflow.csv")}, {"0", "1"})


if __name__ == "__main__":
    os.makedirs(sys.argv[2], exist_ok=True)
    os.chdir(sys.argv[2])
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]], verbosity=2)
