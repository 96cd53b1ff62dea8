"""How often a night names the right commit, how often it fails for nothing, and how much it stores."""

import json
import os
import random
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .harness import Bench
from .repository import PROGRAMS, Repository

# Sweeps 64 MB through the caches in bursts, for about a sixth of the time.
DISTURBER = """
import random, time
block = bytearray(32 << 20)
while True:
    time.sleep(random.uniform(0, 1))
    end = time.monotonic() + random.uniform(0, 0.2)
    while time.monotonic() < end:
        bytes(block)
"""


@contextmanager
def disturbance() -> Iterator[None]:
    if os.environ.get("PMUBENCH_BENCH_DISTURB") == "0":  # the machine is busy enough
        yield
        return
    with subprocess.Popen([sys.executable, "-c", DISTURBER]) as disturber:
        try:
            yield
        finally:
            disturber.kill()


class Lab:
    def __init__(self, bench: Bench, number: int, draw: random.Random) -> None:
        program = PROGRAMS[number % len(PROGRAMS)]
        self.bench = bench
        self.draw = draw
        self.name = program.name
        self.repository = Repository(bench.folder / f"lab-{number}", program)
        self.history = bench.folder / f"lab-{number}.db"
        self.night()

    def night(self) -> tuple[int, Any]:
        """Beside other work, wall time settles so slowly that it would multiply the cost of a night."""
        done = self.bench.capture([self.bench.pmubench, "nightly", "--db", self.history, "--cache", "cache", "--suite",
                                   self.repository.folder / "suite.toml", "--gate", "cpu-time", "--format", "json",
                                   "-q"], codes=(0, 1, 3, 4))
        return done.returncode, json.loads(done.stdout)

    def commit_harmless(self, count: int) -> None:
        """One in four moves all the code; the others change the program's bytes and nothing else."""
        for _ in range(count):
            if self.draw.random() < 0.25:
                self.repository.change_link_order(self.draw.randrange(1, 10**6))
            else:
                self.repository.change_nothing()

    def report(self, kind: str, outcome: str, night: Any, start: float) -> str:
        rows = ", ".join(f"{row['metric']} {row['ratio']:.3f} {row['verdict']}" for row in night["rows"]
                         if row["gated"] and row["ratio"])
        print(f"  {self.name} {kind}: {outcome} ({rows}; {time.monotonic() - start:.0f} s)", flush=True)
        return outcome

    def unchanged_night(self) -> str:
        start = time.monotonic()
        self.commit_harmless(self.draw.randint(1, 3))
        code, night = self.night()
        if code == 1:  # or this one false alarm would fail every later night too
            self.bench.capture([self.bench.pmubench, "history", "pin", "--db", self.history])
        return self.report("unchanged", night["verdict"], night, start)

    def slowed_night(self) -> str:
        start = time.monotonic()
        before = self.draw.randint(0, 3)
        self.commit_harmless(before)
        culprit = self.repository.add_work(0.05)
        self.commit_harmless(3 - before)
        code, night = self.night()
        named = [found["candidates"] for found in night["culprits"]]
        outcome = ("right commit" if named == [[culprit]] else "other commits" if named
                   else "no commit" if code == 1 else night["verdict"])
        return self.report("slowed", outcome, night, start)


def tally(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())


def simulate_labs(bench: Bench, labs: int, unchanged_nights: int) -> None:
    draw = random.Random(int(os.environ.get("PMUBENCH_BENCH_SEED", "1")))
    unchanged: Counter[str] = Counter()
    slowed: Counter[str] = Counter()
    with disturbance():
        for number in range(labs):
            lab = Lab(bench, number, draw)
            unchanged.update(lab.unchanged_night() for _ in range(unchanged_nights))
            slowed[lab.slowed_night()] += 1
    bench.show("5% slowdowns without the right commit at once, in 20", 20 * (1 - slowed["right commit"] / labs), 1,
               tally(slowed))
    bench.show("unchanged nights that fail, in 100", 100 * (1 - unchanged["passed"] / (labs * unchanged_nights)), 1,
               tally(unchanged))


def measure_size(bench: Bench, benchmarks: int) -> None:
    """SQLite's profile is long. Few runs keep this short; a test covers the most runs that a night can keep."""
    repository = Repository(bench.folder / "size")
    repository.write("suite.toml", "".join(
        f'[[benchmark]]\nname = "query-{number}"\nbuild = "make -s"\ncommand = ["./program"]\n'
        for number in range(benchmarks)))
    history: Path = bench.folder / "size.db"
    sizes = []
    profiles: list[list[str]] = [[], ["--profile", "function", "--profile-runs", "2"]]
    for profile in profiles:
        repository.change_nothing()
        bench.capture([bench.pmubench, "nightly", "--db", history, "--cache", "cache", "--suite", "size/suite.toml",
                       "--runs", "2" if profile else "1", "--warmup", "0", "--threshold", "900%", "--layouts", "1",
                       *profile], codes=(0, 4))
        sizes.append(history.stat().st_size)
    bench.show(f"MB that a night of {benchmarks} profiled benchmarks adds", (sizes[1] - sizes[0]) / 1e6,
               3 * benchmarks / 200)


def run(bench: Bench) -> None:
    """PMUBENCH_BENCH_TRIES sets the number of labs, each with five unchanged nights and a slowed one."""
    labs = int(os.environ.get("PMUBENCH_BENCH_TRIES", 1 if bench.quick else 20))
    if labs > 0:
        simulate_labs(bench, labs, 1 if bench.quick else 5)
    measure_size(bench, 200 if labs in (0, 20) else 5)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.show("CPU minutes that this took", (used.ru_utime + used.ru_stime) / 60)
