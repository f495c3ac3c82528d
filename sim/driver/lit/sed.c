#include "sim/driver/lit/sed.h"

#include "isa/mir/print.h"

bool sed_parse(Arena *arena, const char *script, Replacements *replacements)
{
    if (!skip_prefix(&script, "s") || !*script)
        return false;
    const char *middle = strchr(script + 1, *script), *end = middle ? strchr(middle + 1, *script) : NULL;
    if (!end || (end[1] && !equals(end + 1, "g")))
        return false;

    const Replacement replacement = {arena_text(arena, script + 1, (size_t)(middle - script - 1)),
                                     arena_text(arena, middle + 1, (size_t)(end - middle - 1)), end[1] == 'g'};
    if (!*replacement.from || strpbrk(replacement.from, ".*[\\^$") || strpbrk(replacement.to, "&\\"))
        return false;
    PUSH(arena, *replacements, replacement);
    return true;
}

const char *sed_apply(Arena *arena, const char *text, Replacement replacement)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (const char *at = strstr(text, replacement.from); at; at = strstr(text, replacement.from)) {
        const char *after = at + strlen(replacement.from);
        const size_t kept = replacement.is_global ? 0 : strcspn(after, "\n");
        fprintf(out, "%.*s%s%.*s", (int)(at - text), text, replacement.to, (int)kept, after);
        text = after + kept;
    }
    fputs(text, out);
    return arena_adopt_stream(arena, out, &buffer);
}
