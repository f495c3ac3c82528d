#include "isa/mir/abridge.h"

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end != '\0');
}

static const char *past_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

/* That of a body, or of the module's IR. */
static bool is_block_header(const char *line)
{
    if (!skip_prefix(&line, "body: ") && !skip_prefix(&line, "--- "))
        return false;
    line = past_spaces(line);
    return *line == '|' && *past_spaces(line + 1) == '\n';
}

/* A block has the lines that are blank, or indented as far as its first (YAML 1.2, 8.1.1.1). */
static const char *past_block(const char *line, size_t indent)
{
    for (;;) {
        const char *text = past_spaces(line), *end = strchr(text, '\n');
        if (!end || (text != end && (size_t)(text - line) < indent))
            return line;
        line = end + 1;
    }
}

Abridgement abridge(Arena *arena, const char *text, size_t length)
{
    char *kept = arena_reserve(arena, length + 1);
    Abridgement abridgement = {kept};
    const char *pending = text;

    for (const char *line = text; *line;) {
        const bool starts_block = (*line == 'b' || *line == '-') && is_block_header(line);
        if (*line == '%' && !abridgement.directive)
            abridgement.directive = line;
        line = next_line(line);
        if (!starts_block)
            continue;
        while (*past_spaces(line) == '\n')
            line = next_line(line);
        const size_t indent = (size_t)(past_spaces(line) - line);
        if (!indent)
            continue;
        line = next_line(line);
        memcpy(kept + abridgement.length, pending, (size_t)(line - pending));
        abridgement.length += (size_t)(line - pending);
        pending = line = past_block(line, indent);
        PUSH(arena, abridgement.cuts, {abridgement.length, (size_t)(line - text) - abridgement.length});
    }
    const size_t rest = length - (size_t)(pending - text);
    memcpy(kept + abridgement.length, pending, rest + 1);
    abridgement.length += rest;
    return abridgement;
}

size_t unabridged(const Abridgement *abridgement, size_t at)
{
    u32 low = 0, high = abridgement->cuts.count;

    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (abridgement->cuts.at[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return at + (low ? abridgement->cuts.at[low - 1].removed : 0);
}
