#include "sim/driver/known.h"

#include "isa/mir/read.h"
#include "sim/driver/symptom.h"

#include <stdlib.h>

static void add_line(Arena *arena, KnownCauses *known, const char *text, u32 line)
{
    const char *cause = cause_name(arena, NULL, arena_text(arena, text, strcspn(text, "#\r\n")));

    if (!*cause || names_get(&known->by_name, cause))
        return;
    PUSH(arena, known->causes, arena_copy(arena, &(KnownCause){cause, line}, sizeof(KnownCause)));
    names_add(arena, &known->by_name, cause, strlen(cause), LAST(known->causes));
}

KnownCauses known_read(Arena *arena, const char *path)
{
    KnownCauses known = {path};
    const char *failure;
    size_t length;
    char *bytes = read_input_file(path, &length, &failure);

    if (!bytes)
        return (KnownCauses){path, .error = arena_printf(arena, "%s: error: %s", path, failure)};
    const char *at = known.text = arena_text(arena, bytes, length);
    free(bytes);
    if (strlen(at) < length)
        return (KnownCauses){path, .error = arena_printf(arena, "%s:1:1: error: this is not UTF-8 text", path)};
    skip_prefix(&at, "\xef\xbb\xbf");
    for (u32 line = 1; *at; line++) {
        add_line(arena, &known, at, line);
        at += strcspn(at, "\r\n");
        skip_prefix(&at, "\r");
        skip_prefix(&at, "\n");
    }
    return known;
}

bool known_meet(const KnownCauses *known, const char *cause)
{
    KnownCause *listed = cause ? names_get(&known->by_name, cause) : NULL;

    if (listed)
        listed->has_occurred = true;
    return listed;
}
