#include "tests/support.h"
#include "traces/store.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define RIGHT "docs/examples/swap.mir"
#define WRONG "docs/examples/swap-wrong.mir"

static const char *ask(const char *db, const char *query)
{
    const Ran ran = MIRSIM("sql", "--csv", "--db", db, query);

    EXPECT_STATUS(ran, 0);
    return ran.output + strcspn(ran.output, "\n") + (*ran.output != '\0');
}

static void change(const char *path, const char *sql)
{
    sqlite3 *handle;

    sqlite3_open(path, &handle);
    cr_assert_eq(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK, "%s", sqlite3_errmsg(handle));
    sqlite3_close(handle);
}

static const char *many_functions(u32 count)
{
    FILE *file = fopen(scratch("many.mir"), "we");

    for (u32 i = 0; i < count; i++)
        fputs(replaced(file_text("docs/examples/dce.mir"), "unused_square", TEXT("f%u", i)), file);
    fclose(file);
    return scratch("many.mir");
}

Test(database, views_and_compare_tell_what_got_worse)
{
    const char *db = scratch("a.db"), *label = "it's \"new\"; --";

    MIRSIM("diff", "--db", db, "--label", "old", RIGHT, RIGHT);
    MIRSIM("diff", "--db", db, "--label", label, RIGHT, WRONG);
    MIRSIM("check", "--db", db, "docs/examples/dce.mir");
    cr_expect_str_eq(ask(db, "SELECT label, alarms, finished FROM runs"),
                     "old,0,1\n\"it's \"\"new\"\"; --\",1,1\n,0,1\n");
    cr_expect_str_eq(ask(db, "SELECT kind, previous_run_id, run_id FROM regressions"), "new alarm,1,2\n");
    cr_expect_str_eq(ask(db, "SELECT pass, instructions_saved FROM pass_gains"), "dce,1\n");
    cr_expect_str_eq(ask(db, "SELECT count(*) FROM content WHERE text LIKE '%swap_and_scale%'"), "2\n");

    const Ran worse = MIRSIM("compare", "--db", db, "--json", "old", label);
    EXPECT_STATUS(worse, 1);
    EXPECT_CONTAINS(worse.output, "\"kind\": \"new alarm\"");
    EXPECT_CONTAINS(worse.output, "\"kind\": \"cycles\", \"old\": 12, \"new\": 16");
    cr_expect_null(strstr(MIRSIM("compare", "--db", db, "--cycles", "50", "--json", "1", "2").output, "cycles"));
    EXPECT_CONTAINS(MIRSIM("compare", "--db", db, "1", "3").output, "missing");
    cr_expect_eq(MIRSIM("compare", "--db", db, label, "old").status, 0);
    cr_expect_eq(MIRSIM("compare", "--db", db, "old", "typo").status, 2);
}

Test(database, sql_is_read_only_unless_asked)
{
    const char *db = scratch("a.db");

    cr_expect_eq(MIRSIM("sql", "--db", db, "SELECT 1").status, 2);
    cr_expect(access(db, F_OK));
    MIRSIM("diff", "--db", db, RIGHT, RIGHT);
    cr_expect_eq(MIRSIM("sql", "--db", db, "PRAGMA query_only = OFF; DELETE FROM run").status, 2);
    cr_expect_eq(MIRSIM("report", "--db", db, "-o", db).status, 2);
    cr_expect_str_eq(ask(db, "SELECT count(*) FROM results"), "1\n");
    cr_expect_eq(MIRSIM("sql", "--db", db, "--write", "DELETE FROM run").status, 0);
    cr_expect_str_eq(ask(db, "SELECT count(*) FROM result"), "0\n");
}

Test(database, replay_needs_no_source_file)
{
    write_file(scratch("before.mir"), file_text(RIGHT));
    MIRSIM("diff", "--db", scratch("a.db"), scratch("before.mir"), WRONG);
    unlink(scratch("before.mir"));
    const Ran ran = MIRSIM("replay", "--db", scratch("a.db"));

    EXPECT_STATUS(ran, 1);
    cr_expect(occurrences(ran.output, "-> $vgpr4_vgpr5=") == 1 && occurrences(ran.output, "-> $vgpr5=") == 1, "%s",
              ran.output);
}

Test(database, foreign_and_newer_files_are_refused_untouched)
{
    const char *paths[] = {scratch("foreign.db"), scratch("newer.db"), scratch("text.db")};

    change(paths[0], "CREATE TABLE mine(x)");
    MIRSIM("diff", "--db", paths[1], RIGHT, RIGHT);
    change(paths[1], "PRAGMA user_version = 99");
    write_file(paths[2], "notes");
    for (u32 i = 0; i < COUNT(paths); i++) {
        const char *sum = RUN("cksum", paths[i]).output;
        cr_expect_eq(MIRSIM("diff", "--db", paths[i], RIGHT, RIGHT).status, 2);
        cr_expect_eq(MIRSIM("merge", scratch("all.db"), paths[i]).status, 2);
        cr_expect_str_eq(RUN("cksum", paths[i]).output, sum);
    }
}

