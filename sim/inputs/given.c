#include "sim/inputs/given.h"

u32 given_value(Given *given, u32 kind, u64 place, u32 drawn)
{
    const u64 key = line_key(kind, place), word = place % LINE_BYTES / 4;

    if (!given)
        return drawn;
    if (given->is_recording) {
        if (drawn)
            ((GivenLine *)line_get(&given->lines, key, sizeof(GivenLine)))->words[word] = drawn;
        return drawn;
    }
    const GivenLine *line = line_find(&given->lines, key);
    return line ? line->words[word] : 0;
}

void given_row(Given *given, GivenKind kind, u32 name, u32 *row, u32 lanes)
{
    if (!given)
        return;
    for (u32 lane = 0; lane < lanes; lane++)
        row[lane] = given_value(given, kind, given_place(name, lane), row[lane]);
}
