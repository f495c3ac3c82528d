-- Format 2. plain_path and command_flags are functions that database.c provides.
-- Only a table that is made anew can get AUTOINCREMENT, which keeps the ids of dropped rows from being used again.
PRAGMA legacy_alter_table = ON;

CREATE TABLE new_run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE, -- names the run across merged databases
    label TEXT,
    started TEXT NOT NULL,
    command TEXT NOT NULL,
    seed INTEGER NOT NULL,
    trials INTEGER NOT NULL,
    mirsim_version TEXT NOT NULL,
    llc_version TEXT,
    finished INTEGER NOT NULL DEFAULT 0
);
INSERT INTO new_run
SELECT id, uid, label, started, command, seed, trials, mirsim_version, llc_version, finished FROM run;

CREATE TABLE new_result (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    position INTEGER NOT NULL,
    file TEXT NOT NULL, function TEXT NOT NULL, mcpu TEXT NOT NULL, mattr TEXT,
    verdict TEXT NOT NULL, reason TEXT, blocker TEXT, pass TEXT, reference TEXT, excerpt TEXT, counterexample TEXT,
    seed INTEGER NOT NULL, trials INTEGER NOT NULL, executed INTEGER NOT NULL, executable INTEGER NOT NULL,
    is_own INTEGER NOT NULL,
    sgprs_before INTEGER, vgprs_before INTEGER, agprs_before INTEGER, occupancy_before INTEGER,
    instructions_before INTEGER, cycles_before INTEGER, spills_before INTEGER, scratch_bytes_before INTEGER,
    curve_before TEXT, ir_before TEXT, program_before TEXT,
    sgprs_after INTEGER, vgprs_after INTEGER, agprs_after INTEGER, occupancy_after INTEGER,
    instructions_after INTEGER, cycles_after INTEGER, spills_after INTEGER, scratch_bytes_after INTEGER,
    curve_after TEXT, ir_after TEXT, program_after TEXT,
    path TEXT NOT NULL, -- the file, however it was spelled
    flags TEXT,
    trial TEXT, -- JSON: the counterexample's input values
    excused INTEGER, voided INTEGER,
    untested TEXT, -- JSON: lists of lines
    cause TEXT, known INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run_id, position)
);
WITH run_flags AS MATERIALIZED (SELECT id AS flags_id, command_flags(command) AS flags FROM run)
INSERT INTO new_result
SELECT id, run_id, position, file, function, mcpu, mattr, verdict, reason, blocker, pass, reference, excerpt,
       counterexample, seed, trials, executed, executable, is_own,
       sgprs_before, vgprs_before, agprs_before, occupancy_before, instructions_before, cycles_before, spills_before,
       scratch_bytes_before, curve_before, ir_before, program_before,
       sgprs_after, vgprs_after, agprs_after, occupancy_after, instructions_after, cycles_after, spills_after,
       scratch_bytes_after, curve_after, ir_after, program_after,
       plain_path(file), run_flags.flags, NULL, NULL, NULL, NULL, NULL, 0
FROM result LEFT JOIN run_flags ON flags_id = run_id;

DROP TABLE result;
DROP TABLE run;
ALTER TABLE new_run RENAME TO run;
ALTER TABLE new_result RENAME TO result;
PRAGMA legacy_alter_table = OFF;

