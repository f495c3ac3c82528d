-- Format 1. A released format is never edited: a change is a further file, and a step in database.c.
CREATE TABLE run (
    id INTEGER PRIMARY KEY,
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

CREATE TABLE content (hash TEXT PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE result (
    id INTEGER PRIMARY KEY,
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
    UNIQUE (run_id, position)
);

CREATE TABLE pass_change (
    result_id INTEGER NOT NULL REFERENCES result ON DELETE CASCADE,
    position INTEGER NOT NULL,
    pass TEXT NOT NULL, changes INTEGER NOT NULL, remarks TEXT,
    sgprs_saved INTEGER, vgprs_saved INTEGER, agprs_saved INTEGER, instructions_saved INTEGER, waves_gained INTEGER,
    PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

CREATE TABLE trace (
    run_id INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    step INTEGER NOT NULL,
    side TEXT NOT NULL, wave INTEGER NOT NULL, cycle INTEGER NOT NULL, duration INTEGER NOT NULL,
    line INTEGER NOT NULL, instruction TEXT NOT NULL, exec TEXT NOT NULL, results TEXT NOT NULL,
    PRIMARY KEY (run_id, step)
);

CREATE VIEW runs AS
SELECT run.id AS run_id, label, started, command, run.seed, run.trials, mirsim_version, llc_version, finished,
       count(result.id) AS functions,
       count(*) FILTER (WHERE verdict = 'match') AS matches,
       count(*) FILTER (WHERE verdict IN ('mismatch', 'illegal')) AS alarms,
       count(*) FILTER (WHERE verdict = 'unsupported') AS unsupported,
       count(*) FILTER (WHERE verdict = 'inconclusive') AS inconclusive
FROM run LEFT JOIN result ON result.run_id = run.id
GROUP BY run.id;

CREATE VIEW results AS
SELECT result.id AS result_id, run_id, label, started, file, function, mcpu, mattr, verdict, reason, blocker, pass,
       reference, result.trials, executed, executable,
       sgprs_before, sgprs_after, vgprs_before, vgprs_after, agprs_before, agprs_after,
       occupancy_before, occupancy_after, instructions_before, instructions_after, cycles_before, cycles_after,
       spills_before, spills_after, scratch_bytes_before, scratch_bytes_after, counterexample, excerpt
FROM result JOIN run ON run.id = run_id;

CREATE VIEW programs AS
SELECT id AS result_id,
       (SELECT text FROM content WHERE hash = ir_before) || (SELECT text FROM content WHERE hash = program_before) AS before,
       (SELECT text FROM content WHERE hash = ir_after) || (SELECT text FROM content WHERE hash = program_after) AS after
FROM result;

CREATE VIEW pass_changes AS
SELECT result_id, run_id, file, function, mcpu, verdict, pass_change.pass, changes, remarks,
       instructions_saved, sgprs_saved, vgprs_saved, agprs_saved, waves_gained
FROM pass_change JOIN result ON result.id = result_id;

CREATE VIEW history AS
SELECT file, function, mcpu, run_id, label, started, result_id, verdict,
       sgprs_after AS sgprs, vgprs_after AS vgprs, agprs_after AS agprs, occupancy_after AS occupancy,
       instructions_after AS instructions, cycles_after AS cycles,
       lag(run_id) OVER earlier AS previous_run_id, lag(verdict) OVER earlier AS previous_verdict,
       lag(sgprs_after) OVER earlier AS previous_sgprs, lag(vgprs_after) OVER earlier AS previous_vgprs,
       lag(agprs_after) OVER earlier AS previous_agprs, lag(occupancy_after) OVER earlier AS previous_occupancy,
       lag(cycles_after) OVER earlier AS previous_cycles
FROM results
WINDOW earlier AS (PARTITION BY file, function, mcpu ORDER BY started, result_id);

CREATE VIEW regressions AS
SELECT * FROM (
    SELECT CASE
               WHEN verdict IN ('mismatch', 'illegal') AND previous_verdict NOT IN ('mismatch', 'illegal') THEN 'new alarm'
               WHEN verdict IN ('unsupported', 'inconclusive') AND previous_verdict NOT IN ('unsupported', 'inconclusive') THEN 'lost verdict'
               WHEN occupancy < previous_occupancy THEN 'occupancy'
               WHEN vgprs > previous_vgprs THEN 'vgprs'
               WHEN agprs > previous_agprs THEN 'agprs'
               WHEN sgprs > previous_sgprs THEN 'sgprs'
               WHEN cycles > previous_cycles * 1.02 THEN 'cycles'
           END AS kind, *
    FROM history
) WHERE kind IS NOT NULL;

CREATE VIEW pass_gains AS
SELECT run_id, pass, count(DISTINCT result_id) AS functions, sum(changes) AS changes,
       sum(instructions_saved) AS instructions_saved, sum(sgprs_saved) AS sgprs_saved,
       sum(vgprs_saved) AS vgprs_saved, sum(agprs_saved) AS agprs_saved, sum(waves_gained) AS waves_gained
FROM pass_changes
WHERE verdict = 'match'
GROUP BY run_id, pass;

CREATE VIEW blockers AS
SELECT run_id, blocker, count(*) AS functions
FROM result
WHERE blocker IS NOT NULL
GROUP BY run_id, blocker
ORDER BY functions DESC;

CREATE VIEW traces AS
SELECT run_id, step, side, wave, cycle, duration, line, instruction, exec, results FROM trace;
