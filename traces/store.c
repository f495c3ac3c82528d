#include "traces/store.h"

#include "traces/identity.h"

#include <string.h>

int64_t store_begin_run(Database *db, const RunDescription *run)
{
    return database_run(
        db,
        "INSERT INTO run (uid, label, started, command, seed, trials, mirsim_version, llc_version)"
        " VALUES (lower(hex(randomblob(16))), ?, strftime('%Y-%m-%dT%H:%M:%fZ'), ?, ?, ?, ?, ?) RETURNING id",
        VALUES(text_value(run->label), text_value(run->command), number_value((int64_t)run->seed),
               number_value(run->trials), text_value(run->mirsim_version), text_value(run->llc_version)));
}

void store_finish_run(Database *db, int64_t run)
{
    database_run(db, "UPDATE run SET finished = 1 WHERE id = ?", VALUES(number_value(run)));
}

void store_error(Database *db, int64_t run, int64_t position, const char *file, const char *message)
{
    database_run(db, "INSERT INTO file_error VALUES (?, ?, ?, ?)",
                 VALUES(number_value(run), number_value(position), text_value(file), text_value(message)));
}

void store_skip(Database *db, int64_t run, int64_t position, const SkippedLine *skipped)
{
    database_run(db, "INSERT INTO skip VALUES (?, ?, ?, nullif(?, 0), ?, ?)",
                 VALUES(number_value(run), number_value(position), text_value(skipped->file),
                        number_value(skipped->line), text_value(skipped->reason), text_value(skipped->detail)));
}

void store_drop_unused_content(Database *db)
{
    database_script(db, "DELETE FROM content WHERE hash IN (SELECT hash FROM content"
                        " EXCEPT SELECT ir_before FROM result EXCEPT SELECT program_before FROM result"
                        " EXCEPT SELECT ir_after FROM result EXCEPT SELECT program_after FROM result)");
}

static Value store_content(Database *db, const Content *content)
{
    if (content->text)
        database_run(db, "INSERT INTO content SELECT ?1, ?2 WHERE NOT EXISTS (SELECT * FROM content WHERE hash = ?1)",
                     VALUES(text_value(content->hash), {content->text, (int64_t)content->length}));
    return text_value(content->text ? content->hash : NULL);
}

static Value *add_version(Database *db, Value *next, const Version *version)
{
    const Metrics *metrics = &version->metrics;

    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        *next++ = metrics->is_known && metrics->values[metric] != UNMEASURED ? number_value(metrics->values[metric])
                                                                             : text_value(NULL);
    *next++ = text_value(metrics->curve);
    *next++ = store_content(db, &version->ir);
    *next++ = store_content(db, &version->program);
    return next;
}

static Value saved(const PassChange *change, Metric metric)
{
    return number_value(change->before.values[metric] - change->after.values[metric]);
}

/* To free; NULL where it is not known. */
static char *untested_text(const Untested *untested)
{
    if (!untested->is_known)
        return NULL;
    json_t *value = untested_json(untested);
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    return text;
}

int64_t store_result(Database *db, int64_t run, int64_t position, const Result *result)
{
    enum {
        OWN_COLUMNS = 18,
        VERSION_COLUMNS = METRIC_COUNT + 3, /* with the curve, the IR and the program */
        LATER_COLUMNS = 8,                  /* since format 2 */
        COLUMNS = OWN_COLUMNS + 2 * VERSION_COLUMNS + LATER_COLUMNS,
    };
    Value values[COLUMNS] = {number_value(run),
                             number_value(position),
                             text_value(result->file),
                             text_value(result->function),
                             text_value(result->mcpu),
                             text_value(result->mattr),
                             text_value(result->verdict),
                             text_value(result->reason),
                             text_value(result->blocker),
                             text_value(result->pass),
                             text_value(result->reference),
                             text_value(result->excerpt),
                             text_value(result->counterexample),
                             number_value((int64_t)result->seed),
                             number_value(result->trials),
                             number_value(result->executed),
                             number_value(result->executable),
                             number_value(result->is_own)};

    if (!database_begin(db))
        return 0;
    char *path = plain_path(result->file);
    char *untested = untested_text(&result->untested);
    const Value later[LATER_COLUMNS] = {text_value(path),
                                        text_value(result->flags),
                                        text_value(result->trial),
                                        number_value(result_set_aside(result, false)),
                                        number_value(result_set_aside(result, true)),
                                        text_value(untested),
                                        text_value(result->cause),
                                        number_value(result->is_known)};
    Value *next = add_version(db, values + OWN_COLUMNS, &result->before);
    next = add_version(db, next, &result->after);
    memcpy(next, later, sizeof later);
    const int64_t id = database_run(db,
                                    "INSERT INTO result VALUES (NULL, ?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?, "
                                    "?,?,?,?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?) RETURNING id",
                                    values, COLUMNS);
    free(path);
    free(untested);
    for (uint32_t i = 0; i < result->set_aside_count; i++) {
        const TrialCount *count = &result->set_aside[i];
        database_run(db, "INSERT INTO trial_count VALUES (?, ?, ?, ?, ?)",
                     VALUES(number_value(id), number_value(i), text_value(count->reason),
                            number_value(count->is_voided), number_value(count->trials)));
    }
    for (uint32_t i = 0; i < result->change_count; i++) {
        const PassChange *change = &result->changes[i];
        database_run(db, "INSERT INTO pass_change VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, -?)",
                     VALUES(number_value(id), number_value(i), text_value(change->pass), number_value(change->changes),
                            text_value(change->remarks), saved(change, METRIC_SGPRS), saved(change, METRIC_VGPRS),
                            saved(change, METRIC_AGPRS), saved(change, METRIC_INSTRUCTIONS),
                            saved(change, METRIC_OCCUPANCY)));
    }
    return database_commit(db) ? id : 0;
}

