#include "sim/driver/llc/failure.h"

#include "isa/mir/ir.h"

enum { LONGEST_COMPLAINT = 300, LONGEST_QUOTE = 2000 };

static const char *line_from(Arena *arena, const char *at)
{
    return arena_text(arena, at, MIN(strcspn(at, "\n"), (size_t)LONGEST_COMPLAINT));
}

static const char *line_start(const char *text, const char *at)
{
    const char *end_of_last = memrchr(text, '\n', (size_t)(at - text));
    return end_of_last ? end_of_last + 1 : text;
}

/* Where the first of the marks that the text has occurs, or NULL. */
static const char *find_mark(const char *text, const char *const *marks, u32 count)
{
    for (u32 i = 0; i < count; i++)
        if (strstr(text, marks[i]))
            return strstr(text, marks[i]);
    return NULL;
}

/* The innermost entry of a stack dump. The new pass manager quotes with " and the old one with '. */
static const char *running_pass(const char *errors)
{
    const char *last = NULL;

    for (const char *at = strstr(errors, "Running pass "); at; at = strstr(at + 1, "Running pass "))
        last = at;
    return last;
}

/* llc's warning that it ignores the processor or a feature that was asked for, or NULL. The features in a function's
 * attributes are often those of another release, and one that llc does not know has no effect on its code. */
static const char *ignored_target(Arena *arena, const Llc *llc, const char *errors)
{
    const Strings features = split_text(arena, llc->attributes ?: "", ",");
    const char *at = strstr(errors, "is not a recognized processor");

    EACH(feature, features) {
        const char *name = *feature + strspn(*feature, "+-");
        for (const char *sign = "+-"; *sign; sign++)
            at = at ?: strstr(errors, arena_printf(arena, "'%c%s' is not a recognized feature", *sign, name));
    }
    return at ? line_from(arena, line_start(errors, at)) : NULL;
}

/* The message for input that does not parse or verify, or NULL. */
static const char *invalid_input(Arena *arena, const char *path, const char *errors)
{
    static const char *const unverified[] = {"input module cannot be verified", "input module is broken"};
    const char *place = strstr(errors, "<stdin>:");
    size_t length = MIN(strlen(errors), (size_t)LONGEST_QUOTE);

    if (find_mark(errors, unverified, COUNT(unverified)))
        return arena_printf(arena, "%s: error: llc's verifier refuses the module:\n%.*s", path, (int)length - 1,
                            errors);
    if (!place || (!strstr(place, " error: ") && !strstr(errors, "error: <stdin>:")) || strstr(errors, "<unknown>"))
        return NULL;
    place += strlen("<stdin>");
    length = strlen(place) - ends_with(place, "\n");
    return arena_printf(arena, "%s%.*s", path, (int)length, place);
}

/* llc verifies MIR as it reads it, and then no pass is running. */
static bool has_invalid_mir(const char *errors)
{
    return strstr(errors, "Bad machine code") && strstr(errors, "Stack dump:") && !running_pass(errors) &&
           !strstr(errors, "# After ");
}

static const char *named_function(Arena *arena, const char *errors, const char *complaint)
{
    const char *pass = running_pass(errors), *at = pass ? strstr(pass, " on function ") : NULL;

    if (at) {
        at += strlen(" on function ");
        skip_prefix(&at, "'@");
        return ir_read_name(arena, &at);
    }
    at = strstr(errors, "\n- function:");
    if (at) {
        at += strlen("\n- function:");
        return line_from(arena, at + strspn(at, " "));
    }
    at = strstr(errors, "(in function: ");
    if (at) {
        at += strlen("(in function: ");
        return arena_text(arena, at, strcspn(at, ")\n"));
    }
    at = strstr(complaint, ": in function ");
    if (!at)
        return NULL;
    at += strlen(": in function ");
    return arena_text(arena, at, strcspn(at, " "));
}

static LlcFailureKind kind_of(const Process *process)
{
    static const char *const crash_marks[] = {"LLVM ERROR", "Stack dump:", "Assertion", "UNREACHABLE executed",
                                              "Sanitizer:"};

    if (process->timed_out)
        return LLC_HUNG;
    if (process->never_started || has_invalid_mir(process->errors))
        return LLC_REFUSED;
    if (process->died || find_mark(process->errors, crash_marks, COUNT(crash_marks)))
        return LLC_CRASHED;
    return *process->errors ? LLC_REFUSED : LLC_GAVE_NOTHING;
}

/* "Running pass NAME", or "". The new pass manager may give a whole pipeline instead, which tells nothing. */
static const char *failing_pass(Arena *arena, const char *errors)
{
    const char *running = running_pass(errors), *line = running ? line_from(arena, running) : "";
    const char *place = strstr(line, " on ");
    const char *pass = place ? arena_text(arena, line, (size_t)(place - line)) : line;

    return starts_with(pass, "Running pass \"") && strchr(pass, '(') ? "" : pass;
}

static const char *with_detail(Arena *arena, const char *text, const char *detail)
{
    return *detail ? arena_printf(arena, "%s: %s", text, detail) : text;
}

/* Up to the first name or number, and then the opcode of an instruction or node that it quotes. */
static const char *gist_of(Arena *arena, const char *complaint)
{
    /* The translator refuses whole types, whatever is done with them. */
    const char *untranslated = strstr(complaint, "translate instruction") ?: "";
    const size_t length = strcspn(complaint, "@%$(0123456789");
    const char *opcode = strstr(complaint + length, " = ") ?: "";

    if (skip_prefix(&untranslated, "translate instruction"))
        return arena_text(arena, complaint, (size_t)(untranslated - complaint));
    skip_prefix(&opcode, " = ");
    /* Flags are in small letters, and come before a machine opcode. */
    opcode = strstr(opcode, "G_") ?: opcode;
    return arena_printf(arena, "%.*s%.*s", (int)length, complaint, (int)strcspn(opcode, " <(,"), opcode);
}

LlcFailure llc_failure_of(Arena *arena, const Llc *llc, const char *path, const Process *process)
{
    static const char *const marks[] = {"Bad machine code",     "LLVM ERROR", "Assertion",
                                        "UNREACHABLE executed", "Sanitizer:", "error:"};
    const char *errors = process->errors, *ignored = ignored_target(arena, llc, errors);

    if (ignored)
        return (LlcFailure){LLC_REFUSED, arena_printf(arena, "llc says: %s", ignored)};
    if (!process->failure)
        return (LlcFailure){LLC_SUCCEEDED};
    const LlcFailureKind kind = kind_of(process);
    const char *invalid = kind == LLC_REFUSED ? invalid_input(arena, path, errors) : NULL;
    if (invalid)
        return (LlcFailure){LLC_UNREADABLE, invalid};

    const char *marked = find_mark(errors, marks, COUNT(marks));
    const char *unmarked = strstr(errors, "Stack dump:") ? "" : errors;
    const char *complaint = line_from(arena, marked ?: unmarked);
    const char *pass = failing_pass(arena, errors);
    const char *how =
        has_invalid_mir(errors) ? "llc's verifier refuses the input" : arena_printf(arena, "llc %s", process->failure);
    return (LlcFailure){kind, with_detail(arena, with_detail(arena, how, complaint), pass),
                        with_detail(arena, with_detail(arena, how, gist_of(arena, complaint)), pass),
                        named_function(arena, errors, complaint), strstr(errors, "LLVM ERROR")};
}
