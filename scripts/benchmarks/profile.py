"""What sampling costs the program, beside perf record, and memory against the length of the run."""

import statistics
from collections.abc import Callable

from .harness import Bench

FREQUENCY = "3989"


def profiled(bench: Bench, command: list[str], frequency: str = FREQUENCY) -> list[str]:
    return [bench.pmubench, "run", "-r", "1", "--warmup", "0", "--profile", "function",
            "--profile-frequency", frequency, "--format", "json", "--", *command]


def median_ratio(first: list[float], second: list[float]) -> float:
    return statistics.median(a / b for a, b in zip(first, second))


def compare_slowdown(bench: Bench, title: str, command: list[str], rounds: int,
                     ours_on: Callable[[list[str]], list[str]], perf_record: list[str]) -> None:
    # The program is timed from inside each tool, so that neither's start-up or report is counted.
    log = bench.folder / "times"
    timed = ["bash", "-c", 'LC_ALL=C TIMEFORMAT="%3R %3U %3S"; { time "$@"; } 2> "$0"', str(log), *command]
    tools = {"bare": timed, "ours": ours_on(timed), "perf": [*perf_record, "-F", FREQUENCY, "--", *timed]}
    times: dict[str, dict[str, list[float]]] = {clock: {name: [] for name in tools} for clock in ("wall", "CPU")}
    for _ in range(rounds):
        for name, tool in tools.items():
            bench.capture(tool)
            wall, user, system = map(float, log.read_text().split())  # of the last execution, the sampled one
            times["wall"][name].append(wall)
            times["CPU"][name].append(user + system)
    for clock, runs in times.items():
        ours, perf = (median_ratio(runs[name], runs["bare"]) for name in ("ours", "perf"))
        bench.show(f"{clock} time of {title}, over that under perf record",
                   median_ratio(runs["ours"], runs["perf"]), at_most=1.01,
                   detail=f"over the bare program: {ours:.3f} and {perf:.3f}")


def slowdown(bench: Bench) -> None:
    command = [bench.workload("split_work"), "100000000" if bench.quick else "400000000"]
    compare_slowdown(bench, "a sampled program", command, 3 if bench.quick else 15,
                     lambda timed: profiled(bench, timed), ["perf", "record", "-q", "-N", "-B", "-o", "perf.data"])


def memory(bench: Bench) -> None:
    # The short run is long enough to fill the rings.
    turns = 20_000_000 if bench.quick else 1_000_000_000
    short, long = (bench.cost(profiled(bench, [bench.workload("split_work"), str(size)], "20000"))
                   for size in (turns, 8 * turns))
    bench.show("peak memory, for a run eight times as long", long.peak_bytes / short.peak_bytes, at_most=1.1,
               detail=f"{short.peak_bytes / 1e6:.1f} MB and {long.peak_bytes / 1e6:.1f} MB")


def run(bench: Bench) -> None:
    slowdown(bench)
    memory(bench)
