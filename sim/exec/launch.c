#include "sim/exec/launch.h"

KernargLayout kernarg_layout(const Function *function, u32 explicit_bytes)
{
    /* With no known runtime, the launch sizes come first. */
    const char *triple = function->module->ir.triple ? function->module->ir.triple : "amdhsa";
    const u32 start = strstr(triple, "amdhsa") || strstr(triple, "amdpal") || strstr(triple, "mesa3d") ? 0 : 36;
    const u32 hidden = round_up(explicit_bytes, strstr(triple, "amdhsa") ? 8 : 4) + start;

    return (KernargLayout){start, hidden, hidden + HIDDEN_ARGUMENT_BYTES};
}

static void put(const Region *region, u32 offset, u64 value, u32 bytes)
{
    memcpy(region->bytes + offset, &value, bytes);
}

/* The offsets are those of code object version 5 and of the HSA packet and queue. */
void describe_dispatch(const Function *function, const Geometry *geometry, KernargLayout layout, const Region *regions)
{
    const Region *kernargs = &regions[0], *packet = &regions[REGION_DISPATCH - REGION_FIRST],
                 *queue = &regions[REGION_QUEUE - REGION_FIRST];
    const u32 hidden = layout.hidden_start;
    u32 dimensions = 1;

    for (u32 axis = 0; axis < 3; axis++) {
        const u64 items = (u64)geometry->grid[axis] * geometry->block[axis];
        dimensions = items > 1 ? axis + 1 : dimensions;
        put(kernargs, hidden + axis * 4, geometry->grid[axis], 4);
        put(kernargs, hidden + 12 + axis * 2, geometry->block[axis], 2);
        put(packet, 4 + axis * 2, geometry->block[axis], 2);
        put(packet, 12 + axis * 4, items, 4);
        if (layout.explicit_start) {
            put(kernargs, axis * 4, geometry->grid[axis], 4);
            put(kernargs, 12 + axis * 4, items, 4);
            put(kernargs, 24 + axis * 4, geometry->block[axis], 4);
        }
    }
    put(kernargs, hidden + 64, dimensions, 2);
    put(kernargs, hidden + 192, APERTURE_PRIVATE, 4);
    put(kernargs, hidden + 196, APERTURE_SHARED, 4);
    put(kernargs, hidden + 200, (u64)REGION_QUEUE << 32, 8);
    put(packet, 2, dimensions, 2);
    put(packet, 24, function->stack_size, 4);
    put(packet, 28, function->lds_size, 4);
    put(packet, 40, (u64)REGION_KERNARG << 32, 8);
    put(queue, 64, APERTURE_SHARED, 4);
    put(queue, 68, APERTURE_PRIVATE, 4);
}

u8 *symbol_contents(Arena *arena, const Module *module, const Module *first, const IrSymbol *symbol)
{
    if (!symbol->bytes && !symbol->is_zero)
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

static bool is_taken(const Function *function, PhysReg reg)
{
    for (u32 i = 0; i < ARG_COUNT; i++)
        if (function->arguments[i].reg.bits && phys_overlap(function->arguments[i].reg, reg) &&
            function->arguments[i].mask == ~0U)
            return true;
    return false;
}

Bindings bind_arguments(Arena *arena, const Program *program, const Function *peer, u32 wanted)
{
    const Function *function = program->function;
    Bindings bindings = {0};

    for (u8 argument = 0; argument < (u8)ARG_COUNT; argument++) {
        ArgumentPlace place = function->arguments[argument];
        for (u8 word = 0; word < 2 && program->meanings[argument].place[word].slot; word++)
            PUSH(arena, bindings, {program->meanings[argument].place[word], argument, word, 0, false});
        if (!place.reg.bits && peer && !is_taken(function, peer->arguments[argument].reg))
            place = peer->arguments[argument];
        const u32 words = argument == ARG_PRELOAD ? MIN(function->preloaded_sgprs, 16U) : words_for(place.reg.bits);
        for (u8 word = 0;
             wanted >> argument & 1 && place.reg.bits && word < words && place.reg.unit + word < UNIT_COUNT; word++) {
            const Place slot = program->units[place.reg.unit + word];
            bool shares_word = false;
            EACH(earlier, bindings)
                shares_word |= earlier->place.slot == slot.slot;
            if (slot.slot)
                PUSH(arena, bindings,
                     {slot, argument, word, (u8)(place.mask ? __builtin_ctz(place.mask) : 0), shares_word});
        }
    }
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
        if (lane + 1 < count && ++x == block[0]) {
            x = 0;
            z += ++y == block[1];
            y %= block[1];
        }
    }
    return low_bits(count);
}

static u32 scalar_argument(const Binding *binding, const WaveStart *start)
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
        return start->group[binding->argument - ARG_GROUP_X];
    case ARG_PRELOAD:
        memcpy(&preloaded, start->kernargs + binding->word * sizeof preloaded, sizeof preloaded);
        return preloaded;
    default:
        return 0;
    }
}

void start_wave(Wave *wave, const Bindings *bindings, const WaveStart *start)
{
    const Program *program = wave->program;
    const Function *function = program->function;

    EACH(binding, *bindings) {
        u32 *restrict slots = wave->file + binding->place.slot;
        if (binding->argument < ARG_ITEM_X || binding->argument > ARG_ITEM_Z || !binding->place.is_row) {
            wave_fill(wave, binding->place, scalar_argument(binding, start));
            continue;
        }
        const u32 *restrict ids = start->items[binding->argument - ARG_ITEM_X], kept = binding->shares_word ? ~0U : 0,
                            shift = binding->shift;
        if (!kept && !shift)
            memcpy(slots, ids, wave->lanes * sizeof *slots);
        for (size_t lane = 0, count = kept || shift ? wave->lanes : 0; lane < count; lane++)
            slots[lane] = (slots[lane] & kept) | ids[lane] << shift;
    }
    if (!function->is_entry || program->stack_unit == UNIT_SP)
        wave_fill(wave, program->units[program->stack_unit],
                  start->frame_base * (function->target.flat_scratch ? 1 : wave->lanes));
    wave_fill(wave, program->units[UNIT_MODE], function->mode);
    wave_set_exec(wave, start->exec);
    wave_restart(wave);
}
