"""Reading other tools' files: linear time and memory, and perf stat intervals against awk."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from .harness import Bench

EVENTS = ["cycles", "instructions", "branches", "branch-misses", "cache-references", "cache-misses"]
AWK_SUM = "{ total[$5] += $3 } END { for (event in total) print event, total[event] }"


def perf_intervals(megabytes: int) -> Iterator[str]:
    rows = "".join(f"@,CPU{cpu},{123456789 + 1000 * cpu},,{event},500123456,50.01,1.234,M/sec\n"
                   for event in EVENTS for cpu in range(16))
    for second in range(1, 1 + megabytes * 10**6 // len(rows.replace("@", " " * 16))):
        yield rows.replace("@", f"{second:6}.000123456")


def llvm_log(programs: int) -> Iterator[str]:
    for program in range(programs):
        for phase in ("compile", "exec"):
            yield (f"TEST-PASS: {phase} /nightly/test-2026-03-14_02-00-00/MultiSource/program{program}\n"
                   f"TEST-RESULT-{phase}-success: pass\nTEST-RESULT-{phase}-time: user {1 + program % 7}.2500\n"
                   f"TEST-RESULT-{phase}-real-time: real {1 + program % 7}.5000\n\n")


def plain_table(rows: int) -> Iterator[str]:
    yield "benchmark,metric,value,unit\n"
    for row in range(rows):
        yield f"benchmark{row // 100},metric{row // 10 % 10},{100 + row % 13}.25,ms\n"


def own_labels(series: int) -> Iterator[str]:
    """A result in which each series has a label name of its own."""
    yield json.dumps({"format": "pmubench-result", "version": 1, "series": [
        {"benchmark": "b", "labels": {f"label{index}": "x"}, "columns": [{"metric": "wall-time", "raw": [1]}]}
        for index in range(series)]})


def two_sizes(bench: Bench, lines: Callable[[int], Iterator[str]], size: int) -> list[Path]:
    """A file of a tenth of the size, and one of the whole."""
    paths = [bench.folder / f"{lines.__name__}-{part}" for part in ("tenth", "whole")]
    for path, count in zip(paths, (size // 10, size)):
        with path.open("w") as file:
            file.writelines(lines(count))
    return paths


def run(bench: Bench) -> None:
    tenth, whole = two_sizes(bench, perf_intervals, 10 if bench.quick else 100)
    small, large, awk = bench.in_turn([[bench.pmubench, "report", tenth], [bench.pmubench, "report", whole],
                                       ["awk", "-F,", AWK_SUM, whole]])
    bench.show("perf stat intervals, time against awk", large.seconds / awk.seconds, 1,
               f"{large.seconds:.2f} s and {awk.seconds:.2f} s for {whole.stat().st_size / 1e6:.0f} MB")
    bench.show("perf stat intervals, time against a tenth", large.seconds / small.seconds, 12)
    bench.show("perf stat intervals, memory against a tenth", large.peak_bytes / small.peak_bytes, 1.1,
               f"{large.peak_bytes / 1e6:.0f} MB")

    for what, lines, size in (("programs of an LLVM log", llvm_log, 200_000), ("table rows", plain_table, 1_000_000)):
        size //= 100 if bench.quick else 1
        tenth, whole = two_sizes(bench, lines, size)
        small, large = bench.tenfold([bench.pmubench, "compare", tenth, tenth],
                                     [bench.pmubench, "compare", whole, whole])
        bench.show(f"{size:,} {what}, time against a tenth", large.seconds / small.seconds, 12,
                   f"{large.seconds:.2f} s to compare")
        bench.show(f"{size:,} {what}, memory against a tenth", large.peak_bytes / small.peak_bytes, 12)
        bench.show(f"{size:,} {what}, peak MB", large.peak_bytes / 1e6, 400)

    written, refused = two_sizes(bench, own_labels, 5000 if bench.quick else 20_000)
    for path, outcome, code in ((written, "a tenth, written", 0), (refused, "refused", 2)):
        cost = bench.cost([bench.pmubench, "report", path, "--per-run", "--format", "csv"], codes=(code,))
        bench.show(f"--per-run with a label name for each series: {outcome}, s", cost.seconds, 1)
