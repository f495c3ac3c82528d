/* Finds the instruction behind the value in question on each side, looking through moves. */
#include "isa/mir/print.h"
#include "sim/verify/comparison.h"

#include <inttypes.h>

enum { MOST_LOADS_SHOWN = 8 };

typedef struct {
    const Difference *difference;
    u32 side;
    u32 *writers; /* the serial that last wrote each slot */
    u32 culprit;
    i32 lane;
    Arena *arena;
    Counterexample *counterexample; /* where set, collects the first loads */
    const Side *owner;
    u32 loads_shown;
} Search;

static void note_store(Search *search, const Wave *wave, const Step *step, u64 lanes, const u64 *addresses)
{
    const Access *access = step->access;
    const Difference *difference = search->difference;
    const SparseMemory *memory = &search->owner->memory;

    EACH_BIT(lane, lanes) {
        u64 address = addresses[lane];
        const MemorySpace space = resolve_space(access->space, &address);
        const u64 offset = difference->spots[0].place + (u32)__builtin_ctz(difference->bits | 1U << 31) / 8 -
                           sparse_place(memory, wave->index, space, address, lane);
        if (space != difference->spots[0].space || offset >= access->bytes)
            continue;
        search->lane = (i32)lane;
        search->culprit =
            access->atomic || difference->kind == DIFFERS_IN_ACCESS || !search->writers[access->data[offset / 4]]
                ? step->serial
                : search->writers[access->data[offset / 4]];
    }
}

static void note_access(Search *search, const Wave *wave, const Step *step, u64 lanes, const u64 *addresses)
{
    const Access *access = step->access;
    const SparseMemory *memory = &search->owner->memory;

    if (access->stores && search->difference->is_in_memory)
        note_store(search, wave, step, lanes, addresses);
    if (!access->loads || !lanes)
        return;
    const u64 lane = lanes >> MAX(search->lane, 0) & 1 ? (u64)MAX(search->lane, 0) : (u64)__builtin_ctzll(lanes);
    for (u32 i = 0; i < words_for(access->bytes * 8); i++) {
        u64 address = addresses[lane] + i * 4ULL;
        const MemorySpace space = resolve_space(access->space, &address);
        search->writers[access->result[i]] = step->serial;
        if (search->counterexample && !access->within_frame && !memory->is_lent && address >> 32 != REGION_KERNARG &&
            search->loads_shown++ < MOST_LOADS_SHOWN)
            PUSH(search->arena, search->counterexample->inputs,
                 {arena_printf(search->arena, "%s[%#" PRIx64 "]", memory_space_name(space), address & ~(u64)3),
                  arena_printf(search->arena, "%#x",
                               sparse_initial_word(memory, space,
                                                   sparse_place(memory, wave->index, space, address & ~3ULL, lane)))});
    }
}

static const Step *follow_step(void *context, Wave *wave, const Step *step)
{
    Search *search = context;
    const Inst *inst = program_source(wave->program, step).inst;
    const u64 lanes = wave_mask(wave, step);
    u64 addresses[MAX_LANES];

    if (step->kind == STEP_MEMORY) {
        access_addresses(wave, step, addresses);
        note_access(search, wave, step, lanes, addresses);
    } else if (step_has(step, STEP_IS_PURE) && (step->is_scalar || search->lane < 0 || lanes >> search->lane & 1)) {
        const bool moves =
            step->kind == STEP_BROADCAST || (step->kind == STEP_LANES && step->lane_function == LANE_mov);
        const bool only_copies = moves && inst &&
                                 (inst->opcode->row->cost == COST_FREE || inst_is_phi(inst) ||
                                  step->serial == search->writers[step->src[0][0]]);
        const u32 writer =
            only_copies && search->writers[step->src[0][0]] ? search->writers[step->src[0][0]] : step->serial;
        for (u32 half = 0; half < step_result_words(step); half++)
            search->writers[step->dst[half]] = writer;
    }
    return step_run(wave, step);
}

static void follow_event(void *context, Wave *wave, const Step *step)
{
    Search *search = context;
    const Spot spot = search->difference->spots[search->side];
    const Record *record = &LAST(search->owner->shown[wave->index].records[step->event->kind]);

    if (wave->index == spot.wave && record == spot.record) {
        const ObservedWord *word = search->difference->kind == DIFFERS_IN_EVENTS ? NULL : spot_word(spot);
        const u32 writer = word ? search->writers[word->place.slot] : 0;
        search->culprit = writer ? writer : step->serial;
    }
}

static void search_side(Side *side, Search *search, Witness *witness)
{
    Arena scratch = {0};
    const Side before = *side;
    const Difference *difference = search->difference;

    search->owner = side;
    search->culprit = 0;
    search->writers = NEW(&scratch, u32, side->program->slot_count);
    side->follower = (Follower){search, follow_step, follow_event};
    side->memory_override = NULL;
    side_run(side);
    side->follower = before.follower;
    side->memory_override = before.memory_override;
    if (difference->serials[search->side])
        search->culprit = difference->serials[search->side];
    else if (search->side && difference->kind == DIFFERS_IN_EXEC)
        search->culprit = search->writers[SLOT_EXEC];
    else if (search->side && difference->kind == DIFFERS_IN_PRESERVED)
        search->culprit = search->writers[side->program->units[difference->loss.unit].slot];
    const Source source = side->program->sources.at[search->culprit];
    if (source.inst) {
        witness->inst = source.inst;
        witness->line = source.inst->line;
        witness->instruction = inst_text(search->arena, source.function, source.inst);
    }
    arena_free(&scratch);
}

/* The same runs again leave their records where the difference points. */
void find_culprits(Comparison *c, Arena *arena, Counterexample *counterexample)
{
    const Difference difference = c->difference;
    Search search = {&difference, 1, .lane = difference.lane, .arena = arena};

    search_side(difference.kind == DIFFERS_IN_POISON ? c->new_shadow->side : c->changed, &search,
                &counterexample->after);
    search.side = 0;
    search.counterexample = counterexample;
    search_side(c->shadow->side, &search, &counterexample->before);
    counterexample->lane = search.lane;
    c->culprit = search.culprit;
}