static void load_counts(Database *db, StoredResult *stored)
{
    sqlite3_stmt *row =
        database_prepare(db, "SELECT reason, is_voided, trials FROM trial_count WHERE result_id = ? ORDER BY position",
                         VALUES(number_value(stored->id)));

    while (database_next(db, row)) {
        const uint32_t count = stored->result.set_aside_count++;
        TrialCount *grown = reallocarray(stored->counts, count + 1, sizeof *grown);
        if (!grown)
            abort();
        grown[count] = (TrialCount){strdup(column_text(row, 0)), sqlite3_column_int(row, 1),
                                    (uint32_t)sqlite3_column_int64(row, 2)};
        stored->result.set_aside = stored->counts = grown;
    }
}

bool store_load(Database *db, int64_t id, const char *function, const char *label, StoredResult *stored)
{
    sqlite3_stmt *row =
        database_prepare(db,
                         "SELECT result.id, file, function, mcpu, mattr, verdict, reason, pass, excerpt, "
                         "counterexample, before, after, result.seed, result.trials, is_own, run.trials,"
                         " trial, flags, reference, executed, executable, cause"
                         " FROM result JOIN run ON run.id = run_id JOIN programs ON result_id = result.id WHERE "
                         "result.id = iif(?1, ?1, ("
                         "  SELECT result_id FROM results WHERE verdict = 'mismatch' AND function = coalesce(?2, "
                         "function) AND (?3 IS NULL OR label = ?3)"
                         "  ORDER BY started DESC, result_id DESC))",
                         VALUES(number_value(id), text_value(function), text_value(label)));

    if (!database_next(db, row))
        return id ? database_fail(db, "no result has the id %lld", (long long)id)
                  : database_fail(db, "no such mismatch is stored");
    *stored = (StoredResult){sqlite3_column_int64(row, 0),
                             {.file = column_text(row, 1),
                              .function = column_text(row, 2),
                              .mcpu = column_text(row, 3),
                              .mattr = column_text(row, 4),
                              .verdict = column_text(row, 5),
                              .reason = column_text(row, 6),
                              .pass = column_text(row, 7),
                              .excerpt = column_text(row, 8),
                              .counterexample = column_text(row, 9),
                              .before.program.text = column_text(row, 10),
                              .after.program.text = column_text(row, 11),
                              .seed = (uint64_t)sqlite3_column_int64(row, 12),
                              .trials = (uint32_t)sqlite3_column_int64(row, 13),
                              .is_own = sqlite3_column_int(row, 14),
                              .trial = column_text(row, 16),
                              .flags = column_text(row, 17),
                              .reference = column_text(row, 18),
                              .executed = (uint32_t)sqlite3_column_int64(row, 19),
                              .executable = (uint32_t)sqlite3_column_int64(row, 20),
                              .cause = column_text(row, 21)},
                             (uint32_t)sqlite3_column_int64(row, 15),
                             row};
    load_counts(db, stored);
    return true;
}

void stored_result_free(StoredResult *stored)
{
    for (uint32_t i = 0; i < stored->result.set_aside_count; i++)
        free((char *)stored->counts[i].reason);
    free(stored->counts);
    sqlite3_finalize(stored->row);
}

bool store_knows_run(Database *db, const char *selector)
{
    return database_run(db, "SELECT count(*) FROM run WHERE label = ?1 OR id = ?1", VALUES(text_value(selector))) ||
           database_fail(db, "no run has the label or id '%s'", selector);
}
