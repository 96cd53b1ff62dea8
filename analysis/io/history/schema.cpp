#include "analysis/io/history/schema.h"

#include <array>

namespace pmubench {
namespace {

// The views are public and documented in docs/history.md; the tables are not. Rows of one night lie together, so
// that adding or reading a night touches the same few pages however many nights there are.
constexpr std::string_view history_version_1 = R"(
CREATE TABLE stored_night (
    id INTEGER PRIMARY KEY,
    machine TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    cpu TEXT NOT NULL,
    kernel TEXT NOT NULL,
    privilege TEXT NOT NULL
);
CREATE INDEX stored_night_order ON stored_night (machine, time);

CREATE TABLE stored_result (
    id INTEGER PRIMARY KEY,
    night INTEGER NOT NULL REFERENCES stored_night,
    digest INTEGER NOT NULL,
    host TEXT NOT NULL,
    benchmarks INTEGER NOT NULL,
    failed INTEGER NOT NULL
);
CREATE INDEX stored_result_night ON stored_result (night);
CREATE INDEX stored_result_digest ON stored_result (digest);

CREATE TABLE stored_document (
    result INTEGER PRIMARY KEY REFERENCES stored_result,
    json TEXT NOT NULL
);

CREATE TABLE stored_track (
    id INTEGER PRIMARY KEY,
    machine TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    labels TEXT NOT NULL,
    metric TEXT NOT NULL,
    unit TEXT NOT NULL,
    better TEXT NOT NULL,
    gated INTEGER NOT NULL,
    exact INTEGER NOT NULL,
    share INTEGER NOT NULL,
    formula TEXT NOT NULL,
    method TEXT NOT NULL,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL
);
CREATE INDEX stored_track_machine ON stored_track (machine);

CREATE TABLE stored_value (
    night INTEGER NOT NULL REFERENCES stored_night,
    track INTEGER NOT NULL REFERENCES stored_track,
    value REAL,
    stddev REAL,
    multiplex REAL,
    n INTEGER,
    missing TEXT,
    PRIMARY KEY (night, track)
) WITHOUT ROWID;

CREATE TABLE stored_episode (
    night INTEGER NOT NULL REFERENCES stored_night,
    track INTEGER NOT NULL REFERENCES stored_track,
    lowest REAL NOT NULL,
    highest REAL NOT NULL,
    centre REAL NOT NULL,
    noise REAL NOT NULL,
    linear INTEGER NOT NULL,
    since INTEGER NOT NULL REFERENCES stored_night,
    PRIMARY KEY (night, track, lowest)
) WITHOUT ROWID;

CREATE TABLE stored_pin (
    machine TEXT PRIMARY KEY,
    night INTEGER NOT NULL REFERENCES stored_night
) WITHOUT ROWID;

CREATE VIEW results AS
SELECT r.id, r.night, n.machine, nullif(n.commit_id, '') AS commit_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', n.time, 'unixepoch') AS time, n.time AS unix_time,
       nullif(n.cpu, '') AS cpu, nullif(n.kernel, '') AS kernel, nullif(n.privilege, '') AS privilege,
       nullif(r.host, '') AS host, r.benchmarks, r.failed,
       EXISTS (SELECT 1 FROM stored_pin p WHERE p.night = n.id) AS pinned
FROM stored_result r JOIN stored_night n ON n.id = r.night;

CREATE VIEW measurements AS
SELECT v.night, n.machine, nullif(n.commit_id, '') AS commit_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', n.time, 'unixepoch') AS time, n.time AS unix_time,
       t.benchmark, t.labels, t.metric, t.unit, t.better, nullif(t.formula, '') AS formula,
       nullif(t.method, '') AS method,
       CASE WHEN t.unit <> 'state' THEN v.value END AS value, v.stddev, v.n, v.multiplex, v.missing,
       CASE WHEN t.unit = 'state' THEN
           CASE v.value WHEN 0 THEN 'pass' WHEN 1 THEN 'fail' WHEN 2 THEN 'xfail' END
       END AS state
FROM stored_track t
JOIN stored_night n ON n.machine = t.machine
JOIN stored_value v ON v.night = n.id AND v.track = t.id;

CREATE VIEW documents AS SELECT result AS id, json FROM stored_document;
)";

// `level` is what is judged, and is NULL where the evidence is in doubt. Both new figures and the episodes are then
// worked out from the documents.
constexpr std::string_view history_version_2 = R"(
ALTER TABLE stored_track ADD COLUMN caveat TEXT NOT NULL DEFAULT '';
ALTER TABLE stored_value ADD COLUMN level REAL;
ALTER TABLE stored_value ADD COLUMN level_stddev REAL;
DELETE FROM stored_episode;

-- A removed result keeps its document, and has no values. `stored_pin` and `removed` follow from the upkeep.
ALTER TABLE stored_result ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stored_result ADD COLUMN nightly INTEGER NOT NULL DEFAULT 0;

CREATE TABLE stored_upkeep (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    last_result INTEGER NOT NULL,
    time INTEGER,
    undone INTEGER
);
CREATE TABLE stored_upkeep_result (
    upkeep INTEGER NOT NULL REFERENCES stored_upkeep,
    result INTEGER NOT NULL REFERENCES stored_result,
    PRIMARY KEY (upkeep, result)
) WITHOUT ROWID;
CREATE TABLE stored_upkeep_series (
    upkeep INTEGER NOT NULL REFERENCES stored_upkeep,
    benchmark TEXT NOT NULL,
    labels TEXT NOT NULL,
    PRIMARY KEY (upkeep, benchmark, labels)
) WITHOUT ROWID;

INSERT INTO stored_upkeep_result
SELECT row_number() OVER (ORDER BY p.machine), (SELECT max(id) FROM stored_result WHERE night = p.night)
FROM stored_pin p;
INSERT INTO stored_upkeep
SELECT upkeep, 'pin', '', '', (SELECT max(id) FROM stored_result), NULL, NULL FROM stored_upkeep_result;

CREATE TABLE stored_commit (
    commit_id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    author TEXT NOT NULL
) WITHOUT ROWID;

-- One series in one result of `nightly`. `benchmark` follows renames. `regressed` is NULL where it could not tell.
CREATE TABLE stored_pair (
    id INTEGER PRIMARY KEY,
    result INTEGER NOT NULL REFERENCES stored_result,
    measured_as TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    labels TEXT NOT NULL,
    reference TEXT NOT NULL,
    becomes_reference INTEGER NOT NULL,
    regressed INTEGER,
    is_new INTEGER NOT NULL
);
CREATE INDEX stored_pair_result ON stored_pair (result, benchmark, labels);

CREATE TABLE stored_ratio (
    pair INTEGER NOT NULL REFERENCES stored_pair,
    place INTEGER NOT NULL,
    metric TEXT NOT NULL,
    unit TEXT NOT NULL,
    baseline REAL,
    baseline_stddev REAL,
    candidate REAL,
    candidate_stddev REAL,
    ratio REAL,
    low REAL,
    high REAL,
    confidence REAL,
    threshold REAL,
    n INTEGER,
    gated INTEGER NOT NULL,
    doubted INTEGER NOT NULL,
    basis TEXT NOT NULL,
    verdict TEXT NOT NULL,
    remark TEXT NOT NULL,
    layouts INTEGER,
    PRIMARY KEY (pair, place)
) WITHOUT ROWID;

CREATE TABLE stored_search (
    id INTEGER PRIMARY KEY,
    good TEXT NOT NULL,
    bad TEXT NOT NULL,
    state TEXT NOT NULL,
    finished INTEGER NOT NULL
);

CREATE TABLE stored_finding (
    id INTEGER PRIMARY KEY,
    pair INTEGER NOT NULL REFERENCES stored_pair,
    metric TEXT NOT NULL,
    verdict TEXT NOT NULL,
    good TEXT NOT NULL,
    ratio REAL,
    low REAL,
    high REAL,
    search INTEGER REFERENCES stored_search,
    remark TEXT NOT NULL
);

-- `candidates` and `frames` hold one item on each line.
CREATE TABLE stored_culprit (
    id INTEGER PRIMARY KEY,
    finding INTEGER NOT NULL REFERENCES stored_finding,
    commit_id TEXT NOT NULL REFERENCES stored_commit,
    last_good TEXT NOT NULL,
    candidates TEXT NOT NULL,
    metric TEXT NOT NULL,
    ratio REAL,
    low REAL,
    high REAL,
    remark TEXT NOT NULL
);
CREATE INDEX stored_culprit_finding ON stored_culprit (finding);

CREATE TABLE stored_profile_change (
    culprit INTEGER NOT NULL REFERENCES stored_culprit,
    place INTEGER NOT NULL,
    is_path INTEGER NOT NULL,
    frames TEXT NOT NULL,
    metric TEXT NOT NULL,
    unit TEXT NOT NULL,
    baseline REAL NOT NULL,
    candidate REAL NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (culprit, place)
) WITHOUT ROWID;

CREATE TABLE stored_site (
    id INTEGER PRIMARY KEY,
    function TEXT NOT NULL,
    module TEXT NOT NULL,
    line TEXT NOT NULL,
    UNIQUE (function, module, line)
);
CREATE TABLE stored_profile (
    id INTEGER PRIMARY KEY,
    pair INTEGER NOT NULL REFERENCES stored_pair,
    metric TEXT NOT NULL,
    executable TEXT NOT NULL,
    n INTEGER,
    sample_weight REAL NOT NULL,
    cutoff REAL NOT NULL
);
CREATE INDEX stored_profile_pair ON stored_profile (pair);
CREATE TABLE stored_cost (
    profile INTEGER NOT NULL REFERENCES stored_profile,
    site INTEGER NOT NULL REFERENCES stored_site,
    value REAL NOT NULL,
    stddev REAL,
    PRIMARY KEY (profile, site)
) WITHOUT ROWID;

DROP VIEW results;
CREATE VIEW results AS
SELECT r.id, r.night, n.machine, nullif(n.commit_id, '') AS commit_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', n.time, 'unixepoch') AS time, n.time AS unix_time,
       nullif(n.cpu, '') AS cpu, nullif(n.kernel, '') AS kernel, nullif(n.privilege, '') AS privilege,
       nullif(r.host, '') AS host, r.benchmarks, r.failed,
       EXISTS (SELECT 1 FROM stored_pin p WHERE p.night = n.id) AS pinned, r.nightly
FROM stored_result r JOIN stored_night n ON n.id = r.night WHERE NOT r.removed;

DROP VIEW documents;
CREATE VIEW documents AS
SELECT d.result AS id, d.json FROM stored_document d JOIN stored_result r ON r.id = d.result WHERE NOT r.removed;

CREATE VIEW ratios AS
SELECT r.night, r.machine, r.commit_id, r.time, r.unix_time, p.benchmark, p.labels, o.metric, p.reference,
       o.ratio, o.low, o.high, o.gated, o.verdict
FROM results r JOIN stored_pair p ON p.result = r.id JOIN stored_ratio o ON o.pair = p.id;

CREATE VIEW culprits AS
SELECT r.night, r.machine, r.time, r.unix_time, p.benchmark, p.labels, c.metric, c.commit_id, k.subject, k.author,
       c.ratio, c.low, c.high
FROM stored_culprit c JOIN stored_commit k USING (commit_id) JOIN stored_finding f ON f.id = c.finding
JOIN stored_pair p ON p.id = f.pair JOIN results r ON r.id = p.result;

CREATE VIEW profiles AS
SELECT r.night, r.machine, r.commit_id, r.time, r.unix_time, p.benchmark, p.labels, f.metric, s.function,
       nullif(s.module, '') AS module, nullif(s.line, '') AS line, c.value, c.stddev
FROM results r JOIN stored_pair p ON p.result = r.id JOIN stored_profile f ON f.pair = p.id
JOIN stored_cost c ON c.profile = f.id JOIN stored_site s ON s.id = c.site;
)";
constexpr std::string_view history_version_3 = R"(
ALTER TABLE stored_track ADD COLUMN part TEXT NOT NULL DEFAULT '';
ALTER TABLE stored_track ADD COLUMN part_kind TEXT NOT NULL DEFAULT '';
)";

} // namespace

std::span<const std::string_view> history_migrations() {
    static constexpr std::array scripts{history_version_1, history_version_2, history_version_3};
    return scripts;
}

} // namespace pmubench
