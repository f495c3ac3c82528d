#include "sim/exec/launch.h"

#include <stdlib.h>

enum { MOST_HIDDEN_BYTES = 4096 };

/* Before code object 5, they hold only what is zero here. */
static bool has_launch_in_hidden_arguments(const Function *function)
{
    const u32 version = function->module->ir.code_object_version;
    return version ? version >= CODE_OBJECT_5 : !release_predates(function->release, SINCE_CODE_OBJECT_5);
}

static u32 hidden_bytes(const Function *function)
{
    const char *asked = ir_attribute(function->ir, "amdgpu-implicitarg-num-bytes");
    const u32 usual = has_launch_in_hidden_arguments(function) ? HIDDEN_BYTES : HIDDEN_BYTES_BEFORE_5;

    return asked ? MAX(usual, (u32)MIN(strtoul(asked, NULL, 10), MOST_HIDDEN_BYTES)) : usual;
}

KernargLayout kernarg_layout(const Function *function, u32 explicit_bytes)
{
    const Os os = function->module->ir.os;
    const u32 start = os == OS_NONE ? BARE_BYTES : 0;
    const u32 hidden = round_up(explicit_bytes, os_launches_as_hsa(os) ? 8 : 4) + start;

    return (KernargLayout){start, hidden, hidden + hidden_bytes(function)};
}

static void put(const Region *region, u32 offset, u64 value, u32 bytes)
{
    memcpy(region->bytes + offset, &value, bytes);
}

static void describe_hidden(const Geometry *geometry, u32 dimensions, const Region *kernargs, u32 hidden)
{
    for (u32 axis = 0; axis < 3; axis++) {
        put(kernargs, hidden + HIDDEN_BLOCK_COUNT + axis * 4, geometry->grid[axis], 4);
        put(kernargs, hidden + HIDDEN_GROUP_SIZE + axis * 2, geometry->block[axis], 2);
    }
    put(kernargs, hidden + HIDDEN_GRID_DIMS, dimensions, 2);
    put(kernargs, hidden + HIDDEN_PRIVATE_BASE, APERTURE_PRIVATE, 4);
    put(kernargs, hidden + HIDDEN_SHARED_BASE, APERTURE_SHARED, 4);
    put(kernargs, hidden + HIDDEN_QUEUE_PTR, (u64)REGION_QUEUE << 32, 8);
}

void describe_dispatch(const Function *function, const Geometry *geometry, KernargLayout layout, const Region *regions)
{
    const Region *kernargs = &regions[0], *packet = &regions[REGION_DISPATCH - REGION_FIRST],
                 *queue = &regions[REGION_QUEUE - REGION_FIRST];
    u32 dimensions = 1;

    for (u32 axis = 0; axis < 3; axis++) {
        const u64 items = (u64)geometry->grid[axis] * geometry->block[axis];
        if (items > 1)
            dimensions = axis + 1;
        put(packet, PACKET_WORKGROUP_SIZE + axis * 2, geometry->block[axis], 2);
        put(packet, PACKET_GRID_SIZE + axis * 4, items, 4);
        if (layout.explicit_start) {
            put(kernargs, BARE_GROUP_COUNT + axis * 4, geometry->grid[axis], 4);
            put(kernargs, BARE_GLOBAL_SIZE + axis * 4, items, 4);
            put(kernargs, BARE_LOCAL_SIZE + axis * 4, geometry->block[axis], 4);
        }
    }
    if (has_launch_in_hidden_arguments(function))
        describe_hidden(geometry, dimensions, kernargs, layout.hidden_start);
    put(packet, PACKET_SETUP, dimensions, 2);
    put(packet, PACKET_PRIVATE_SIZE, function->stack_size, 4);
    put(packet, PACKET_GROUP_SIZE, function->lds_size, 4);
    put(packet, PACKET_KERNARG_ADDRESS, (u64)REGION_KERNARG << 32, 8);
    put(queue, QUEUE_SHARED_BASE, APERTURE_SHARED, 4);
    put(queue, QUEUE_PRIVATE_BASE, APERTURE_PRIVATE, 4);
}

