#include "isa/mir/excerpt.h"

#include "isa/mir/print.h"

#include <stdlib.h>

enum { CONTEXT_LINES = 6, LINES_AROUND_FAULT = 2, MOST_TEXT_LINES = 60, LARGEST_TABLE = 1 << 22 };

typedef struct {
    char sign;
    bool is_marked;
    const char *text;
} Line;

typedef VEC(Line) Lines;

static Lines lines_of(Arena *arena, const Function *function, char sign, u32 marked_line)
{
    Lines lines = {0};

    EACH_INST(inst, function)
        PUSH(arena, lines, {sign, marked_line && inst->line == marked_line, inst_text(arena, function, inst)});
    return lines;
}

static Line kept(Line line) { return (Line){' ', line.is_marked, line.text}; }

/* For each pair of tails, the length of their longest common subsequence. NULL where that table would be too large. */
static const u16 *common_lengths(Arena *arena, const Line *old, size_t old_count, const Line *new, size_t new_count)
{
    const size_t width = new_count + 1;

    if ((old_count + 1) * width > LARGEST_TABLE)
        return NULL;
    u16 *common = NEW(arena, u16, (old_count + 1) * width);
    for (size_t i = old_count; i--;) {
        u16 *row = common + i * width;
        const u16 *next_row = row + width;
        for (size_t j = new_count; j--;) {
            if (equals(old[i].text, new[j].text))
                row[j] = next_row[j + 1] + 1;
            else
                row[j] = MAX(next_row[j], row[j + 1]);
        }
    }
    return common;
}

/* Interleaves two runs along their longest common subsequence; where they are too long for that, one after the other.
 */
static void align(Arena *arena, Lines *merged, const Line *old, size_t old_count, const Line *new, size_t new_count)
{
    const size_t width = new_count + 1;
    const u16 *common = common_lengths(arena, old, old_count, new, new_count);

    for (size_t i = 0, j = 0; i < old_count || j < new_count;) {
        if (i < old_count && j < new_count && equals(old[i].text, new[j].text)) {
            PUSH(arena, *merged, kept(new[j++]));
            i++;
        } else if (i < old_count &&
                   (j == new_count || !common || common[(i + 1) * width + j] >= common[i * width + j + 1])) {
            PUSH(arena, *merged, old[i++]);
        } else {
            PUSH(arena, *merged, new[j++]);
        }
    }
}

static Lines difference(Arena *arena, Lines old, Lines new)
{
    Lines merged = {0};
    u32 head = 0, tail = 0;

    for (; head < MIN(old.count, new.count) && equals(old.at[head].text, new.at[head].text); head++)
        PUSH(arena, merged, kept(new.at[head]));
    while (head + tail < MIN(old.count, new.count) &&
           equals(old.at[old.count - 1 - tail].text, new.at[new.count - 1 - tail].text))
        tail++;
    align(arena, &merged, old.count ? old.at + head : NULL, old.count - head - tail, new.count ? new.at + head : NULL,
          new.count - head - tail);
    for (; tail; tail--)
        PUSH(arena, merged, kept(new.at[new.count - tail]));
    return merged;
}

static u32 distance(u32 a, u32 b) { return a > b ? a - b : b - a; }

const char *change_excerpt(Arena *arena, const Function *before, const Function *after, u32 line)
{
    Arena scratch = {0};
    const Lines new = lines_of(&scratch, after, before ? '+' : ' ', line);
    const Lines lines = before ? difference(&scratch, lines_of(&scratch, before, '-', 0), new) : new;
    u32 fault = 0, change = UINT32_MAX;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0; i < lines.count; i++)
        if (lines.at[i].is_marked)
            fault = i;
    /* A cause comes before its effect, so an earlier change beats any later one. */
    for (u32 i = 0; i < lines.count; i++)
        if (lines.at[i].sign != ' ' && (i <= fault || change == UINT32_MAX))
            change = i;
    for (u32 i = 0, next = 0; i < lines.count; i++) {
        if (distance(i, change) > CONTEXT_LINES && distance(i, fault) > (before ? LINES_AROUND_FAULT : CONTEXT_LINES))
            continue;
        fprintf(out, "%s%c%c %s\n", next && next != i ? "   ...\n" : "", lines.at[i].is_marked ? '>' : ' ',
                lines.at[i].sign, lines.at[i].text);
        next = i + 1;
    }
    arena_free(&scratch);
    return arena_adopt_stream(arena, out, &buffer);
}

static Lines signed_lines(Arena *arena, Strings texts, char sign)
{
    Lines lines = {0};

    EACH(text, texts)
        if ((*text)[strspn(*text, " ")])
            PUSH(arena, lines, {sign, false, *text + strspn(*text, " ")});
    return lines;
}

static bool is_near_change(Lines lines, u32 place)
{
    for (u32 i = place - MIN(place, (u32)LINES_AROUND_FAULT); i < MIN(place + LINES_AROUND_FAULT + 1, lines.count); i++)
        if (lines.at[i].sign != ' ')
            return true;
    return false;
}

const char *text_excerpt(Arena *arena, Strings before, Strings after)
{
    Arena scratch = {0};
    const Lines lines = difference(&scratch, signed_lines(&scratch, before, '-'), signed_lines(&scratch, after, '+'));
    u32 shown = 0, next = 0;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0; i < lines.count; i++) {
        if (!is_near_change(lines, i))
            continue;
        if (shown++ == MOST_TEXT_LINES) {
            fputs("   ...\n", out);
            break;
        }
        fprintf(out, "%s %c %s\n", next && next != i ? "   ...\n" : "", lines.at[i].sign, lines.at[i].text);
        next = i + 1;
    }
    arena_free(&scratch);
    return arena_adopt_stream(arena, out, &buffer);
}
