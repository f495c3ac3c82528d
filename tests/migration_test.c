/* What format 2 stores, and how format 1 gets there. */
#include "tests/support.h"
#include "traces/identity.h"
#include "traces/store.h"

#include <sys/stat.h>
#include <unistd.h>

/* Every row, without mirsim's help, so that the file is not migrated. */
static const char *rows_of(const char *path, const char *sql)
{
    const char *text = "";
    Database db = {.path = path};

    sqlite3_open(path, &db.handle);
    for (sqlite3_stmt *row = database_prepare(&db, sql, NO_VALUES); database_next(&db, row);) {
        for (int i = 0; i < sqlite3_column_count(row); i++)
            text = TEXT("%s%s%s", text, i ? "|" : "", column_text(row, i) ?: "NULL");
        text = TEXT("%s\n", text);
    }
    database_close(&db);
    cr_expect(database_ok(&db), "%s: %s", sql, db.error);
    return text;
}

static const char *fixture(u32 format, const char *name)
{
    RUN("cp", TEXT("tests/fixtures/format_%u.db", format), scratch(name));
    return scratch(name);
}

Test(migration, every_row_and_column_of_format_1_survives)
{
    static const char *const names[] = {"run",      "result",  "content",      "pass_change", "trace",
                                        "runs",     "results", "programs",     "history",     "regressions",
                                        "blockers", "traces",  "pass_changes", "pass_gains",  "mine"};
    const char *old = fixture(1, "old.db"), *new = scratch("new.db");

    rows_of(old, "UPDATE result SET id = 70 WHERE id = 2");
    rows_of(old, "INSERT INTO trace VALUES (2, 0, 'run', 0, 1, 1, 6, 'S_NOP 0', '1', '')");
    rows_of(old, "CREATE VIEW mine AS SELECT label, verdict FROM results");
    RUN("cp", old, new);
    cr_expect_eq(MIRSIM("sql", "--db", new, "SELECT 1").status, 0);
    for (u32 i = 0; i < COUNT(names); i++) {
        const char *columns = rows_of(old, TEXT("SELECT group_concat(name) FROM pragma_table_info('%s')", names[i]));
        const char *query = TEXT("SELECT %s FROM %s ORDER BY 1, 2", columns, names[i]);
        cr_expect_str_eq(rows_of(new, query), rows_of(old, query), "%s", names[i]);
    }
    cr_expect_str_eq(rows_of(new, "SELECT flags, trial, excused, voided, untested FROM results"),
                     "--passes=default|NULL|NULL|NULL|NULL\nNULL|NULL|NULL|NULL|NULL\n");
    cr_expect_str_eq(rows_of(new, "PRAGMA foreign_key_check"), "");
    MIRSIM("sql", "--db", new, "--write", "DELETE FROM run");
    cr_expect_str_eq(rows_of(new, "SELECT count(*) FROM pass_change"), "0\n");
}

Test(migration, old_commands_give_the_flags_that_new_runs_record)
{
    static const char *const cases[][2] = {
        {"mirsim llc 'a b.ll' -- -mcpu gfx942 --O2 -run-pass a,b -o -", "-O2 -run-pass=a,b"},
        {"mirsim llc a.ll -- -mattr=+a '-x=it'\\''s $HOME' -mattr=-b", "-x=it's $HOME -mattr=+a,-b"},
        {"mirsim llc a.ll --mattr +a", "-mattr=+a"},
        {"mirsim fuzz --llc llc-22 --mcpu gfx942", ""},
        {"mirsim fuzz --passes=dce", "--passes=dce"},
        {"mirsim check passes --vgpr-limit 0x10", "--passes=default --vgpr-limit=16"},
        {"mirsim diff a.mir b.mir", "none"},
        {"mirsim llc a.ll -- -x=$HOME -y * -z=$((1/0))", "-x=$HOME -y=* -z=$((1/0))"},
        {"mirsim llc a.ll -- '-x=a b", "-x=a b"},
        {"", "none"},
    };

    for (u32 i = 0; i < COUNT(cases); i++) {
        char *flags = command_flags(cases[i][0]);
        cr_expect_str_eq(flags ?: "none", cases[i][1]);
        free(flags);
    }
    const char *db = fixture(1, "a.db");
    RUN("env", "-C", "docs/examples", mirsim_path(), "check", "--db", db, ".//dce.mir");
    cr_expect_str_eq(rows_of(db, "SELECT previous_run_id FROM history WHERE run_id = 3"), "1\n");
}

/* The superuser may write anything, unless it gives that right up. */
#define MIRSIM_UNPRIVILEGED(...) \
    (geteuid() ? MIRSIM(__VA_ARGS__) : RUN("setpriv", "--bounding-set=-dac_override", mirsim_path(), __VA_ARGS__))

