"""Call stacks beside perf record --call-graph dwarf: shares, the cost to the program, and memory."""

import os
import re
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .harness import Bench
from .profile import compare_slowdown

PERF = ["perf", "record", "-q", "-N", "-B", "--call-graph", "dwarf", "-o", "perf.data"]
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


def inclusive_shares(stacks: Iterable[tuple[list[str], int]], root: str) -> dict[str, float]:
    """In percent of the stacks that hold the function `root`."""
    counts: Counter[str] = Counter()
    for frames, count in stacks:
        if root in frames:
            counts.update(dict.fromkeys(frames, count))
    return {name: 100 * count / counts[root] for name, count in counts.items()}


def shares(bench: Bench, title: str, command: list[str], root: str, compared: str) -> None:
    # Both tools sample one execution, since a program's own shares move from one to the next on a busy machine.
    bench.capture(sampled(bench, [*PERF, "-F", "2999", "--", *command], "--export", "ours.folded"))
    lines = (line.rpartition(" ") for line in (bench.folder / "ours.folded").read_text().splitlines())
    ours = inclusive_shares(((frames.split(";"), int(count)) for frames, _, count in lines), root)
    script = bench.capture(["perf", "script", "-i", "perf.data", "--no-inline", "-F", "ip,sym"]).stdout
    theirs = inclusive_shares(((sample.split()[1::2], 1) for sample in script.split("\n\n")), root)
    # Only the program's own functions are compared: the tools choose differently among the C library's aliases.
    gaps = {name: abs(ours.get(name, 0) - theirs.get(name, 0))
            for name in ours | theirs if re.fullmatch(compared, name)}
    worst = max(gaps, key=gaps.__getitem__)
    bench.show(f"largest gap to perf in an inclusive share, {title}", gaps[worst], at_most=3,
               detail=f"points, of {len(gaps)} functions; {worst} has {ours.get(worst, 0):.1f}% here")


def slowdown(bench: Bench, title: str, command: list[str], rounds: int) -> None:
    # The second sampled run is timed, as the first settles the frequency.
    compare_slowdown(bench, title, command, rounds, lambda timed: sampled(bench, timed, "--profile-runs", "2"), PERF)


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
           "leaf", "main|sixty|thirty|ten|compare_slowly")
    shares(bench, "sqlite3", database(3 * rows), "sqlite3_step", r"sqlite3\w+")
    slowdown(bench, "sqlite3", database(rows), rounds)
    slowdown(bench, "the compiler", compiler(bench), rounds)
    memory(bench, rows)
