"""What the benchmark modules share: running commands, timing them in turn, and printing figures."""

import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path  # scratch space, and where commands run
    quick: bool

    @property
    def root(self) -> Path:
        return Path(__file__).resolve().parents[2]

    @property
    def pmubench(self) -> str:
        return str(self.build / "pmubench")

    def workload(self, name: str) -> str:
        return str(self.build / "tests" / "workloads" / name)

    def capture(self, command: Command, codes: Sequence[int] = (0,)) -> subprocess.CompletedProcess[str]:
        """Runs the command and returns what it printed. An exit code outside `codes` ends the benchmark."""
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode not in codes:
            raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:]}")
        return done

    def cost(self, command: Command, codes: Sequence[int] = (0,)) -> Cost:
        """Wall time and peak memory of one run, with its output thrown away."""
        # GNU time gives the peak: a child of this interpreter would start from the interpreter's own.
        peak = self.folder / "peak-kib"
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", peak, *command], cwd=self.folder,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if done.returncode not in codes:
            raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stderr[-2000:].decode()}")
        return Cost(seconds, 1024 * int(peak.read_text()))

    def in_turn(self, commands: Sequence[Command], rounds: int = 5, codes: Sequence[int] = (0,)) -> list[Cost]:
        """The median cost of each command, over rounds that run each once, so that drift strikes all alike."""
        costs = [[self.cost(command, codes) for command in commands] for _ in range(1 if self.quick else rounds)]
        return [Cost(statistics.median(cost.seconds for cost in runs), max(cost.peak_bytes for cost in runs))
                for runs in zip(*costs)]

    def tenfold(self, tenth: Command, whole: Command, codes: Sequence[int] = (0,)) -> tuple[Cost, Cost]:
        """The mean cost of each. The tenth runs ten times as often, around the whole, so both meet as much noise."""
        small: list[Cost] = []
        large: list[Cost] = []
        for command in [tenth, whole] if self.quick else 3 * [*5 * [tenth], whole, *5 * [tenth]]:
            (small if command is tenth else large).append(self.cost(command, codes))

        def mean(runs: list[Cost]) -> Cost:
            return Cost(statistics.mean(cost.seconds for cost in runs), max(cost.peak_bytes for cost in runs))
        return mean(small), mean(large)

    def show(self, what: str, figure: float, at_most: float | None = None, detail: str = "") -> None:
        """Prints one figure, and whether it meets its target."""
        target = "" if at_most is None else f"{'meets' if figure <= at_most else 'MISSES'} <= {at_most:g}"
        print(f"{what:<58} {figure:>9.3g}  {target:<16} {detail}".rstrip(), flush=True)
