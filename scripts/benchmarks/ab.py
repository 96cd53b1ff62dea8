"""Live verdicts of ab beside hyperfine's: false alarms, 6% more work found, and the time that each takes."""

import json
import math
import statistics
import time
from collections.abc import Callable

from .harness import Bench

# Should every ab go on to its last look, at 150 pairs, these come to about six minutes.
SECONDS_PER_RUN = 0.003
CASES = (("same work", 1.0, 100), ("6% more work", 1.06, 30))  # the factor, and the number of trials
HYPERFINE_RUNS = 30  # about what ab needs on average; its default, 3 s a command, would allow too few trials


def ab_verdict(bench: Bench, commands: list[str]) -> str:
    budget = ["--max-time", "0.3"] if bench.quick else []
    report = bench.capture([bench.pmubench, "ab", "--format", "json", *budget, *commands], codes=(0, 1, 4))
    return str(json.loads(report.stdout)["verdict"])


def hyperfine_verdict(bench: Bench, commands: list[str]) -> str:
    """What a reader makes of its summary, "1.06 ± 0.04 times faster": slower when the ± does not reach 1."""
    runs = ["--runs", "5" if bench.quick else str(HYPERFINE_RUNS)]
    bench.capture(["hyperfine", "-N", "--warmup", "1", *runs, "--export-json", "hyperfine.json", *commands])
    sides = json.loads((bench.folder / "hyperfine.json").read_text())["results"]
    ratio = sides[1]["mean"] / sides[0]["mean"]
    spread = ratio * math.hypot(*(side["stddev"] / side["mean"] for side in sides))
    return "regressed" if ratio - spread > 1 else "passed"


def calibrated_work(bench: Bench, workload: str) -> int:
    trial = 100_000_000
    seconds = min(bench.cost([bench.workload(workload), str(trial)]).seconds for _ in range(3))
    return int(trial * SECONDS_PER_RUN / seconds)


def compare_tools(bench: Bench, workload: str) -> None:
    work = calibrated_work(bench, workload)
    tools: dict[str, Callable[[Bench, list[str]], str]] = {"ab": ab_verdict, "hyperfine": hyperfine_verdict}
    for case, factor, trials in CASES:
        commands = [f"{bench.workload(workload)} {amount}" for amount in (work, int(work * factor))]
        verdicts: dict[str, list[str]] = {name: [] for name in tools}
        seconds: dict[str, list[float]] = {name: [] for name in tools}
        for _ in range(1 if bench.quick else trials):
            for name, verdict_of in tools.items():
                start = time.perf_counter()
                verdicts[name].append(verdict_of(bench, commands))
                seconds[name].append(time.perf_counter() - start)
        for name, said in verdicts.items():
            bench.show(f"{workload}, {name}, {case}: % called slower", 100 * said.count("regressed") / len(said),
                       detail=f"{len(said)} trials, {said.count('inconclusive')} inconclusive")
            bench.show(f"{workload}, {name}, {case}: seconds to a verdict", statistics.mean(seconds[name]))


def run(bench: Bench) -> None:
    # On a shared core the first stays steady, and the second swings by up to a factor of two.
    for workload in ("chain", "spin"):
        compare_tools(bench, workload)
