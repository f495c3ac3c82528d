#include "isa/mir/pressure.h"

#include "isa/mir/query.h"

#include <stdlib.h>

u32 *pressure_of_file(Pressure *pressure, u8 files)
{
    if (files == FILE_SGPR)
        return &pressure->sgprs;
    return files == FILE_AGPR ? &pressure->agprs : &pressure->vgprs;
}

static void set_live(PressureWalk *walk, WordRange range, bool live)
{
    for (u32 word = range.first; word < range.first + range.count; word++) {
        if (!walk->file[word] || bit_test(walk->live, word) == live)
            continue;
        u32 *count = pressure_of_file(&walk->now, walk->file[word]);
        if (live) {
            bit_set(walk->live, word);
            walk->live_words++;
            *count += walk->weight[word];
        } else {
            bit_clear(walk->live, word);
            walk->live_words--;
            *count -= walk->weight[word];
        }
    }
}

static Pressure larger(Pressure a, Pressure b)
{
    return (Pressure){MAX(a.sgprs, b.sgprs), MAX(a.vgprs, b.vgprs), MAX(a.agprs, b.agprs)};
}

static u8 weight_in(PressureUnit unit, u32 register_bits)
{
    return unit == IN_HALVES && register_bits != 16 ? HALVES_PER_WORD : 1;
}

static void weigh_words(PressureWalk *walk)
{
    const Function *function = walk->liveness->function;
    bool is_allocated = true;

    EACH_INST(inst, function) {
        EACH_OPERAND(operand, inst) {
            is_allocated &= operand->kind != OPERAND_VIRTUAL;
            if (operand->kind != OPERAND_VIRTUAL || !(operand->flags & IS_DEF))
                continue;
            const VirtualReg *vreg = &function->vregs.at[operand->index];
            const WordRange words = words_named(walk->liveness, operand);
            const u8 files = vreg_files(vreg);
            memset(walk->file + words.first, files == FILE_SGPR || files == FILE_AGPR ? files : FILE_VGPR, words.count);
            memset(walk->weight + words.first, weight_in(walk->unit, vreg_bits(function, vreg)), words.count);
        }
    }
    if (!is_allocated && walk->unit == IN_WORDS)
        return;
    for (u32 unit = 0; unit < UNIT_COUNT; unit++) {
        if (unit_is_numbered(unit))
            walk->weight[unit] = weight_in(walk->unit, 32);
        if (unit_is_numbered(unit) || walk->unit == IN_HALVES)
            walk->file[unit] = unit_file(unit);
    }
}

PressureWalk pressure_walk_new(Arena *arena, const Liveness *liveness, PressureUnit unit)
{
    PressureWalk walk = {liveness, unit, NEW(arena, u8, liveness->word_count), NEW(arena, u8, liveness->word_count),
                         NEW(arena, u64, liveness->word_count / 64 + 1)};

    weigh_words(&walk);
    return walk;
}

void pressure_enter(PressureWalk *walk, const Block *block)
{
    EACH(word, walk->liveness->live_out[block->index])
        set_live(walk, (WordRange){*word, 1}, true);
}

void pressure_leave(PressureWalk *walk, const Block *block)
{
    EACH(word, walk->liveness->live_in[block->index])
        set_live(walk, (WordRange){*word, 1}, false);
    /* A half that is written and never read leaves its word marked. */
    if (walk->live_words)
        set_live(walk, (WordRange){0, walk->liveness->word_count}, false);
}

static void mark_sources(PressureWalk *walk, const Inst *inst)
{
    if (inst_is_phi(inst))
        return;
    EACH_OPERAND(operand, inst)
        set_live(walk, words_read(walk->liveness, inst, operand), true);
}

Pressure pressure_step_back(PressureWalk *walk, const Inst *inst, PressureVisitor *visit, void *context)
{
    if (inst_is(inst, OP_BUNDLE))
        return walk->now;
    /* A result needs its registers even if nothing reads it. */
    EACH_OPERAND(operand, inst)
        if (operand_defines(operand))
            set_live(walk, words_named(walk->liveness, operand), true);
    if (walk->unit == IN_HALVES && inst_clobbers_early(inst))
        mark_sources(walk, inst);
    const Pressure here = walk->now;
    if (visit)
        visit(context, inst, here, walk->live);
    EACH_OPERAND(operand, inst)
        set_live(walk, words_killed(walk->liveness, operand), false);
    mark_sources(walk, inst);
    return here;
}

Pressure pressure_walk_all(PressureWalk *walk, PressureVisitor *visit, void *context)
{
    const Function *function = walk->liveness->function;
    Pressure peak = {0};

    for (u32 index = function->blocks.count; index--;) {
        const Block *block = function->blocks.at[index];
        pressure_enter(walk, block);
        for (const Inst *inst = block->last; inst; inst = inst->prev) {
            peak = larger(peak, pressure_step_back(walk, inst, visit, context));
            peak = larger(peak, walk->now);
        }
        pressure_leave(walk, block);
    }
    return peak;
}

