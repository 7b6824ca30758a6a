-- Version 1. docs/database.md describes every table and view. A released version never changes: add the next.

CREATE TABLE devices (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    vendor TEXT NOT NULL,
    platform TEXT NOT NULL,
    driver TEXT NOT NULL,
    environment TEXT NOT NULL,
    compute_units INTEGER NOT NULL,
    properties TEXT, -- JSON: limits and memory sizes
    UNIQUE (name, vendor, platform, driver, environment, compute_units)
) STRICT;

-- What was measured, where and how. Times are comparable only within one subject.
CREATE TABLE subjects (
    id INTEGER PRIMARY KEY,
    problem_key TEXT NOT NULL,
    input_key TEXT NOT NULL,
    method_key TEXT NOT NULL,
    device_id INTEGER NOT NULL REFERENCES devices,
    imported INTEGER NOT NULL CHECK (imported = 0 OR imported = 1),
    features TEXT, -- JSON: an object of the input's numbers
    UNIQUE (problem_key, input_key, method_key, device_id, imported)
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE, -- the same in every database that holds the run
    subject_id INTEGER NOT NULL REFERENCES subjects,
    problem TEXT NOT NULL,
    kernel TEXT NOT NULL,
    input TEXT NOT NULL,
    path TEXT, -- of the problem's file
    source TEXT, -- the file that the run was imported from
    command TEXT NOT NULL,
    version TEXT NOT NULL, -- of swarmtune
    strategy TEXT,
    seed TEXT,
    search_key TEXT,
    parameters TEXT, -- JSON: an object of value lists, in the file's order; an import cuts them at 256
    default_config TEXT,
    default_config_hash INTEGER,
    objectives TEXT, -- JSON: an array of names
    limits TEXT, -- JSON: an array of texts
    started_at TEXT NOT NULL, -- ISO 8601, UTC
    ended_at TEXT,
    ending TEXT, -- NULL while it runs, and after it was killed
    best_config TEXT,
    step_count INTEGER NOT NULL DEFAULT 0,
    reused_count INTEGER NOT NULL DEFAULT 0,
    recipe TEXT -- JSON: the steps from an input and a configuration to build options and launch sizes
) STRICT;
CREATE INDEX runs_by_subject ON runs (subject_id);

-- Rows are never changed; a higher id is a later trial.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    subject_id INTEGER NOT NULL REFERENCES subjects,
    config_hash INTEGER NOT NULL, -- XXH3 of config, which keeps the index small
    uid INTEGER NOT NULL, -- tells a configuration's trials apart in every database that holds them
    stage TEXT NOT NULL,
    status TEXT NOT NULL,
    time_ms REAL CHECK (time_ms IS NULL OR status = 'ok'),
    config TEXT NOT NULL, -- JSON: a compact object, sorted by name
    phase TEXT,
    reason TEXT,
    low_ms REAL,
    high_ms REAL,
    error REAL,
    energy_j REAL,
    build_time_ms REAL,
    local_memory_bytes REAL,
    deadline_s REAL,
    checksum REAL,
    measured_at REAL, -- seconds since 1970
    samples_ms TEXT, -- JSON: an array
    extra TEXT, -- JSON: an object of further measurements
    log TEXT
) STRICT;
CREATE INDEX trials_by_config ON trials (subject_id, config_hash);
CREATE INDEX trials_by_rank ON trials (subject_id, stage <> 'winner', time_ms) WHERE time_ms > 0;
CREATE INDEX trials_by_failure ON trials (subject_id, status, phase, reason) WHERE status <> 'ok';

