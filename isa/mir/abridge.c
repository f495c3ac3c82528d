#include "isa/mir/abridge.h"

#include <ctype.h>

static const char MARKER[] = "---\n";

/* A key at the margin, and the lines under it. */
typedef struct {
    const char *start, *end;
} Entry;

typedef struct {
    Arena *arena;
    const char *whole;
    const char *pending; /* what lies before has been kept or cut */
    char *kept;
    Abridgement result;
    VEC(Entry) entries; /* of the last function */
} Abridger;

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

static void keep_until(Abridger *abridger, const char *end)
{
    memcpy(abridger->kept + abridger->result.length, abridger->pending, (size_t)(end - abridger->pending));
    abridger->result.length += (size_t)(end - abridger->pending);
}

static void cut_out(Abridger *abridger, Entry part, const char *repeated)
{
    const char *whole = abridger->whole;

    keep_until(abridger, part.start);
    abridger->pending = part.end;
    PUSH(abridger->arena, abridger->result.cuts,
         {abridger->result.length, (size_t)(part.start - whole), (size_t)(part.end - whole),
          repeated ? (size_t)(repeated - whole) : 0});
}

/* Returns the line that follows. */
static const char *cut_block(Abridger *abridger, const char *header)
{
    const char *line = next_line(header);

    while (*past_spaces(line) == '\n')
        line = next_line(line);
    const size_t indent = (size_t)(past_spaces(line) - line);
    if (!indent)
        return line;
    line = next_line(line);
    cut_out(abridger, (Entry){line, past_block(line, indent)}, NULL);
    return abridger->pending;
}

/* NULL unless another key follows, outside any bracket. */
static const char *end_of_entry(const char *start)
{
    const char *end = next_line(start);
    i64 depth = 0;

    while (*end == ' ')
        end = next_line(end);
    for (const char *at = start; at < end; at++)
        depth += ((*at == '[') | (*at == '{')) - ((*at == ']') | (*at == '}'));
    return islower((u8)*end) && !depth ? end : NULL;
}

static bool repeats(Entry earlier, const char *line)
{
    const size_t length = (size_t)(earlier.end - earlier.start);
    return !strncmp(line, earlier.start, length) && islower((u8)line[length]);
}

/* The first stays, since it says where the function starts. Returns the first line that it has not looked at. */
static const char *cut_repeated_entries(Abridger *abridger, const char *line)
{
    u32 count = 0;

    for (; islower((u8)*line) && !is_block_header(line); line = abridger->entries.at[count++].end) {
        if (count == abridger->entries.count)
            PUSH(abridger->arena, abridger->entries, {0});
        Entry *entry = &abridger->entries.at[count];
        const Entry earlier = *entry;
        const bool is_repeated = count && earlier.start && repeats(earlier, line);
        *entry = (Entry){line, is_repeated ? line + (earlier.end - earlier.start) : end_of_entry(line)};
        if (!entry->end)
            break;
        if (is_repeated)
            cut_out(abridger, *entry, earlier.start);
    }
    abridger->entries.count = count;
    return line;
}

bool starts_plain_document(const char *text, size_t key_at)
{
    const size_t length = strlen(MARKER);
    return key_at >= length && starts_with(text + key_at - length, MARKER) &&
           (key_at == length || text[key_at - length - 1] == '\n');
}

Abridgement abridge(Arena *arena, const char *text, size_t length)
{
    Abridger abridger = {arena, text, text, arena_reserve(arena, length + 1)};

    for (const char *line = text; *line;) {
        if (*line == '%' && !abridger.result.directive)
            abridger.result.directive = line;
        if (starts_with(line, MARKER))
            line = cut_repeated_entries(&abridger, next_line(line));
        else
            line = is_block_header(line) ? cut_block(&abridger, line) : next_line(line);
    }
    keep_until(&abridger, text + length);
    abridger.kept[abridger.result.length] = '\0';
    abridger.result.text = abridger.kept;
    return abridger.result;
}

size_t unabridged(const Abridgement *abridgement, u32 *passed, size_t at)
{
    const Cut *cuts = abridgement->cuts.at;

    while (*passed < abridgement->cuts.count && cuts[*passed].at <= at)
        ++*passed;
    while (*passed && cuts[*passed - 1].at > at)
        --*passed;
    return *passed ? at - cuts[*passed - 1].at + cuts[*passed - 1].end : at;
}