Pressure pressure_walk(const Liveness *liveness, PressureVisitor *visit, void *context)
{
    Arena arena = {0};
    PressureWalk walk = pressure_walk_new(&arena, liveness, IN_WORDS);
    const Pressure peak = pressure_walk_all(&walk, visit, context);

    arena_free(&arena);
    return peak;
}

static bool is_spill(const Function *function, const Inst *inst)
{
    const char *slot = strstr(inst->trailer, "into %stack.");

    if (inst->opcode->traits & SPILL)
        return !inst->results || inst_is(inst, OP_SI_SPILL_S32_TO_VGPR);
    if (!slot)
        return false;
    const u32 id = (u32)strtoul(slot + strlen("into %stack."), NULL, 10);
    for (u32 i = MIN(id + 1, function->stack.count); i > 0; i--) {
        const StackObject *object = &function->stack.at[i - 1];
        if (object->id <= id && !object->is_fixed)
            return object->id == id && object->is_spill;
    }
    return false;
}

static u32 scratch_bytes(const Function *function)
{
    u32 bytes = 0;

    EACH(object, function->stack)
        if (!object->is_fixed && !object->in_registers)
            bytes = round_up(bytes, object->align) + object->size;
    return function_frame_is_lowered(function) ? function->stack_size : bytes;
}

void count_physical(Pressure *used, const Operand *operand)
{
    const u32 unit = operand->phys.unit, end = unit + words_for(operand->phys.bits);

    if (unit >= UNIT_AGPR)
        used->agprs = MAX(used->agprs, end - UNIT_AGPR);
    else if (unit >= UNIT_VGPR)
        used->vgprs = MAX(used->vgprs, end - UNIT_VGPR);
    else if (unit < SGPR_COUNT)
        used->sgprs = MAX(used->sgprs, end - UNIT_SGPR);
}

/* A callee may use any of them, and so may the allocator. */
static void note_special_registers(const Function *function, Demand *demand)
{
    const bool sets_up_flat_scratch = function->arguments[ARG_FLAT_SCRATCH_INIT].reg.bits;

    EACH_INST(inst, function) {
        const bool calls = inst->opcode->traits & CALLS;
        demand->uses_vcc |= calls;
        demand->uses_flat_scratch |= calls;
        EACH_OPERAND(operand, inst) {
            demand->uses_vcc |= operand->kind == OPERAND_VIRTUAL || operand_covers(operand, UNIT_VCC) ||
                                operand_covers(operand, UNIT_VCC + 1);
            /* Every FLAT instruction names the register, but only reaches it where the kernel has set it up. */
            if (operand_covers(operand, UNIT_FLAT_SCR) || operand_covers(operand, UNIT_FLAT_SCR + 1))
                demand->uses_flat_scratch |= sets_up_flat_scratch || !(operand->flags & IS_IMPLICIT);
        }
    }
}

Demand function_demand(const Function *function, Pressure registers)
{
    const char *waves = ir_attribute(function->ir, "amdgpu-waves-per-eu"), *most = waves ? strchr(waves, ',') : NULL;
    Demand demand = {registers.sgprs, registers.vgprs, registers.agprs, function->lds_size,
                     .wave_cap = most ? (u32)strtoul(most + 1, NULL, 10) : 0};

    note_special_registers(function, &demand);
    function_block_sizes(function, &demand.least_block, &demand.most_block);
    return demand;
}

/* The convention puts these far up, however few registers a function needs. */
static bool is_linkage(const Function *function, const Operand *operand)
{
    return !function->is_entry && operand->phys.unit >= UNIT_RETURN_ADDRESS &&
           operand->phys.unit + operand_units(operand) <= UNIT_FRAME_POINTER + 1;
}

Resources function_resources(const Function *function) { return launch_resources(function, 0, 0); }

Resources launch_resources(const Function *function, u32 dynamic_lds, u32 block_items)
{
    Resources resources = {.instructions = function_instruction_count(function),
                           .scratch_bytes = scratch_bytes(function)};
    Pressure virtual = {0};

    EACH_INST(inst, function) {
        resources.spills += is_spill(function, inst);
        EACH_OPERAND(operand, inst) {
            if (operand->kind == OPERAND_PHYSICAL && !(inst->opcode->traits & META) && !is_linkage(function, operand))
                count_physical(&resources.registers, operand);
            else if (operand->kind == OPERAND_VIRTUAL)
                ++*pressure_of_file(&virtual, operand_files(function, operand));
        }
    }
    if (virtual.sgprs || virtual.vgprs || virtual.agprs) {
        Arena arena = {0};
        const Liveness liveness = liveness_compute(&arena, function);
        const Pressure peak = pressure_walk(&liveness, NULL, NULL), used = resources.registers;
        resources.registers =
            (Pressure){virtual.sgprs ? peak.sgprs : used.sgprs, virtual.vgprs ? peak.vgprs : used.vgprs,
                       virtual.agprs ? peak.agprs : used.agprs};
        arena_free(&arena);
    }

    Demand demand = function_demand(function, resources.registers);
    demand.lds_bytes = (u32)MIN((u64)demand.lds_bytes + dynamic_lds, UINT32_MAX);
    if (block_items)
        demand.least_block = demand.most_block = block_items;
    resources.occupancy = occupancy_of(function->target, demand);
    return resources;
}
