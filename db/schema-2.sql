-- Version 2: every run belongs to a problem, and a problem's results are the trials of its own runs.

-- It outlasts edits of its file and source. db/identity.h says how a file finds its row.
CREATE TABLE problems (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    path TEXT, -- of its file; NULL for a workload, and for results from another tuner
    language TEXT NOT NULL,
    backend TEXT NOT NULL
) STRICT;
CREATE INDEX problems_by_name ON problems (name);

ALTER TABLE runs ADD COLUMN problem_id INTEGER REFERENCES problems;
ALTER TABLE runs ADD COLUMN coverage TEXT; -- JSON: the sizes that its leaders are right on, by configuration
DROP INDEX runs_by_subject;
CREATE INDEX runs_by_subject ON runs (subject_id, problem_id);

-- A problem for each name and file. Files that agree in name, kernel, value lists and an input were moved.
CREATE TABLE homes AS
SELECT r.id AS run, r.problem, s.problem_key, s.input_key, r.parameters, s.imported,
       iif(r.command = 'import' OR r.recipe NOT LIKE '%["kernel",%', NULL, r.path) AS path
FROM runs r JOIN subjects s ON s.id = r.subject_id;
UPDATE runs SET problem_id = joined.id FROM (
    SELECT run, min(first_alike) OVER (PARTITION BY problem, path) AS id FROM (
        SELECT *, min(first_of_file) OVER (PARTITION BY problem, problem_key, input_key, parameters) AS first_alike
        FROM (SELECT *, min(run) OVER (PARTITION BY problem, path) AS first_of_file FROM homes))) joined
WHERE joined.run = runs.id;
INSERT INTO problems SELECT problem_id, problem, path, 'opencl', 'opencl' FROM (
    SELECT r.problem_id, h.problem, h.path, max(h.run + ((NOT h.imported) << 62))
    FROM runs r JOIN homes h ON h.run = r.id GROUP BY r.problem_id);
DROP TABLE homes;

DROP VIEW best;
DROP VIEW results;
DROP VIEW run_states;
DROP VIEW model_inputs;
DROP VIEW model_runs;
DROP VIEW measurements;
DROP VIEW run_list;

-- Old models answer until they are trained again, but not those that ignored limits or objectives.
ALTER TABLE models RENAME TO old_models;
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
    problem_id INTEGER NOT NULL REFERENCES problems,
    PRIMARY KEY (problem_key, device, options, problem_id)
) STRICT;
INSERT INTO models
SELECT m.problem_key, m.device, m.options, m.problem, m.kernel, m.last_run, '', m.recipe, m.configs, m.inputs,
       m.predictor, r.problem_id
FROM old_models m JOIN runs r ON r.id = m.last_run
WHERE NOT EXISTS (SELECT 1 FROM runs o JOIN subjects s ON s.id = o.subject_id
                  WHERE s.problem_key = m.problem_key AND (o.limits <> '[]' OR o.objectives NOT LIKE '["time"%'));
DROP TABLE old_models;

CREATE VIEW run_list AS
SELECT r.id AS run, r.problem, r.kernel, d.name AS device, r.input, d.platform, d.driver, s.imported,
       r.command, r.strategy, r.seed, r.started_at, r.ended_at, r.ending,
       r.step_count - r.reused_count AS trials, r.reused_count AS reused, r.best_config, r.default_config,
       r.parameters, r.objectives, r.limits, r.path, r.source, r.subject_id, s.problem_key, s.input_key,
       r.problem_id, p.language, p.backend, s.method_key,
       r.command <> 'measure' AND r.step_count > 0 AS is_search,
       ifnull(r.limits <> '[]' OR r.objectives NOT LIKE '["time"%', 0) AS has_goal
FROM runs r JOIN subjects s ON s.id = r.subject_id JOIN devices d ON d.id = s.device_id
JOIN problems p ON p.id = r.problem_id;

CREATE VIEW measurements AS
SELECT r.run, p.position, r.problem, r.device, r.input, r.driver, r.imported, t.config, t.stage, t.status,
       t.time_ms, t.low_ms, t.high_ms, t.error, t.energy_j, t.build_time_ms, t.local_memory_bytes, t.phase,
       t.reason, p.reused, p.elapsed_s, datetime(t.measured_at, 'unixepoch') AS measured_at, t.id AS trial,
       t.extra AS metrics
FROM run_list r JOIN steps p ON p.run_id = r.run JOIN trials t ON t.id = p.trial_id;