-- The trials that a run made or reused.
CREATE TABLE steps (
    run_id INTEGER NOT NULL REFERENCES runs,
    trial_id INTEGER NOT NULL REFERENCES trials,
    position INTEGER NOT NULL, -- counted from 0
    reused INTEGER NOT NULL,
    elapsed_s REAL,
    PRIMARY KEY (run_id, trial_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE front_points (
    run_id INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    config TEXT NOT NULL,
    objectives TEXT NOT NULL, -- JSON: a number for each of the run's objectives
    PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- Derived from the results: predictors, with all that an application needs to use them.
CREATE TABLE models (
    problem_key TEXT NOT NULL,
    device TEXT NOT NULL, -- its name
    options TEXT NOT NULL, -- of verifying and timing
    problem TEXT NOT NULL,
    kernel TEXT NOT NULL,
    last_run INTEGER NOT NULL,
    stamp TEXT NOT NULL, -- tells whether the results have changed since
    recipe TEXT NOT NULL,
    configs TEXT, -- JSON: rows of a configuration and its values
    inputs TEXT, -- JSON: rows of a label, a driver, the winner's row and the features
    predictor BLOB, -- NULL when there was nothing to learn from
    PRIMARY KEY (problem_key, device, options)
) STRICT;

CREATE VIEW run_list AS
SELECT r.id AS run, r.problem, r.kernel, d.name AS device, r.input, d.platform, d.driver, s.imported,
       r.command, r.strategy, r.seed, r.started_at, r.ended_at, r.ending,
       r.step_count - r.reused_count AS trials, r.reused_count AS reused, r.best_config, r.default_config,
       r.parameters, r.objectives, r.limits, r.path, r.source, r.subject_id, s.problem_key, s.input_key
FROM runs r JOIN subjects s ON s.id = r.subject_id JOIN devices d ON d.id = s.device_id;

CREATE VIEW measurements AS
SELECT r.run, p.position, r.problem, r.device, r.input, r.driver, r.imported, t.config, t.stage, t.status,
       t.time_ms, t.low_ms, t.high_ms, t.error, t.energy_j, t.build_time_ms, t.local_memory_bytes, t.phase,
       t.reason, p.reused, p.elapsed_s, datetime(t.measured_at, 'unixepoch') AS measured_at, t.id AS trial
FROM run_list r JOIN steps p ON p.run_id = r.run JOIN trials t ON t.id = p.trial_id;

CREATE VIEW settings AS
SELECT t.id AS trial, j.key AS name, j.value FROM trials t, json_each(t.config) j;

-- Each configuration's latest trial. A successful `measure` counts only when it is the first.
CREATE VIEW current_trials AS
SELECT t.* FROM trials t
WHERE NOT EXISTS (
    SELECT 1 FROM trials o INDEXED BY trials_by_config
    WHERE o.subject_id = t.subject_id AND o.config_hash = t.config_hash AND o.id <> t.id
      AND o.config = t.config
      AND iif(o.id > t.id, o.stage <> 'measure' OR o.status <> 'ok',
              t.stage = 'measure' AND t.status = 'ok'));

-- Why a run's results are out of date, if they are. Beside max(), SQLite gives the other columns of that row.
CREATE VIEW run_states AS
WITH aged AS MATERIALIZED (
    SELECT run, subject_id, problem, path, problem_key, device, platform, driver, input, input_key, imported,
           printf('%s%012d', iif(imported, started_at, ''), run) AS age,
           -- Runs from here go before imported ones, and searches before `measure` and empty runs.
           (NOT imported) || (command <> 'measure' AND trials + reused > 0) AS standing
    FROM run_list),
kernels AS (SELECT imported, problem, path, problem_key, max(age) FROM aged GROUP BY imported, problem, path),
drivers AS (SELECT device, platform, driver, max(age) FROM aged WHERE NOT imported GROUP BY device, platform),
dated AS MATERIALIZED (
    SELECT a.*, a.problem_key <> k.problem_key AS old_kernel,
           iif(a.imported, NULL, nullif(a.driver, d.driver)) AS older_driver
    FROM aged a JOIN kernels k ON (k.imported, k.problem, k.path) IS (a.imported, a.problem, a.path)
    LEFT JOIN drivers d USING (device, platform)),
by_label AS (SELECT subject_id, max(standing || age) FROM dated
             GROUP BY input, problem_key, device, platform, older_driver),
by_data AS (SELECT subject_id, max(standing || age) FROM dated
            GROUP BY input_key, problem_key, device, platform, older_driver)
SELECT run, subject_id, old_kernel, older_driver NOT NULL AS old_driver,
       subject_id NOT IN (SELECT subject_id FROM by_label) AS superseded,
       subject_id NOT IN (SELECT subject_id FROM by_data) AS superseded_on_same_data
FROM dated;

CREATE VIEW results AS
SELECT *, iif(time_ms > 0, default_time_ms / time_ms, NULL) AS speedup FROM (
    SELECT r.problem, r.device, r.input, t.config, t.time_ms, t.low_ms, t.high_ms, t.status, t.stage,
           CASE WHEN r.imported THEN 'imported' WHEN t.stage = 'search' THEN 'searched' ELSE 're-measured' END
               AS evidence,
           r.driver, t.subject_id, t.id AS trial,
           (SELECT d.time_ms FROM current_trials d
            WHERE d.subject_id = t.subject_id AND d.time_ms > 0 AND (d.config_hash, d.config) = (
                SELECT default_config_hash, default_config FROM runs
                WHERE subject_id = t.subject_id AND default_config NOT NULL ORDER BY id DESC LIMIT 1)
           ) AS default_time_ms
    FROM current_trials t
    JOIN run_list r ON r.run = (SELECT max(id) FROM runs WHERE subject_id = t.subject_id));

-- A winner goes before any other time, which one lucky launch may have given.
CREATE VIEW best AS
SELECT b.*
FROM (SELECT DISTINCT subject_id FROM run_states WHERE NOT (old_kernel OR old_driver OR superseded)) s
CROSS JOIN results b ON b.trial = (
    SELECT id FROM current_trials WHERE subject_id = s.subject_id AND time_ms > 0
    ORDER BY stage <> 'winner', time_ms LIMIT 1);

CREATE VIEW model_runs AS
SELECT s.problem_key, d.name AS device, substr(s.method_key, instr(s.method_key || ' ', ' ')) AS options,
       r.id AS run, r.problem, r.kernel, r.input, r.command, r.started_at, r.step_count, r.default_config,
       r.recipe, r.subject_id, s.input_key, s.imported, s.features, d.driver, d.properties
FROM subjects s JOIN devices d ON d.id = s.device_id JOIN runs r ON r.subject_id = s.id
WHERE r.recipe NOT NULL;

-- The subjects that models learn from: for each input, the latest search from here and the latest imported one.
CREATE VIEW model_inputs AS
SELECT problem_key, device, options, input, driver, features, default_config, subject_id,
       max((command <> 'measure') || (NOT imported) || started_at) AS standing
FROM model_runs WHERE step_count > 0 GROUP BY problem_key, device, options, input_key, imported;
