#include "sim/fuzz/steering.h"

#include "isa/names.h"

#include <math.h>

enum {
    RARE_BELOW = 8,    /* functions that have an opcode */
    MOST_HALVINGS = 8, /* of a wasteful choice's weight */
    NOVELTY_GAIN = 6,  /* the most that rare opcodes add to a weight */
};

/* At each use of a choice, its record of rare opcodes fades by this share. */
static const double FADING = 0.125;

typedef struct {
    double weight;
    double novelty; /* from 0 to 1: how many of its latest functions had rare opcodes */
    double waste;   /* wasted functions, beyond its share of all those */
    u64 last_function;
} Choice;

typedef struct {
    u64 functions, last_function;
} OpcodeCount;

struct Steering {
    Arena *arena;
    Choice *choices;
    u32 choice_count, opcode_count;
    Names opcodes;
    u64 functions, wasted;
};

Steering *steering_new(Arena *arena, u32 choices)
{
    Steering *steering = NEW(arena, Steering, 1);

    *steering = (Steering){arena, NEW(arena, Choice, choices), choices};
    steering_update(steering);
    return steering;
}

double steering_weight(const Steering *steering, u32 choice) { return steering->choices[choice].weight; }

u32 steering_opcodes(const Steering *steering) { return steering->opcode_count; }

/* Returns whether it is still rare. */
static bool count_opcode(Steering *steering, const char *name)
{
    OpcodeCount *count = names_get(&steering->opcodes, name);

    if (!count) {
        count = NEW(steering->arena, OpcodeCount, 1);
        names_add(steering->arena, &steering->opcodes, arena_printf(steering->arena, "%s", name), strlen(name), count);
        steering->opcode_count++;
    }
    count->functions += count->last_function != steering->functions;
    count->last_function = steering->functions;
    return count->functions < RARE_BELOW;
}

void steering_learn(Steering *steering, Indexes choices, Strings opcodes, bool is_wasted)
{
    bool has_rare = false;

    steering->functions++;
    steering->wasted += is_wasted;
    EACH(name, opcodes)
        has_rare |= count_opcode(steering, *name);
    const double usual_waste = (double)steering->wasted / (double)steering->functions;
    EACH(number, choices) {
        Choice *choice = &steering->choices[*number];
        if (choice->last_function == steering->functions)
            continue;
        choice->last_function = steering->functions;
        choice->novelty += FADING * (has_rare - choice->novelty);
        choice->waste += is_wasted - usual_waste;
    }
}

/* A choice that keeps meeting one bug halves its odds each time, so that the repeats grow with the logarithm of the
 * campaign's length. One that is only in that choice's company stays near its share. */
void steering_update(Steering *steering)
{
    for (u32 i = 0; i < steering->choice_count; i++) {
        Choice *choice = &steering->choices[i];
        const int halvings = (int)MIN(MAX(choice->waste - 1, 0), MOST_HALVINGS);
        choice->weight = ldexp(1 + NOVELTY_GAIN * choice->novelty, -halvings);
    }
}
