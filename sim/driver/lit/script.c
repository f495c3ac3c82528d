#include "sim/driver/lit/script.h"

#include "sim/driver/lit/condition.h"
#include "sim/driver/llc/flags.h"

#include <ctype.h>

typedef enum { RUN, REQUIRES, UNSUPPORTED, XFAIL, DEFINE, REDEFINE, END, KEYWORDS } Keyword;

static const char *const keywords[KEYWORDS] = {
    "RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "REDEFINE:", "END."};

/* Past this, definitions feed on each other. */
enum { LONGEST_COMMAND = 1 << 16 };

typedef struct {
    Keyword keyword;
    u32 line, column;
    const char *text;
} Directive;

typedef struct {
    const char *name, *value;
} Definition;

typedef struct {
    Arena *arena;
    const char *path;
    Strings features;
    VEC(Definition) definitions;
    LitScript script;
} Reader;

static char *trimmed(Arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((u8)*start))
        start++;
    while (end > start && isspace((u8)end[-1]))
        end--;
    return arena_text(arena, start, (size_t)(end - start));
}

static void refuse(Reader *reader, Directive directive, const char *why)
{
    reader->script.error =
        arena_printf(reader->arena, "%s:%u:%u: error: %s", reader->path, directive.line, directive.column, why);
}

/* A definition may use those before it, so the last is put in first. */
static const char *with_definitions(const Reader *reader, const char *text)
{
    for (u32 i = reader->definitions.count; i--;) {
        const Definition definition = reader->definitions.at[i];
        const char *at = strstr(text, definition.name);
        while (at && strlen(text) < LONGEST_COMMAND) {
            const int before = (int)(at - text);
            text =
                arena_printf(reader->arena, "%.*s%s%s", before, text, definition.value, at + strlen(definition.name));
            at = strstr(text + before + strlen(definition.value), definition.name);
        }
    }
    return text;
}

static void add_run(Reader *reader, Directive directive)
{
    const char *command = with_definitions(reader, directive.text);
    LitRun run = {directive.line};

    if (strlen(command) >= LONGEST_COMMAND)
        refuse(reader, directive, "the RUN line is longer than 64 KiB");
    else if (!shell_split(reader->arena, command, &run.commands))
        refuse(reader, directive, "the RUN line has a quote that does not end");
    else
        PUSH(reader->arena, reader->script.runs, run);
}

/* Other tools have directives of this name, so one of another form is none of lit's. */
static void define(Reader *reader, const char *text)
{
    const char *sign = strchr(text, '=');

    if (!sign || !starts_with(text, "%{"))
        return;
    const Definition added = {trimmed(reader->arena, text, sign), trimmed(reader->arena, sign + 1, strchr(sign, 0))};
    EACH(definition, reader->definitions) {
        if (equals(definition->name, added.name)) {
            *definition = added;
            return;
        }
    }
    PUSH(reader->arena, reader->definitions, added);
}

static void apply_conditions(Reader *reader, Directive directive)
{
    const Strings conditions = split_text(reader->arena, directive.text, ",");

    EACH(condition, conditions) {
        const Truth truth = condition_truth(*condition, reader->features);
        if (truth == TRUTH_MALFORMED)
            refuse(reader, directive, "the condition is malformed");
        else if ((truth == TRUTH_HOLDS) != (directive.keyword == REQUIRES))
            reader->script.exclusion = arena_printf(reader->arena, "%s %s", keywords[directive.keyword],
                                                    *condition + strspn(*condition, " \t"));
    }
}

static void apply(Reader *reader, Directive directive)
{
    if (directive.keyword == RUN)
        add_run(reader, directive);
    else if (directive.keyword == DEFINE || directive.keyword == REDEFINE)
        define(reader, directive.text);
    else
        apply_conditions(reader, directive);
}

/* A keyword counts anywhere in its line. Where there is none, the keyword is KEYWORDS. */
static Directive directive_in(Arena *arena, const char *start, const char *end, u32 line)
{
    for (const char *at = start; at < end; at++) {
        for (Keyword keyword = 0; isupper((u8)*at) && keyword < KEYWORDS; keyword++) {
            const char *rest = at;
            if (skip_prefix(&rest, keywords[keyword]) && (keyword != END || rest + strspn(rest, " \t") == end))
                return (Directive){keyword, line, (u32)(at - start) + 1, trimmed(arena, rest, end)};
        }
    }
    return (Directive){KEYWORDS};
}

LitScript lit_script(Arena *arena, const char *path, const char *text, Strings features)
{
    Reader reader = {arena, path, features};
    Directive open = {0}; /* has text while it waits for its continuation */

    for (u32 line = 1; *text && !reader.script.error; line++) {
        const char *end = text + strcspn(text, "\r\n");
        Directive directive = directive_in(arena, text, end, line);
        text = end;
        skip_prefix(&text, "\r");
        skip_prefix(&text, "\n");
        if (directive.keyword == END)
            break;
        if (directive.keyword == KEYWORDS)
            continue;
        if (open.text && open.keyword == directive.keyword) {
            open.text = arena_printf(arena, "%.*s %s", (int)strlen(open.text) - 1, open.text, directive.text);
            directive = open;
            open.text = NULL;
        }
        if (ends_with(directive.text, "\\") && strlen(directive.text) < LONGEST_COMMAND)
            open = directive;
        else
            apply(&reader, directive);
    }
    if (open.text && !reader.script.error)
        refuse(&reader, open, "the line ends in '\\', and none continues it");
    return reader.script;
}

static const char *word_after(Arena *arena, const char *text, const char *label)
{
    const char *at = strstr(text, label);

    return at ? arena_text(arena, at + strlen(label), strcspn(at + strlen(label), " \n")) : NULL;
}

Strings lit_features(Arena *arena, const char *version)
{
    /* The names that llc lists its targets by, and lit's. */
    static const struct {
        const char *mark, *feature;
    } marks[] = {{"with assertions", "asserts"},
                 {" amdgcn ", "amdgpu-registered-target"},
                 {" x86-64 ", "x86-registered-target"},
                 {" aarch64 ", "aarch64-registered-target"},
                 {" nvptx ", "nvptx-registered-target"}};
    const char *triple = word_after(arena, version, "Default target: ");
    Strings features = split_text(arena, "true shell system-linux", " ");

    for (u32 i = 0; i < COUNT(marks); i++)
        if (strstr(version, marks[i].mark))
            PUSH(arena, features, marks[i].feature);
    if (triple) {
        PUSH(arena, features, "default_triple");
        PUSH(arena, features, arena_printf(arena, "target=%s", triple));
    }
    return features;
}
