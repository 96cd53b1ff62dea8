"""history site over 500 benchmarks, 10 metrics and 1,000 nights: its time, its memory and its front page."""

import os
import random
import sqlite3
from contextlib import closing

from .harness import Bench
from .history import DAY, FIRST_NIGHT, METRICS

# One benchmark in ten becomes 10% slower for good, each on another night.
LEVEL = "CASE WHEN {number} % 10 = 0 AND {night} >= 15 + {number} * (:nights - 20) / :benchmarks THEN 1.1 ELSE 1 END"
# About normal, with a deviation of 1%.
NOISE = "(1 + (random() % 1000 + random() % 1000 + random() % 1000) / 1e5)"
NUMBER = "CAST(substr(benchmark, 2) AS INTEGER)"
RECENT = 50

# Older nights get their values straight through SQL, and no documents: `history add` would take minutes.
OLDER_NIGHTS = [
    f"""WITH RECURSIVE older(night) AS (SELECT 0 UNION ALL SELECT night + 1 FROM older WHERE night + 1 < :older)
        INSERT INTO stored_night (id, machine, commit_id, time, cpu, kernel, privilege)
        SELECT 1000000 + night, 'lab', lower(hex(randomblob(20))), {FIRST_NIGHT} + night * {DAY}, '', '', ''
        FROM older""",
    """INSERT INTO stored_result (id, night, digest, host, benchmarks, failed)
       SELECT id, id, id, '', :benchmarks, 0 FROM stored_night WHERE id >= 1000000""",
    f"""INSERT INTO stored_value (night, track, level, level_stddev, n)
        SELECT n.id, t.id, 0.1 * {LEVEL.format(number=NUMBER, night="n.id - 1000000")} * {NOISE}, 0.001 * {NOISE}, 10
        FROM stored_night n CROSS JOIN stored_track t WHERE n.id >= 1000000""",
    f"UPDATE stored_track SET first_time = {FIRST_NIGHT}",
]
# What `nightly` would have stored beside them.
PAIRS = [
    "UPDATE stored_result SET nightly = 1 WHERE id >= 1000000",
    """INSERT INTO stored_pair (result, measured_as, benchmark, labels, reference, becomes_reference, regressed,
                                is_new)
       SELECT r.id, benchmark, benchmark, labels, (SELECT commit_id FROM stored_night WHERE id = 1000000), 0, 0, 0
       FROM stored_result r CROSS JOIN (SELECT DISTINCT benchmark, labels FROM stored_track) WHERE r.nightly""",
    "CREATE TEMP TABLE metric AS SELECT DISTINCT metric, unit FROM stored_track",
    f"""INSERT INTO stored_ratio (pair, place, metric, unit, baseline, candidate, ratio, low, high, gated, doubted,
                                  basis, verdict, remark)
        SELECT p.id, m.rowid, metric, unit, 0.1, 0.1, {LEVEL.format(number=NUMBER, night="result - 1000000")} * {NOISE},
               0.951234, 1.151234, 0, 0, 'paired', 'unchanged', ''
        FROM stored_pair p CROSS JOIN metric m""",
]


def add_recent_nights(bench: Bench, benchmarks: int, nights: int) -> None:
    """Through `history add`, so that they are judged. In the last five, a fifth of the benchmarks regress."""
    noise = random.Random(1)
    with (bench.folder / "recent.csv").open("w") as table:
        table.write("benchmark,metric,value,commit,time\n")
        for night in range(nights - RECENT, nights):
            for number in range(benchmarks):
                level = 1.1 if number % 10 == 0 and night >= 15 + number * (nights - 20) // benchmarks else 1
                level *= 1.1 if number % 5 == 1 and night >= nights - 5 else 1
                table.writelines(f"b{number},{metric},{level * noise.gauss(0.1, 0.001):.7f},{night:040x},"
                                 f"{FIRST_NIGHT + night * DAY}\n" for metric in METRICS)
    bench.capture([bench.pmubench, "history", "add", "--db", "lab.db", "--machine", "lab", "recent.csv"])


def run(bench: Bench) -> None:
    benchmarks, nights = (3, 60) if bench.quick else (500, 1000)
    add_recent_nights(bench, benchmarks, nights)
    for writer, statements in (("history add", OLDER_NIGHTS), ("nightly", PAIRS)):
        with closing(sqlite3.connect(bench.folder / "lab.db")) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            for statement in statements:
                database.execute(statement, {"benchmarks": benchmarks, "nights": nights, "older": nights - RECENT})
            database.commit()
        before = os.times()
        cost = bench.cost([bench.pmubench, "history", "site", "--db", "lab.db", "site"])
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        site = bench.folder / "site"
        bench.show(f"site of a history from {writer}, seconds", cost.seconds, 30, f"{cpu:.1f} s of CPU time")
        bench.show("  peak memory, MB", cost.peak_bytes / 1e6, 300)
        bench.show("  front page, MB", (site / "index.html").stat().st_size / 1e6, 1)
        bench.show("  all files, MB", sum(path.stat().st_size for path in site.rglob("*")) / 1e6)
