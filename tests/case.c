#include "tests/case.h"

#include <glob.h>
#include <stdlib.h>

static void free_cases(struct criterion_test_params *cases) { cr_free(cases->params); }

static bool needs_llvm(const char *path)
{
    return starts_with(path, "tests/cases/llc/") || starts_with(path, "tests/cases/objects/") || ends_with(path, ".s");
}

struct criterion_test_params list_cases(bool need_llc)
{
    glob_t found = {0};
    size_t count = 0;

    glob("tests/cases/*/*.{mir,ll,s}", GLOB_BRACE, NULL, &found);
    Case *cases = cr_calloc(found.gl_pathc + 1, sizeof *cases);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (needs_llvm(found.gl_pathv[i]) == need_llc)
            snprintf(cases[count++].path, sizeof cases->path, "%s", found.gl_pathv[i]);
    globfree(&found);
    return cr_make_param_array(Case, cases, count, free_cases);
}

static Strings split(const char *text, const char *separators)
{
    char *rest = TEXT("%s", text);
    Strings parts = {0};

    while (rest)
        PUSH(test_arena(), parts, strsep(&rest, separators));
    return parts;
}

static bool lists(const char *names, const char *name) { return strstr(TEXT(" %s ", names), TEXT(" %s ", name)); }

/* Lines of other variants are left empty, so that line numbers are those of the case. */
static const char *write_variant(const char *path, Strings lines, const char *name)
{
    const char *copy = scratch(TEXT("%s%s", name, strrchr(path, '.'))), *text = "", *marker = "; ONLY:";
    bool is_known = false;

    EACH(line, lines) {
        const char *only = strstr(*line, marker);
        const bool is_named = only && lists(only + strlen(marker), name);
        const size_t length = only ? (size_t)(only - *line) : strlen(*line);
        text = TEXT("%s%.*s\n", text, !only || is_named ? (int)length : 0, *line);
        is_known |= is_named;
    }
    cr_assert(is_known || equals(name, "rest"), "%s: no line belongs to the variant %s", path, name);
    write_file(copy, text);
    return copy;
}

static const char *expand(const char *path, Strings lines, const char *word)
{
    if (equals(word, "mirsim"))
        return mirsim_path();
    if (equals(word, "mirsim-alone"))
        return mirsim_alone();
    if (equals(word, "%s"))
        return path;
    if (skip_prefix(&word, "%{"))
        return write_variant(path, lines, TEXT("%.*s", (int)strcspn(word, "}"), word));
    return strstr(word, "%t") ? replaced(word, "%t", scratch("temporary")) : word;
}

/* The word that starts at `*text`, which then moves past it. Double quotes hold one with spaces. */
static const char *next_word(const char **text)
{
    const bool is_quoted = skip_prefix(text, "\"");
    const char *start = *text;

    *text += strcspn(start, is_quoted ? "\"" : " ");
    const char *word = TEXT("%.*s", (int)(*text - start), start);
    cr_assert(!is_quoted || skip_prefix(text, "\""), "no quote closes %s", start);
    *text += strspn(*text, " ");
    return word;
}

static Ran run_command(const char *path, Strings lines, const char *command)
{
    Strings words = {0};

    while (*command)
        PUSH(test_arena(), words, expand(path, lines, next_word(&command)));
    PUSH(test_arena(), words, NULL);
    return run_words(words.at, "");
}

/* What follows "# KEY: " or "; KEY: " at the start of the line, or NULL. */
static const char *directive(const char *line, const char *key)
{
    return (skip_prefix(&line, "# ") || skip_prefix(&line, "; ")) && skip_prefix(&line, key) && skip_prefix(&line, ": ")
               ? line
               : NULL;
}

/* What was printed from `start` on, which must be there. */
static const char *printed_from(const char *printed, const char *start)
{
    EXPECT_CONTAINS(printed, start);
    return strstr(printed, start) ?: "";
}

/* Holds a command's result against the directives from line `first` up to the next command. */
static const char *unmet_expectation(Ran ran, Strings lines, u32 first, const char **kept)
{
    const char *printed = TEXT("%s%s", ran.output, ran.errors), *unread = printed, *status = "0", *text;

    for (u32 i = first; i < lines.count && !directive(lines.at[i], "RUN"); i++) {
        status = directive(lines.at[i], "EXIT") ?: status;
        if ((text = directive(lines.at[i], "CHECK-NOT")) && strstr(printed, text))
            return TEXT("'%s' is in:\n%s", text, printed);
        if ((text = directive(lines.at[i], "KEEP")))
            *kept = printed_from(printed, text);
        if ((text = directive(lines.at[i], "SAME")) && !equals(printed_from(printed, text), *kept))
            return TEXT("what was kept is not at the end of:\n%s\nIt was:\n%s", printed, *kept);
        if (!(text = directive(lines.at[i], "CHECK")))
            continue;
        unread = strstr(unread, text);
        if (!unread)
            return TEXT("no '%s' in its place in:\n%s", text, printed);
        unread += strlen(text);
    }
    return equals(status, TEXT("%d", ran.status)) ? NULL : TEXT("status %d, not %s:\n%s", ran.status, status, printed);
}

const char *case_failure(const char *path)
{
    const Strings lines = split(file_text(path), "\n");
    const char *kept = "";
    u32 commands = 0;

    setenv("MIRSIM_DB", scratch("case.db"), 1);
    for (u32 i = 0; i < lines.count; i++) {
        const char *command = directive(lines.at[i], "RUN");
        const char *unmet = command ? unmet_expectation(run_command(path, lines, command), lines, i + 1, &kept) : NULL;
        if (unmet)
            return TEXT("%s:%u: %s", path, i + 1, unmet);
        commands += command != NULL;
    }
    return commands ? NULL : TEXT("%s has no RUN line", path);
}