Test(database, each_released_format_opens_whole)
{
    for (u32 version = 1; version <= FORMAT_VERSION; version++) {
        const char *db = scratch(TEXT("%u.db", version));
        RUN("cp", TEXT("tests/fixtures/format_%u.db", version), db);
        cr_expect_str_eq(ask(db, "SELECT label, function, verdict, instructions_after FROM results"),
                         "first,unused_square,match,4\nsecond,swap_and_scale,mismatch,3\n");
        cr_expect_eq(MIRSIM("replay", "--db", db).status, 1);
        cr_expect_eq(MIRSIM("check", "--db", db, "docs/examples/dce.mir").status, 0);
        cr_expect_str_eq(ask(db, "SELECT count(*) FROM pass_changes"), "2\n");
    }
}

Test(database, a_migration_happens_whole_or_not_at_all)
{
    const char *steps[] = {[FORMAT_VERSION] = "CREATE TABLE extra(x)", "CREATE TABLE run(clashes)"};
    Database db;

    cr_assert(database_open(&db, scratch("a.db"), DATABASE_CREATE));
    cr_expect_not(database_migrate(&db, steps, FORMAT_VERSION + 2));
    db.error[0] = '\0';
    cr_expect_eq(database_run(&db, "PRAGMA user_version", NO_VALUES), FORMAT_VERSION);
    cr_expect(database_migrate(&db, steps, FORMAT_VERSION + 1), "%s", db.error);
    cr_expect_eq(database_run(&db, "PRAGMA user_version", NO_VALUES), FORMAT_VERSION + 1);
    database_close(&db);
}

Test(database, shards_merge_to_the_whole_however_often)
{
    const char *input = many_functions(30),
               *query = "SELECT count(*), count(DISTINCT function), (SELECT count(*) FROM pass_changes) FROM results "
                        "JOIN programs USING (result_id) WHERE after LIKE '%V_ADD%'";

    for (u32 shard = 1; shard <= 3; shard++)
        MIRSIM("check", input, "--shard", TEXT("%u/3", shard), "--db", scratch(TEXT("%u.db", shard)));
    cr_expect_str_neq(ask(scratch("1.db"), query), "30,30,30\n");
    for (u32 round = 0; round < 2; round++) {
        cr_expect_eq(
            MIRSIM("merge", scratch("all.db"), scratch("1.db"), scratch("2.db"), scratch("3.db"), scratch("all.db"))
                .status,
            0);
        cr_expect_str_eq(ask(scratch("all.db"), query), "30,30,30\n");
    }
}

/* Starts a check whose output can be read as it comes. */
static FILE *start_check(pid_t *child, const char *input)
{
    const char *words[] = {mirsim_path(), "check", "--json", "-j1", "--db", scratch("a.db"), input, NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];

    cr_assert(!pipe(ends));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    cr_assert(!posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return fdopen(ends[0], "r");
}

Test(database, parallel_writers_lose_nothing)
{
    const char *input = many_functions(10);
    pid_t children[6];
    FILE *outputs[COUNT(children)];

    for (u32 i = 0; i < COUNT(children); i++)
        outputs[i] = start_check(&children[i], input);
    for (u32 i = 0; i < COUNT(children); i++) {
        waitpid(children[i], NULL, 0);
        fclose(outputs[i]);
    }
    cr_expect_str_eq(ask(scratch("a.db"), "SELECT count(*), sum(matches), sum(finished) FROM runs"), "6,60,6\n");
}

Test(database, a_kill_keeps_what_was_printed)
{
    /* More output than a pipe holds, so that the run cannot finish first. */
    const char *input = many_functions(400);
    pid_t child;
    FILE *output = start_check(&child, input);

    for (int lines = 0, c; lines < 5 && (c = fgetc(output)) != EOF;)
        lines += c == '\n';
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    fclose(output);
    cr_expect_str_eq(
        ask(scratch("a.db"), "SELECT matches >= 5, finished, (SELECT * FROM pragma_integrity_check) FROM runs"),
        "1,0,ok\n");
}

Test(database, a_full_disk_is_an_error_that_keeps_earlier_results)
{
    const Ran ran =
        RUN("prlimit", "--fsize=400000", mirsim_path(), "check", "--db", scratch("a.db"), many_functions(200));

    EXPECT_STATUS(ran, 2);
    cr_expect_str_eq(
        ask(scratch("a.db"),
            "SELECT matches BETWEEN 1 AND 199, finished, (SELECT * FROM pragma_integrity_check) FROM runs"),
        "1,0,ok\n");
}

Test(database, no_name_can_end_the_reports_scripts)
{
    write_file(scratch("x.mir"), replaced(file_text(RIGHT), "swap_and_scale", "'</script><img src=x>'"));
    MIRSIM("check", "--db", scratch("a.db"), "--label", "<!--", scratch("x.mir"));
    const char *page = MIRSIM("report", "--db", scratch("a.db"), "-o", "-").output;

    EXPECT_CONTAINS(page, "\\u003c/script>\\u003cimg");
    cr_expect_null(strstr(page, "<img"));
    cr_expect_eq(occurrences(page, "<script"), occurrences(page, "</script>"));
}
