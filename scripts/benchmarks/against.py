"""The gate of ab --against on real programs: false alarms, lucky links, and more work found."""

import json
import os
import random
import resource
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from .harness import Bench
from .repository import PROGRAMS, Repository


@dataclass(frozen=True)
class Case:
    title: str
    tries: int
    change: Callable[[Repository], object]
    limits: dict[str, float]  # the most percent of tries that may end so


def new_order(repository: Repository) -> None:
    repository.change_link_order(random.randrange(1, 10**9))


def more_work(share: float, reorder: bool = False) -> Callable[[Repository], None]:
    def change(repository: Repository) -> None:
        repository.add_work(share)
        if reorder:
            new_order(repository)
    return change


QUIET = {"regressed": 1.0, "inconclusive": 10.0}
CASES = (Case("same program", 30, lambda repository: repository.commit("Change nothing"), QUIET),
         Case("harmless edit", 70, Repository.change_nothing, QUIET),
         Case("+5% work", 40, more_work(0.05), {"missed": 5}),
         Case("link order", 50, new_order, {"changed": 2}),
         Case("link order, +10% work", 30, more_work(0.10, reorder=True), {"missed": 10}))


def endings(bench: Bench, repository: Repository, baseline: str) -> list[str]:
    """All that is true of one gate."""
    options = ["--max-time", "1", "--layouts", "2"] if bench.quick else []
    if "PMUBENCH_BENCH_GATE" in os.environ:  # on a busy machine, wall time is mostly the wait for a core
        options += ["--gate", os.environ["PMUBENCH_BENCH_GATE"]]
    report = json.loads(bench.capture(
        [bench.pmubench, "ab", "-q", "--against", baseline, "--suite", repository.folder / "suite.toml",
         "--cache", bench.folder / "cache", "--cache-size", "50MB", "--format", "json", *options],
        codes=(0, 1, 4)).stdout)
    gated = [row for row in report["rows"] if row["gated"]]
    facts = {"missed": report["verdict"] != "regressed",
             "changed": any(row["verdict"] in ("regressed", "improved") for row in gated),
             "relinked": any(row["layouts"] for row in gated),
             "not relinked": any(note["code"] == "not-relinked" for note in report["notes"])}
    return [report["verdict"], *(fact for fact, holds in facts.items() if holds)]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(bench: Bench) -> None:
    """PMUBENCH_BENCH_TRIES sets the tries of every case, and PMUBENCH_BENCH_CASES chooses some, by their numbers."""
    chosen = os.environ.get("PMUBENCH_BENCH_CASES", "12345")
    for number, case in enumerate(CASES, 1):
        if str(number) not in chosen:
            continue
        tries = 1 if bench.quick else int(os.environ.get("PMUBENCH_BENCH_TRIES", case.tries))
        counts: Counter[str] = Counter()
        start = cpu_seconds()
        for attempt in range(tries):
            program = PROGRAMS[attempt % len(PROGRAMS)]
            repository = Repository(bench.folder / f"{number}-{attempt:03}", program)
            new_order(repository)  # so that no result rests on one baseline's luck
            baseline = repository.git("rev-parse", "HEAD")
            case.change(repository)
            ended = endings(bench, repository, baseline)
            counts.update(ended)
            print(f"  {case.title}, {program.name}: {', '.join(ended)}", flush=True)
        for ending, limit in case.limits.items():
            bench.show(f"{case.title}: % {ending}", 100 * counts[ending] / tries, at_most=limit,
                       detail=f"{tries} tries: {dict(sorted(counts.items()))}")
        bench.show(f"{case.title}: CPU seconds a try", (cpu_seconds() - start) / tries)