void describe_lds(const Program *program, u32 dynamic_bytes, KernargLayout layout, const Region *regions)
{
    put(&regions[REGION_DISPATCH - REGION_FIRST], PACKET_GROUP_SIZE, (u64)program->lds_size + dynamic_bytes, 4);
    if (has_launch_in_hidden_arguments(program->function))
        put(&regions[0], layout.hidden_start + HIDDEN_DYNAMIC_LDS_SIZE, dynamic_bytes, 4);
}

u8 *symbol_contents(Arena *arena, const Module *module, const Module *first, const IrSymbol *symbol)
{
    if (!symbol->bytes && !symbol->is_zero && !symbol->undefined.count)
        return NULL;
    const Region region = {NEW(arena, u8, symbol->size + REGION_PADDING), symbol->size};
    if (symbol->bytes)
        memcpy(region.bytes, symbol->bytes, symbol->size);
    EACH(relocation, symbol->relocations) {
        const IrSymbol *target = ir_find(&module->ir, relocation->symbol);
        put(&region, relocation->offset,
            target && target->absolute_address >= 0 ? (u64)target->absolute_address
                                                    : symbol_address(symbol_number(module, first, relocation->symbol)),
            relocation->size);
    }
    return region.bytes;
}

/* It then gets what that asks for, and no more. */
static bool has_descriptor(const Function *function) { return function->emission && function->emission->allotment; }

static bool is_taken(const Function *function, PhysReg reg)
{
    for (u32 i = 0; i < ARG_COUNT; i++)
        if (function->arguments[i].reg.bits && phys_overlap(function->arguments[i].reg, reg) &&
            function->arguments[i].mask == ~0U)
            return true;
    return false;
}

/* The hardware then leaves Z's half of the register zero, and llc reads Y from all of it (getPreloadedValue). */
static bool declines_group_z(const Function *function)
{
    return function->is_entry && ir_attribute(function->ir, launch_argument(ARG_GROUP_Z)->waiver);
}

/* The registers are the hardware's choice, so not every release lists them. */
static void bind_architected_ids(Arena *arena, Bindings *bindings, const Program *program, u32 wanted)
{
    const Place x = program->units[UNIT_GROUP_X], yz = program->units[UNIT_GROUP_YZ],
                wave = program->units[UNIT_WAVE_ID];

    if (x.slot && wanted >> ARG_GROUP_X & 1)
        PUSH(arena, *bindings, {x, ARG_GROUP_X});
    if (yz.slot && wanted & (1U << ARG_GROUP_Y | 1U << ARG_GROUP_Z))
        PUSH(arena, *bindings, {yz, ARG_GROUP_Y, .packs_groups = !declines_group_z(program->function)});
    if (wave.slot && wanted >> ARG_WAVE_ID & 1)
        PUSH(arena, *bindings, {wave, ARG_WAVE_ID, .shift = WAVE_ID_SHIFT});
}

/* A function that says that it preloads nothing is believed, unless its peer's release could not have said otherwise.
 */
static u32 preloaded_words(const Function *function, const Function *peer)
{
    const bool follows_peer =
        !function->preloaded_sgprs && !has_descriptor(function) && peer && peer->preload_is_inferred;
    return MIN((follows_peer ? peer : function)->preloaded_sgprs, (u32)USER_SGPRS);
}

static void bind_registers(Arena *arena, Bindings *bindings, const Program *program, const Function *peer, u8 argument)
{
    const Function *function = program->function;
    ArgumentPlace place = function->arguments[argument];

    if (!place.reg.bits && peer && !has_descriptor(function) && !is_taken(function, peer->arguments[argument].reg))
        place = peer->arguments[argument];
    if (!place.reg.bits)
        return;

    const u32 words = argument == ARG_PRELOAD ? preloaded_words(function, peer) : words_for(place.reg.bits);
    const u8 shift = (u8)(place.mask ? __builtin_ctz(place.mask) : 0);
    for (u32 word = 0; word < MIN(words, (u32)UNIT_COUNT - place.reg.unit); word++) {
        const Place slot = program->units[place.reg.unit + word];
        bool shares_word = false;
        if (!slot.slot)
            continue;
        EACH(earlier, *bindings)
            shares_word |= earlier->place.slot == slot.slot;
        PUSH(arena, *bindings, {slot, argument, (u8)word, shift, shares_word});
    }
}