CREATE TABLE trial_count (
    result_id INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,
    position INTEGER NOT NULL,
    reason TEXT NOT NULL, is_voided INTEGER NOT NULL, trials INTEGER NOT NULL,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE file_error (
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    position INTEGER NOT NULL,
    file TEXT NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE skip (
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    position INTEGER NOT NULL,
    file TEXT NOT NULL, line INTEGER, reason TEXT NOT NULL, detail TEXT,
    PRIMARY KEY (run_id, position)
);

DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT run.id AS run_id, label, started, command, run.seed, run.trials, mirsim_version, llc_version, finished,
       count(result.id) AS functions,
       count(*) FILTER (WHERE verdict = 'match') AS matches,
       count(*) FILTER (WHERE verdict IN ('mismatch', 'illegal', 'crash')) AS alarms,
       count(*) FILTER (WHERE verdict = 'unsupported') AS unsupported,
       count(*) FILTER (WHERE verdict = 'inconclusive') AS inconclusive,
       (SELECT count(*) FROM file_error WHERE file_error.run_id = run.id) AS errors,
       (SELECT count(*) FROM skip WHERE skip.run_id = run.id) AS skips
FROM run LEFT JOIN result ON result.run_id = run.id
GROUP BY run.id;

DROP VIEW IF EXISTS results;
CREATE VIEW results AS
SELECT result.id AS result_id, run_id, label, started, file, function, mcpu, mattr, verdict, reason, blocker, pass,
       reference, result.trials, executed, executable,
       sgprs_before, sgprs_after, vgprs_before, vgprs_after, agprs_before, agprs_after,
       occupancy_before, occupancy_after, instructions_before, instructions_after, cycles_before, cycles_after,
       spills_before, spills_after, scratch_bytes_before, scratch_bytes_after, counterexample, excerpt,
       path, flags, excused, voided, trial, untested, cause, known
FROM result JOIN run ON run.id = run_id;

DROP VIEW IF EXISTS history;
CREATE VIEW history AS
SELECT file, function, mcpu, run_id, label, started, result_id, verdict,
       sgprs_after AS sgprs, vgprs_after AS vgprs, agprs_after AS agprs, occupancy_after AS occupancy,
       instructions_after AS instructions, cycles_after AS cycles,
       lag(run_id) OVER earlier AS previous_run_id, lag(verdict) OVER earlier AS previous_verdict,
       lag(sgprs_after) OVER earlier AS previous_sgprs, lag(vgprs_after) OVER earlier AS previous_vgprs,
       lag(agprs_after) OVER earlier AS previous_agprs, lag(occupancy_after) OVER earlier AS previous_occupancy,
       lag(cycles_after) OVER earlier AS previous_cycles,
       path, mattr, flags
FROM results
WINDOW earlier AS (PARTITION BY path, function, mcpu, mattr, flags ORDER BY started, result_id);

DROP VIEW IF EXISTS regressions;
CREATE VIEW regressions AS
SELECT * FROM (
    SELECT CASE
               WHEN verdict IN ('mismatch', 'illegal') AND previous_verdict NOT IN ('mismatch', 'illegal') THEN 'new alarm'
               WHEN verdict = 'crash' AND previous_verdict != 'crash' THEN 'new alarm'
               WHEN verdict IN ('unsupported', 'inconclusive') AND previous_verdict NOT IN ('unsupported', 'inconclusive') THEN 'lost verdict'
               WHEN occupancy < previous_occupancy THEN 'occupancy'
               WHEN vgprs > previous_vgprs THEN 'vgprs'
               WHEN agprs > previous_agprs THEN 'agprs'
               WHEN sgprs > previous_sgprs THEN 'sgprs'
               WHEN cycles > previous_cycles * 1.02 THEN 'cycles'
           END AS kind, *
    FROM history
) WHERE kind IS NOT NULL;

CREATE VIEW set_aside AS
SELECT result_id, run_id, file, function, mcpu, verdict, iif(is_voided, 'voided', 'excused') AS kind,
       trial_count.reason, trial_count.trials
FROM trial_count JOIN result ON result.id = result_id;

CREATE VIEW untested AS
SELECT result.id AS result_id, run_id, file, function, mcpu, verdict,
       iif(list.key = 'never_ran_before', 'before', 'after') AS side,
       iif(list.key = 'unobserved', 'unobserved', 'never ran') AS kind, item.value AS line
FROM result, json_each(result.untested) AS list, json_each(list.value) AS item;

CREATE VIEW errors AS
SELECT run_id, label, started, file, message FROM file_error JOIN run ON run.id = run_id;

CREATE VIEW skips AS
SELECT run_id, label, started, file, line, reason, detail FROM skip JOIN run ON run.id = run_id;
