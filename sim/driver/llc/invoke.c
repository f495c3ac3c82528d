#include "sim/driver/llc/invoke.h"

Process llc_describe(Arena *arena, const Llc *llc)
{
    const char *words[] = {llc->program, "--version"};

    return process_run(arena, (Strings){words, COUNT(words)}, "", 0, llc->seconds);
}

const char *llc_version(Arena *arena, const Llc *llc, const char **failure)
{
    const Process process = llc_describe(arena, llc);
    const char *version = strstr(process.output, "LLVM version ");

    *failure = process.failure;
    if (process.never_started)
        return NULL;
    return version ? arena_text(arena, version, strcspn(version, "\n")) : "unknown";
}

Process llc_run(Arena *arena, const Llc *llc, const char *dropped, const char *added, const char *text, bool is_mir)
{
    const Strings flags =
        llc_flags_edited(arena, llc->flags, arena_printf(arena, "o filetype x disable-symbolication %s", dropped),
                         arena_printf(arena, "%s -x %s -o - -disable-symbolication", added, is_mir ? "mir" : "ir"));
    Strings words = {0};

    PUSH(arena, words, llc->program);
    EACH(flag, flags)
        PUSH(arena, words, *flag);
    return process_run(arena, words, text, strlen(text), llc->seconds);
}