Bindings bind_arguments(Arena *arena, const Program *program, const Function *peer, u32 wanted)
{
    Bindings bindings = {0};

    for (u8 argument = 0; argument < (u8)ARG_COUNT; argument++) {
        const LaunchValue *value = &program->launch_values[argument];
        for (u32 word = 0; word < COUNT(value->place); word++)
            if (value->place[word].slot)
                PUSH(arena, bindings, {value->place[word], argument, (u8)word, 0, false});
        if (wanted >> argument & 1)
            bind_registers(arena, &bindings, program, peer, argument);
    }
    if (program->function->target.architected_sgprs)
        bind_architected_ids(arena, &bindings, program, wanted);
    return bindings;
}

u64 wave_item_ids(const Geometry *geometry, u32 wave, u32 lanes, u32 ids[3][MAX_LANES])
{
    const u32 *block = geometry->block, first = wave * lanes, count = MIN(block_items(geometry) - first, lanes);
    u32 x = first % block[0], y = first / block[0] % block[1], z = first / block[0] / block[1];

    for (u32 lane = 0; lane < lanes; lane++) {
        ids[0][lane] = x;
        ids[1][lane] = y;
        ids[2][lane] = z;
        if (lane + 1 >= count)
            continue;
        x++;
        if (x == block[0]) {
            x = 0;
            y++;
        }
        if (y == block[1]) {
            y = 0;
            z++;
        }
    }
    return low_bits(count);
}

/* What a binding other than a work-item's id gives. */
static u32 scalar_argument(Target target, const Binding *binding, const WaveStart *start)
{
    u32 preloaded = 0;

    switch (binding->argument) {
    case ARG_KERNARG_PTR:
        return binding->word ? REGION_KERNARG : 0;
    case ARG_IMPLICIT_PTR:
        return binding->word ? REGION_KERNARG : start->layout.hidden_start;
    case ARG_DISPATCH_PTR:
        return binding->word ? REGION_DISPATCH : 0;
    case ARG_QUEUE_PTR:
        return binding->word ? REGION_QUEUE : 0;
    case ARG_GROUP_X:
    case ARG_GROUP_Y:
    case ARG_GROUP_Z:
        return group_argument(&target, binding, start->group);
    case ARG_WAVE_ID:
        return start->wave_id << binding->shift;
    case ARG_PRELOAD:
        memcpy(&preloaded, start->kernargs + start->layout.explicit_start + binding->word * sizeof preloaded,
               sizeof preloaded);
        return preloaded;
    default:
        return 0;
    }
}

static void write_item_ids(Wave *wave, const Binding *binding, const u32 *restrict ids)
{
    u32 *restrict slots = wave->file + binding->place.slot;
    const u32 kept = binding->shares_word ? ~0U : 0, shift = binding->shift;
    const size_t lanes = wave->lanes;

    if (!kept && !shift) {
        memcpy(slots, ids, lanes * sizeof *slots);
        return;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        slots[lane] = (slots[lane] & kept) | ids[lane] << shift;
}

Place stack_pointer_at_start(const Program *program)
{
    const bool is_given = !program->function->is_entry || program->stack_unit == UNIT_SP;
    return is_given ? program->units[program->stack_unit] : (Place){0};
}

void start_wave(Wave *wave, const Bindings *bindings, const WaveStart *start)
{
    const Program *program = wave->program;
    const Function *function = program->function;

    EACH(binding, *bindings) {
        if (argument_is_item_id(binding->argument) && binding->place.is_row)
            write_item_ids(wave, binding, start->items[binding->argument - ARG_ITEM_X]);
        else
            wave_fill(wave, binding->place, scalar_argument(function->target, binding, start));
    }
    wave_fill(wave, stack_pointer_at_start(program), start->frame_base << stack_shift(function->target));
    wave_fill(wave, program->units[UNIT_MODE], function->mode);
    for (u32 i = 0; i < COUNT(program->assembly_runs); i++)
        wave_fill(wave, program->assembly_runs[i], 0);
    wave_set_exec(wave, start->exec);
    wave_restart(wave);
}