Test(migration, files_and_folders_that_may_only_be_read_are_read)
{
    for (u32 round = 0; round < 2 * FORMAT_VERSION; round++) {
        const char *folder = scratch(TEXT("%u", round)), *all = scratch(TEXT("all-%u.db", round));
        mkdir(folder, 0700);
        const char *db = fixture(round / 2 + 1, TEXT("%u/a ?%%.db", round)), *sum = RUN("cksum", db).output;
        chmod(db, 0400);
        chmod(folder, round % 2 ? 0500 : 0700);
        const Ran ran = MIRSIM_UNPRIVILEGED("sql", "--db", db, "SELECT flags FROM results");
        const Ran merged = MIRSIM_UNPRIVILEGED("merge", all, db);
        EXPECT_CONTAINS(TEXT("%s%s", ran.output, ran.errors), "--passes=default");
        EXPECT_CONTAINS(TEXT("%s%s", merged.output, merged.errors), "2 results added");
        cr_expect_eq(MIRSIM_UNPRIVILEGED("check", "--db", db, "docs/examples/dce.mir").status, 2);
        cr_expect_str_eq(RUN("cksum", db).output, sum);
        chmod(folder, 0700);
    }
}

Test(migration, formats_merge_and_many_may_open_at_once)
{
    const char *all = fixture(1, "all.db"), *shared = fixture(1, "shared.db");

    const char *script = "for i in 1 2 3; do \"$0\" check --db \"$1\" docs/examples/dce.mir &"
                         " \"$0\" sql --db \"$1\" 'SELECT flags FROM results' & done; wait";
    const Ran ran = RUN("sh", "-c", script, mirsim_path(), shared);
    cr_expect_str_empty(ran.errors);
    EXPECT_CONTAINS(MIRSIM("merge", all, shared, fixture(2, "two.db"), fixture(1, "one.db")).output, "5 results added");
    cr_expect_str_eq(rows_of(all, "SELECT count(*), max(result_id), max(run_id), count(excused) FROM results"),
                     "7|7|7|5\n");
}

Test(migration, evidence_and_errors_are_stored_loaded_and_merged)
{
    const TrialCount counts[] = {{"rounding", false, 3}, {"race", true, 5}, {"nan", false, 4}};
    const Result result = {"a.mir",
                           "f",
                           "gfx942",
                           .verdict = "mismatch",
                           .trial = "{\"v\": 1}",
                           .set_aside = counts,
                           .set_aside_count = COUNT(counts)};
    const char *all = fixture(2, "all.db");
    Database db;
    StoredResult stored;

    cr_assert(database_open(&db, scratch("a.db"), DATABASE_CREATE));
    const i64 run = store_begin_run(&db, &(RunDescription){NULL, "mirsim", "0"});
    store_result(&db, run, 0, &result);
    store_error(&db, run, 0, "b.mir", "unreadable");
    database_close(&db);
    MIRSIM("merge", all, scratch("a.db"), scratch("a.db"));
    cr_expect_str_eq(rows_of(all, "SELECT excused, voided FROM results WHERE result_id = 3"), "7|5\n");
    cr_expect_str_eq(rows_of(all, "SELECT kind, reason, trials FROM set_aside WHERE result_id = 3"),
                     "excused|rounding|3\nvoided|race|5\nexcused|nan|4\n");
    cr_expect_str_eq(rows_of(all, "SELECT run_id, file, message FROM errors"), "3|b.mir|unreadable\n");
    cr_assert(database_open(&db, all, DATABASE_READ) && store_load(&db, 3, NULL, NULL, &stored));
    cr_expect_str_eq(stored.result.trial, result.trial);
    cr_expect_eq(result_set_aside(&stored.result, true), 5);
    stored_result_free(&stored);
    database_close(&db);
}

Test(migration, dropping_a_run_frees_its_text_and_not_its_ids)
{
    const char *db = fixture(1, "a.db"), *kept = rows_of(db, "SELECT * FROM programs WHERE result_id = 1");

    MIRSIM("sql", "--db", db, "--write", "DELETE FROM run WHERE id = 2");
    cr_expect_str_eq(rows_of(db, "SELECT count(*) FROM content WHERE text LIKE '%swap_and_scale%'"), "0\n");
    cr_expect_str_eq(rows_of(db, "SELECT * FROM programs"), kept);
    MIRSIM("check", "--db", db, "docs/examples/dce.mir");
    cr_expect_str_eq(rows_of(db, "SELECT run_id, result_id FROM results"), "1|1\n3|3\n");
}

Test(migration, replay_shows_a_result_of_format_1_and_finds_it_again)
{
    RUN("cp", "tests/fixtures/format_1.db", scratch("old.db"));
    const Ran ran = MIRSIM("replay", "--db", scratch("old.db"), "2");

    EXPECT_STATUS(ran, 1);
    EXPECT_CONTAINS(ran.output, "inputs:");
    EXPECT_CONTAINS(ran.output, "values that were found again");
}
