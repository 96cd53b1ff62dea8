"""Whether the call path of a change is named, and none is without one. PMUBENCH_BENCH_TRIES sets the tries."""

import json
import os
import random
from typing import Any

from .harness import Bench


def paths_between(bench: Bench, old: list[str], new: list[str], apart: bool) -> list[dict[str, Any]]:
    # Only the sampled runs matter here, and their number is the default.
    options = ["-q", "-r", "2", "--warmup", "0", "--profile", "stack"]
    if apart:
        for name, command in (("old.json", old), ("new.json", new)):
            bench.capture([bench.pmubench, "run", *options, "--profile-runs", "10", "-o", name, "--", *command])
        judge = ["compare", "old.json", "new.json"]
    else:
        judge = ["ab", *options, "--profile-runs", "20", " ".join(old), " ".join(new)]
    report = json.loads(bench.capture([bench.pmubench, *judge, "--format", "json"], codes=(0, 1, 4)).stdout)
    return list(report["paths"])


def naming(bench: Bench, apart: bool) -> None:
    tries = int(os.environ.get("PMUBENCH_BENCH_TRIES", 1 if bench.quick else 20))
    how = "measured apart" if apart else "interleaved"
    # Of 100 calls of the helper, index_words makes 20; with 30, the program does 10% more.
    same, more = ([bench.workload("three_callers"), calls, "10" if bench.quick else "60"] for calls in ("20", "30"))
    missed = others = false_alarms = 0
    for attempt in range(tries):
        paths = paths_between(bench, same, more, apart)
        right = [path["verdict"] == "regressed" and "index_words" in path["frames"] for path in paths]
        alarms = paths_between(bench, same, same, apart)
        missed += not any(right[:1])
        others += not all(right)
        false_alarms += bool(alarms)
        print(f"  {how}, try {attempt + 1}: {[path['focus'] for path in paths]}; "
              f"identical: {[path['focus'] for path in alarms]}", flush=True)
    allowed = None if bench.quick else tries / 20
    bench.show(f"{how}: tries that do not name the caller first", missed, at_most=allowed,
               detail=f"of {tries}; {others} name another path too")
    bench.show(f"{how}: tries that name a path of identical programs", false_alarms, at_most=allowed,
               detail=f"of {tries}")


def page_size(bench: Bench) -> None:
    draw = random.Random(1)
    stacks: set[str] = set()
    while len(stacks) < (200 if bench.quick else 20_000):
        frames = (f"llvm::Pass{int(draw.paretovariate(0.8)) % 3000}::run{depth % 5}(llvm::Function&)"
                  for depth in range(draw.randint(8, 30)))
        stacks.add(";".join(["main", *frames]))
    lines = (f"{stack} {int(draw.paretovariate(1.2))}\n" for stack in sorted(stacks))
    (bench.folder / "many.folded").write_text("".join(lines))
    bench.capture([bench.pmubench, "report", "many.folded", "--export", "many.html"])
    bench.show(f"megabytes of a page with {len(stacks):,} stacks", (bench.folder / "many.html").stat().st_size / 1e6,
               at_most=3)


def run(bench: Bench) -> None:
    naming(bench, apart=False)
    naming(bench, apart=True)
    page_size(bench)
