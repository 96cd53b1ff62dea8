"""How often bisect names the one commit of 64 that adds 8% of work, and with how many builds."""

import json
import os
import random
import shutil
import statistics
import time
from dataclasses import dataclass

from .harness import Bench
from .repository import PROGRAMS, Repository

COMMITS = 64
MOST_BUILDS = 10


@dataclass(frozen=True)
class Search:
    exact: bool
    builds: int
    relinks: int
    seconds: float


def search_once(bench: Bench, number: int, draw: random.Random) -> Search:
    program = PROGRAMS[number % len(PROGRAMS)]
    repository = Repository(bench.folder / f"try-{number}", program)
    count = 4 if bench.quick else COMMITS
    place = draw.randrange(count)
    commits = [repository.add_work(0.08) if i == place else repository.change_nothing() for i in range(count)]

    # The build keeps its own tally, so that the count does not rest on what pmubench says.
    log, cache = bench.folder / f"builds-{number}", bench.folder / "cache"
    repository.write("suite.toml", f"""[[benchmark]]
name = "{program.name}"
build = 'echo "${{PMUBENCH_LAYOUT_FLAGS:+re}}link" >> {log}; make -s'
command = ["./program"]
""")
    budget = ["--max-time", "0.5"] if bench.quick else []
    start = time.perf_counter()
    # Beside other work, wall time settles so slowly that it would double the cost of a try.
    done = bench.capture([bench.pmubench, "bisect", repository.first, "HEAD", "--cache", cache, "--format", "json",
                          "--suite", repository.folder / "suite.toml", "--gate", "cpu-time", *budget], codes=(0, 1, 4))
    seconds = time.perf_counter() - start
    shutil.rmtree(cache)

    report = json.loads(done.stdout)
    named = [culprit["candidates"] for culprit in report["culprits"]]
    builds = log.read_text().split()
    search = Search(named == [[commits[place]]], builds.count("link"), builds.count("relink"), seconds)
    changes = ", ".join(f"{commits.index(culprit['commit']) + 1} ({culprit['ratio'] - 1:+.1%})"
                        for culprit in report["culprits"])
    print(f"  {program.name}: commit {place + 1}, named {changes or 'none'}; {search.builds} builds, "
          f"{search.relinks} relinks, {seconds:.0f} s", flush=True)
    if not search.exact or search.builds > MOST_BUILDS:
        print(done.stderr, flush=True)
    return search


def run(bench: Bench) -> None:
    """PMUBENCH_BENCH_TRIES sets the number of tries."""
    tries = 1 if bench.quick else int(os.environ.get("PMUBENCH_BENCH_TRIES", "20"))
    draw = random.Random()
    searches = [search_once(bench, number, draw) for number in range(tries)]
    missed = sum(not search.exact for search in searches)
    failed = sum(not search.exact or search.builds > MOST_BUILDS for search in searches)
    bench.show("not named exactly, % of tries", 100 * missed / tries, 5, f"{missed} of {tries}")
    bench.show(f"not named exactly within {MOST_BUILDS} builds, % of tries", 100 * failed / tries, 5,
               f"{failed} of {tries}")
    bench.show("most builds of a search", max(search.builds for search in searches), MOST_BUILDS)
    bench.show("relinks, median", statistics.median(search.relinks for search in searches))
    bench.show("seconds, median", statistics.median(search.seconds for search in searches))
