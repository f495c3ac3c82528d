#include "sim/driver/lit/run_lines.h"

#include "isa/names.h"
#include "sim/driver/llc/flags.h"
#include "traces/identity.h"

#include <ctype.h>
#include <stdlib.h>

/* What a command reads or writes, as far as mirsim can make it. */
typedef struct {
    Replacements replacements; /* on the test's text */
    const char *maker;         /* where it is anything else: who makes it */
} Stream;

typedef struct {
    Arena *arena;
    Names files; /* the Streams that earlier commands wrote */
    Stream pipe;
    Names work;
    LlcLines lines;
} Follower;

static Stream stream_of(const Follower *follower, const ShellCommand *command, const char *file)
{
    if (!file || equals(file, "-"))
        file = command->input;
    if (!file && command->reads_pipe)
        return follower->pipe;
    if (!file || equals(file, "%s"))
        return (Stream){0};
    const Stream *written = names_get(&follower->files, file);
    return written ? *written : (Stream){.maker = "another file"};
}

static Stream follow_sed(const Follower *follower, const ShellCommand *command, Strings arguments)
{
    const Stream unknown = {.maker = "sed"};
    Replacements own = {0};
    const char *file = NULL;

    for (u32 i = 0; i < arguments.count; i++) {
        const bool is_marked = equals(arguments.at[i], "-e") && i + 1 < arguments.count;
        if (is_marked || !own.count) {
            i += is_marked;
            if (!sed_parse(follower->arena, arguments.at[i], &own))
                return unknown;
        } else if (file) {
            return unknown;
        } else {
            file = arguments.at[i];
        }
    }
    Stream stream = stream_of(follower, command, file);
    stream.replacements.capacity = stream.replacements.count; /* so that adding one copies the list */
    EACH(replacement, own)
        PUSH(follower->arena, stream.replacements, *replacement);
    return stream;
}

static bool names_file(const char *word) { return *word == '%' || equals(word, "-"); }

static bool names_temporary(const char *flag)
{
    const char *value = strchrnul(flag, '=');

    return skip_prefix(&value, "=%t") && !isalpha((u8)*value);
}

/* Nothing is written where the test's temporary files would be. */
static LlcLine read_llc(const Follower *follower, const ShellCommand *command, Strings arguments)
{
    Arena *arena = follower->arena;
    const Strings words = llc_flags_edited(arena, arguments, "o pass-remarks-output split-dwarf-output", "");
    const char *file = NULL;
    LlcLine line = {0};

    EACH(word, words) {
        if (names_file(*word))
            file = *word;
        else if (!strchr(*word, '%'))
            PUSH(arena, line.flags, *word);
        else if (!names_temporary(*word))
            line.skip = (Skip){SKIP_SUBSTITUTION, *word};
    }
    const Stream input = stream_of(follower, command, file);
    line.replacements = input.replacements;
    if (input.maker)
        line.skip = (Skip){SKIP_OTHER_INPUT, input.maker};
    return line;
}

static bool is_named_later(const char *flag, const char *other)
{
    const size_t length = strcspn(flag, "="), other_length = strcspn(other, "=");
    const int order = strncmp(flag, other, MIN(length, other_length));

    return order ? order > 0 : length > other_length;
}

/* Equal for lines that make the same code, as far as their flags show it. */
static const char *work_of(Arena *arena, const LlcLine *line)
{
    const Strings kept = llc_flags_edited(arena, line->flags,
                                          "show-mc-encoding asm-verbose simplify-mir x stats debug-pass pass-remarks "
                                          "pass-remarks-missed pass-remarks-analysis print-before print-after",
                                          "");
    char *text = llc_flags_text(kept.at, kept.count, NULL);
    const Strings flags = split_text(arena, text, " ");
    const char *work = llc_flag(kept, "mcpu") ?: "";

    free(text);
    /* By insertion, which keeps a repeated flag's values in their order. */
    for (u32 i = 1; i < flags.count; i++) {
        const char *flag = flags.at[i];
        u32 place = i;
        for (; place && is_named_later(flags.at[place - 1], flag); place--)
            flags.at[place] = flags.at[place - 1];
        flags.at[place] = flag;
    }
    EACH(flag, flags)
        if (!equals(*flag, "-filetype=null"))
            work = arena_printf(arena, "%s %s", work, *flag);
    EACH(replacement, line->replacements)
        work = arena_printf(arena, "%s\n%s\n%s\n%d", work, replacement->from, replacement->to, replacement->is_global);
    return work;
}

static void add_line(Follower *follower, LlcLine line)
{
    if (!line.skip.kind) {
        const char *work = work_of(follower->arena, &line);
        if (names_get(&follower->work, work))
            return;
        names_add(follower->arena, &follower->work, work, strlen(work), follower);
    }
    PUSH(follower->arena, follower->lines, line);
}

static void write_stream(Follower *follower, const char *file, Stream stream)
{
    Stream *earlier = file ? names_get(&follower->files, file) : NULL;

    if (earlier)
        *earlier = stream;
    else if (file)
        names_add(follower->arena, &follower->files, file, strlen(file),
                  arena_copy(follower->arena, &stream, sizeof stream));
    follower->pipe = stream;
}

static bool is_llc(const char *program)
{
    const char *name = basename(program);

    return equals(name, "llc") || equals(name, "%llc") || starts_with(name, "llc-");
}

static bool is_prefix(const char *word)
{
    return equals(word, "not") || equals(word, "--crash") || equals(word, "env") || strchr(word, '=');
}

static void follow(Follower *follower, const LitScript *script, u32 number, const ShellCommand *command)
{
    const Strings words = command->words;
    bool must_fail = false;
    u32 first = 0;

    for (; first < words.count && is_prefix(words.at[first]); first++)
        must_fail |= equals(words.at[first], "not");
    if (first == words.count)
        return;

    const char *program = words.at[first];
    const Strings arguments = {words.at + first + 1, words.count - first - 1};
    if (is_llc(program)) {
        LlcLine line = read_llc(follower, command, arguments);
        line.line = number;
        if (script->exclusion)
            line.skip = (Skip){SKIP_EXCLUDED, script->exclusion};
        else if (must_fail)
            line.skip = (Skip){SKIP_MUST_FAIL};
        add_line(follower, line);
    }
    const Stream made = equals(program, "sed") ? follow_sed(follower, command, arguments) : (Stream){.maker = program};
    write_stream(follower, llc_flag(arguments, "o") ?: command->output, made);
}

LlcLines llc_lines(Arena *arena, const LitScript *script)
{
    Follower follower = {arena};

    EACH(run, script->runs)
        EACH(command, run->commands)
            follow(&follower, script, run->line, command);
    return follower.lines;
}
