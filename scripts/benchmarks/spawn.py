"""What measuring costs, beside hyperfine, perf stat and GNU time."""

import dataclasses
import json
import statistics

from .harness import Bench, Command

PROGRAM = "/bin/true"
EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"


def pmubench(bench: Bench, runs: int, *options: str) -> Command:
    return [bench.pmubench, "run", "--runs", str(runs), "--warmup", "0", "-e", EVENTS, *options, "--", PROGRAM]


def hyperfine(runs: int, *options: str) -> Command:
    return ["hyperfine", "-N", "--runs", str(runs), *options, PROGRAM]


def perf_stat(runs: int) -> Command:
    return ["perf", "stat", "-r", str(runs), "-e", EVENTS, PROGRAM]


def reported_median(bench: Bench, runs: int, metric: str) -> float:
    rows = json.loads(bench.capture(pmubench(bench, runs, "--format", "json")).stdout)["rows"]
    return float(next(row["median"] for row in rows if row["metric"] == metric))


def hyperfine_median(bench: Bench, runs: int) -> float:
    bench.capture(hyperfine(runs, "--export-json", "hyperfine.json"))
    return float(json.loads((bench.folder / "hyperfine.json").read_text())["results"][0]["median"])


def many_runs(bench: Bench) -> None:
    runs = 200 if bench.quick else 2000
    loops = [[bench.workload("bare_runs"), str(runs), str(counters), PROGRAM] for counters in (0, 4)]
    ours, theirs, perf, *floors = bench.in_turn([pmubench(bench, runs), hyperfine(runs), perf_stat(runs), *loops], 9)
    for peer, cost, target in (("hyperfine -N", theirs, 0.83), ("perf stat -r", perf, 0.45)):
        bench.show(f"{runs} runs, over {peer}", ours.seconds / cost.seconds, target,
                   f"{ours.seconds:.2f} s against {cost.seconds:.2f} s")
    for what, floor in zip(("a bare loop", "a bare loop with the four counters"), floors):
        bench.show(f"{what}, over hyperfine -N", floor.seconds / theirs.seconds)


def one_run(bench: Bench) -> None:
    # Within a repository, pmubench also asks git for the commit.
    bench.capture(["git", "init", "-q", "repository"])
    in_repository = dataclasses.replace(bench, folder=bench.folder / "repository")
    in_repository.capture(["git", "-c", "user.name=bench", "-c", "user.email=", "commit", "--allow-empty", "-m", "-"])
    for where, place in (("", bench), (" in a git repository", in_repository)):
        ours, perf = place.in_turn([pmubench(bench, 1), perf_stat(1)], rounds=101)
        bench.show(f"one run{where}, over perf stat", ours.seconds / perf.seconds, 0.8,
                   f"{1e3 * ours.seconds:.1f} ms against {1e3 * perf.seconds:.1f} ms")


def reported_figures(bench: Bench) -> None:
    runs, rounds = (50, 1) if bench.quick else (200, 5)
    times = [(reported_median(bench, runs, "wall-time"), hyperfine_median(bench, runs)) for _ in range(rounds)]
    ours, theirs = (statistics.median(side) for side in zip(*times))
    bench.show("wall time reported, over hyperfine's", ours / theirs, 1,
               f"{1e6 * ours:.0f} us against {1e6 * theirs:.0f} us")

    ours = reported_median(bench, runs, "max-rss") / 1e6
    theirs = statistics.median(bench.cost([PROGRAM]).peak_bytes for _ in range(11)) / 1e6
    bench.show("max-rss reported, MB from GNU time's", abs(ours - theirs), 1, f"{ours:.2f} MB against {theirs:.2f} MB")


def growth(bench: Bench) -> None:
    runs = 1000 if bench.quick else 100_000
    tenth, whole = (bench.cost(pmubench(bench, count, "-o", "many.json")) for count in (runs // 10, runs))
    bench.show(f"{runs} runs and their file, over a tenth", whole.seconds / tenth.seconds, 12,
               f"{whole.seconds:.1f} s against {tenth.seconds:.1f} s")
    bench.show(f"{runs} runs and their file, peak MB", whole.peak_bytes / 1e6, 100)


def run(bench: Bench) -> None:
    many_runs(bench)
    one_run(bench)
    reported_figures(bench)
    growth(bench)