-- What problems' files hold now, and the runs of edits that were undone. A database cannot know, so the commands
-- put temporary tables in their place (db/identity.c).
CREATE VIEW present_files AS SELECT NULL AS path, NULL AS problem_key WHERE 0;
CREATE VIEW undone_runs AS SELECT NULL AS run WHERE 0;

-- For each problem and subject, the run whose value lists, objectives and limits hold: the latest search
-- with a success.
CREATE VIEW deciding_runs AS
SELECT subject_id, problem_id, iif(
    NOT EXISTS (SELECT 1 FROM runs WHERE subject_id = f.subject_id AND problem_id = f.problem_id AND id > f.id), id, (
    SELECT id FROM runs WHERE subject_id = f.subject_id AND problem_id = f.problem_id
    ORDER BY command = 'measure', NOT EXISTS (
        SELECT 1 FROM steps p JOIN trials t ON t.id = p.trial_id WHERE p.run_id = runs.id AND t.time_ms > 0),
        id IN undone_runs, id DESC LIMIT 1)) AS run
FROM runs f WHERE id = (SELECT min(id) FROM runs WHERE subject_id = f.subject_id AND problem_id = f.problem_id);

-- For each run, current_trials among those that the runs of its problem made or reused. A query that names one
-- run reads them in the order of an index.
CREATE VIEW trials_beside_runs AS
SELECT f.id AS run, f.problem_id, t.*,
       f.id = (SELECT min(id) FROM runs WHERE subject_id = f.subject_id AND problem_id = f.problem_id) AS is_first_run
FROM runs f CROSS JOIN trials t
WHERE t.subject_id = f.subject_id
  AND EXISTS (SELECT 1 FROM runs r CROSS JOIN steps p
              WHERE r.subject_id = f.subject_id AND r.problem_id = f.problem_id
                AND p.run_id = r.id AND p.trial_id = t.id)
  AND NOT EXISTS (
    SELECT 1 FROM trials o INDEXED BY trials_by_config CROSS JOIN runs r CROSS JOIN steps p
    WHERE o.subject_id = t.subject_id AND o.config_hash = t.config_hash AND o.id <> t.id AND o.config = t.config
      AND iif(o.id > t.id, o.stage <> 'measure' OR o.status <> 'ok', t.stage = 'measure' AND t.status = 'ok')
      AND r.subject_id = f.subject_id AND r.problem_id = f.problem_id AND p.run_id = r.id AND p.trial_id = o.id);

CREATE VIEW problem_trials AS SELECT * FROM trials_beside_runs WHERE is_first_run;

-- Those that may be a run's answer: successes, and under limits or another objective only its choice.
-- Version 1 took the nanosecond that a driver without a clock reports for a time.
CREATE VIEW eligible_trials AS
SELECT t.*, iif(r.command = 'import' OR NOT r.is_search, 1, NOT EXISTS (
    SELECT 1 FROM json_each(t.config) v JOIN json_each(r.parameters) l ON l.key = v.key
    WHERE v.value NOT IN (SELECT value FROM json_each(l.value)))) AS is_listed
FROM run_list r CROSS JOIN trials_beside_runs t
WHERE t.run = r.run AND t.time_ms > 0 AND t.time_ms <> 1e-6
  AND (NOT (r.has_goal AND r.is_search) OR t.config = r.best_config);

-- Why a run's results are out of date, if they are. What had a success goes first, then what agrees with its
-- file now, then the latest. Beside max(), SQLite gives the other columns of that row. It expands a WITH table
-- anew at each mention while it prepares a query, so they are mentioned as seldom as can be.
CREATE VIEW run_states AS
WITH aged AS MATERIALIZED (
    SELECT run, subject_id, problem_id, problem, path, problem_key, backend, device, platform, driver, input,
           input_key, imported, command,
           EXISTS (SELECT 1 FROM present_files f WHERE (f.path, f.problem_key) = (r.path, r.problem_key))
               AS has_present_kernel,
           run NOT IN undone_runs AS fit,
           EXISTS (SELECT 1 FROM trials WHERE subject_id = r.subject_id AND time_ms > 0) AS has_success,
           printf('%s%012d', iif(imported, started_at, ''), run) AS age,
           -- Runs from here go before imported ones, and searches before `measure` and empty runs.
           (NOT imported) || is_search AS standing
    FROM run_list r),
kernels AS (SELECT imported, problem, path, backend, problem_key, max(has_success || has_present_kernel || age)
            FROM aged GROUP BY imported, problem, path, backend),
drivers AS (SELECT backend, device, platform, driver, max(run) FROM run_list WHERE NOT imported
            GROUP BY backend, device, platform),
