"""Call stacks beside perf record --call-graph dwarf: shares, the cost to the program, and memory."""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .harness import Bench

PERF = ["perf", "record", "-q", "-N", "-B", "-F", "3989", "-o", "perf.data"]
SOURCE = """#include <map>
#include <regex>
#include <string>
int count(const std::string& text) {
    std::map<std::string, int> words;
    std::regex word("[a-z]+");
    for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at) ++words[at->str()];
    return words.size();
}
"""


def sampled(bench: Bench, command: list[str], *options: str) -> list[str]:
    return [bench.pmubench, "run", "-r", "1", "--warmup", "0", "--profile", "stack", *options, "--", *command]


def database(rows: int) -> list[str]:
    return ["sqlite3", ":memory:",
            "create table t(a, b); create index i on t(b);"
            f"insert into t select value, printf('%x', value * 2654435761 % 1000003) from generate_series(1, {rows});"
            "select count(distinct substr(b, 2)), sum(a) from t;"
            "select max(n) from (select count(*) n from t group by a % 997);"]


def compiler(bench: Bench) -> list[str]:
    (bench.folder / "words.cpp").write_text("int one() { return 1; }" if bench.quick else SOURCE)
    return [shutil.which("clang++-16") or shutil.which("clang++") or "g++", "-O2", "-c", "words.cpp"]


def inclusive_shares(stacks: Iterable[tuple[Iterable[str], int]]) -> Counter[str]:
    """In parts per 10,000."""
    counts: Counter[str] = Counter()
    total = 0
    for frames, count in stacks:
        total += count
        counts.update(dict.fromkeys(frames, count))
    return Counter({name: 10_000 * count // total for name, count in counts.items()})


def shares(bench: Bench, title: str, command: list[str], compared: str) -> None:
    # Only the program's own functions are compared: the tools choose differently among the C library's aliases.
    bench.capture(sampled(bench, command, "--export", "ours.folded"))
    lines = (line.rpartition(" ") for line in (bench.folder / "ours.folded").read_text().splitlines())
    ours = inclusive_shares((frames.split(";"), int(count)) for frames, _, count in lines)
    bench.capture([*PERF, "--call-graph", "dwarf", "--", *command])
    script = bench.capture(["perf", "script", "-i", "perf.data", "--no-inline", "-F", "ip,sym"]).stdout
    theirs = inclusive_shares((sample.split()[1::2], 1) for sample in script.split("\n\n") if sample.strip())
    names = [name for name in ours | theirs if re.fullmatch(compared, name)]
    worst = max(names, key=lambda name: abs(ours[name] - theirs[name]))
    bench.show(f"largest gap to perf in an inclusive share, {title}", abs(ours[worst] - theirs[worst]) / 100, at_most=3,
               detail=f"points, of {len(names)} functions; {worst}: {ours[worst] / 100}% and {theirs[worst] / 100}%")


def slowdown(bench: Bench, title: str, command: list[str], rounds: int) -> None:
    # The program is timed from inside each tool, so that neither's start-up or report is counted.
    log = bench.folder / "times"
    timed = ["bash", "-c", 'LC_ALL=C TIMEFORMAT="%3R %3U %3S"; { time "$@"; } 2> "$0"', str(log), *command]
    # The second sampled run is timed, as the first settles the frequency.
    tools = {"bare": timed, "ours": sampled(bench, timed, "--profile-runs", "2"),
             "perf": [*PERF, "--call-graph", "dwarf", "--", *timed]}
    times: dict[str, dict[str, list[float]]] = {clock: {name: [] for name in tools} for clock in ("wall", "CPU")}
    for _ in range(rounds):
        for name, tool in tools.items():
            bench.capture(tool)
            wall, user, system = map(float, log.read_text().split())  # of the last execution, the sampled one
            times["wall"][name].append(wall)
            times["CPU"][name].append(user + system)
    for clock, runs in times.items():
        ours, perf, both = (statistics.median(a / b for a, b in zip(runs[first], runs[second]))
                            for first, second in (("ours", "bare"), ("perf", "bare"), ("ours", "perf")))
        bench.show(f"{clock} time of {title}, over that under perf", both, at_most=1.01,
                   detail=f"over the bare program: {ours:.3f} and {perf:.3f}")


def own_peak_megabytes(bench: Bench, command: list[str]) -> float:
    """Of the process alone: what wait4 reports would be the measured program's."""
    peak = 0
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
    if process.returncode != 0:
        raise SystemExit(f"{command} exited with {process.returncode}")
    return peak * 1024 / 1e6


def memory(bench: Bench, rows: int) -> None:
    command = compiler(bench)
    peak = own_peak_megabytes(bench, sampled(bench, command, "--profile-runs", "1" if bench.quick else "10",
                                             "-o", "result.json"))
    bench.show(f"peak MB, for ten sampled runs of {Path(command[0]).name}", peak, at_most=200,
               detail=f"the result has {(bench.folder / 'result.json').stat().st_size / 1e6:.1f} MB")
    short, long = (own_peak_megabytes(bench, sampled(bench, database(size))) for size in (rows, 8 * rows))
    bench.show("peak memory, for a run eight times as long", long / short, at_most=1.1,
               detail=f"{short:.1f} MB and {long:.1f} MB")


def run(bench: Bench) -> None:
    rows = 20_000 if bench.quick else 300_000
    rounds = int(os.environ.get("PMUBENCH_BENCH_TRIES", 1 if bench.quick else 11))
    shares(bench, "a known split", [bench.workload("call_paths"), "split", str(10_000 * rows)],
           "main|sixty|thirty|ten|compare_slowly|leaf")
    shares(bench, "sqlite3", database(3 * rows), r"sqlite3\w+")
    slowdown(bench, "sqlite3", database(rows), rounds)
    slowdown(bench, "the compiler", compiler(bench), rounds)
    memory(bench, rows)
