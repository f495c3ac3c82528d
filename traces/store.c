#include "traces/store.h"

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

int64_t store_result(Database *db, int64_t run, int64_t position, const Result *result)
{
    enum { OWN_COLUMNS = 18, COLUMNS = OWN_COLUMNS + 2 * (METRIC_COUNT + 3) };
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
    add_version(db, add_version(db, values + OWN_COLUMNS, &result->before), &result->after);
    const int64_t id = database_run(db,
                                    "INSERT INTO result VALUES (NULL, ?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?, "
                                    "?,?,?,?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
                                    values, COLUMNS);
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

bool store_load(Database *db, int64_t id, const char *function, const char *label, StoredResult *stored)
{
    sqlite3_stmt *row =
        database_prepare(db,
                         "SELECT result.id, file, function, mcpu, mattr, verdict, reason, pass, excerpt, "
                         "counterexample, before, after, result.seed, result.trials, is_own, run.trials"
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
                              .is_own = sqlite3_column_int(row, 14)},
                             (uint32_t)sqlite3_column_int64(row, 15),
                             row};
    return true;
}

void stored_result_free(StoredResult *stored) { sqlite3_finalize(stored->row); }

bool store_knows_run(Database *db, const char *selector)
{
    return database_run(db, "SELECT count(*) FROM run WHERE label = ?1 OR id = ?1", VALUES(text_value(selector))) ||
           database_fail(db, "no run has the label or id '%s'", selector);
}