dated AS MATERIALIZED (
    SELECT a.*, a.problem_key <> k.problem_key AS old_kernel,
           iif(a.imported, NULL, nullif(a.driver, d.driver)) AS older_driver,
           a.standing || a.has_success || a.fit || a.age AS rank
    FROM aged a
    JOIN kernels k ON (k.imported, k.problem, k.path, k.backend) IS (a.imported, a.problem, a.path, a.backend)
    LEFT JOIN drivers d ON (d.backend, d.device, d.platform) = (a.backend, a.device, a.platform)),
by_label AS (SELECT problem_id << 32 | subject_id AS pair, max(rank) FROM dated
             GROUP BY problem_id, input, problem_key, device, platform, older_driver),
by_data AS (SELECT problem_id << 32 | subject_id AS pair, max(rank) FROM dated
            GROUP BY problem_id, input_key, problem_key, device, platform, older_driver),
-- Other tuners' files name neither the platform nor the problem's file.
judged AS MATERIALIZED (
    SELECT run, subject_id, problem_id, old_kernel, older_driver NOT NULL AS old_driver,
           command = 'import' AND (problem, backend, device, input) IN (
               SELECT problem, backend, device, input FROM dated
               WHERE standing = '11' AND has_success AND NOT old_kernel) IS TRUE AS is_replaced
    FROM dated)
SELECT run, subject_id, old_kernel, old_driver,
       is_replaced OR (problem_id << 32 | subject_id) NOT IN (SELECT pair FROM by_label) AS superseded,
       is_replaced OR (problem_id << 32 | subject_id) NOT IN (SELECT pair FROM by_data) AS superseded_on_same_data,
       problem_id
FROM judged;

CREATE VIEW results AS
SELECT *, iif(time_ms > 0, default_time_ms / time_ms, NULL) AS speedup FROM (
    SELECT r.problem, r.device, r.input, t.config, t.time_ms, t.low_ms, t.high_ms, t.status, t.stage,
           CASE WHEN r.imported THEN 'imported' WHEN t.stage = 'search' THEN 'searched' ELSE 're-measured' END
               AS evidence,
           r.driver, k.subject_id, t.id AS trial,
           (SELECT d.time_ms FROM trials_beside_runs d
            WHERE d.run = r.run AND d.time_ms > 0 AND (d.config_hash, d.config) = (
                SELECT default_config_hash, default_config FROM runs
                WHERE subject_id = r.subject_id AND problem_id = r.problem_id AND default_config NOT NULL
                ORDER BY id DESC LIMIT 1)
           ) AS default_time_ms,
           r.run, k.problem_id, r.backend, r.objectives, r.limits, t.extra AS metrics
    FROM deciding_runs k CROSS JOIN run_list r CROSS JOIN trials_beside_runs t WHERE r.run = k.run AND t.run = r.run);

-- A winner goes before any other time, which one lucky launch may have given.
CREATE VIEW best AS
SELECT b.*
FROM (SELECT DISTINCT problem_id, subject_id FROM run_states WHERE NOT (old_kernel OR old_driver OR superseded)) s
CROSS JOIN results b ON b.subject_id = s.subject_id AND b.problem_id = s.problem_id AND b.trial = (
    SELECT id FROM eligible_trials WHERE run = b.run AND is_listed ORDER BY stage <> 'winner', time_ms LIMIT 1);

CREATE VIEW model_runs AS
SELECT s.problem_key, d.name AS device, substr(s.method_key, instr(s.method_key || ' ', ' ')) AS options,
       r.id AS run, r.problem, r.kernel, r.input, r.command, r.started_at, r.step_count, r.default_config,
       r.recipe, r.subject_id, s.input_key, s.imported, s.features, d.driver, d.properties,
       r.problem_id, r.coverage, ifnull(r.limits <> '[]' OR r.objectives NOT LIKE '["time"%', 0) AS has_goal
FROM subjects s JOIN devices d ON d.id = s.device_id JOIN runs r ON r.subject_id = s.id
WHERE r.recipe NOT NULL AND r.id NOT IN undone_runs;

-- The subjects that models learn from: for each input, the latest search from here and the latest imported one.
-- One in which all failed gives way to any other.
CREATE VIEW model_inputs AS
SELECT problem_key, device, options, input, driver, features, default_config, subject_id,
       max((command <> 'measure') || (NOT imported) ||
           EXISTS (SELECT 1 FROM trials WHERE subject_id = r.subject_id AND time_ms > 0) || started_at) AS standing,
       problem_id
FROM model_runs r WHERE step_count > 0 GROUP BY problem_key, device, options, problem_id, input_key, imported;
