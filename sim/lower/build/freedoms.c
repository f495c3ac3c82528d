#include "sim/lower/build/freedoms.h"

#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/wide.h"

void undefined_if(Lower *l, Val condition, ExcuseId excuse)
{
    Step *step = emit_test(l, STEP_ASSUME, condition);

    if (step)
        step->excuse = excuse_of(excuse);
}

static Val marked(Lower *l, LaneId marker, Val word, Val condition, u32 bits, ExcuseId excuse)
{
    if (never(condition))
        return low(word);
    const Val result = emit(l, marker, word, condition, NOTHING, bits);
    LAST(l->program->steps.latest).excuse = excuse_of(excuse);
    return result;
}

Val poison_if(Lower *l, Val value, Val condition, ExcuseId excuse)
{
    const Val lo = marked(l, LANE_poison_if, value, condition, 0, excuse);
    return pair(lo, marked(l, LANE_poison_if, high(value), condition, 0, excuse));
}

Wide wide_poison_if(Lower *l, Wide value, Val condition, ExcuseId excuse)
{
    const Wide result = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        result.words[i] = marked(l, LANE_poison_if, value.words[i], condition, 0, excuse);
    return result;
}

Val undefined_bits_if(Lower *l, Val value, u64 bits, Val condition, ExcuseId excuse)
{
    const Val lo = marked(l, LANE_undefine_if, value, (u32)bits ? condition : NOTHING, (u32)bits, excuse);
    return pair(lo,
                marked(l, LANE_undefine_if, high(value), bits >> 32 ? condition : NOTHING, (u32)(bits >> 32), excuse));
}

Wide wide_undefined_if(Lower *l, Wide value, Val condition, ExcuseId excuse)
{
    const Wide result = wide_zero(l, value.bits);

    for (u32 i = 0; i < words_for(value.bits); i++)
        result.words[i] = undefined_bits_if(l, value.words[i], (u32)low_bits(value.bits - i * 32), condition, excuse);
    return result;
}

static Val is_in_range(Lower *l, Val value, u32 bits, struct Range range)
{
    const Val above_low = OP2(and_b64, OP2(sub_u64, value, constant(range.low)), constant(low_bits(bits)));
    return COMPARE(u64, above_low, LESS, constant((range.high - range.low) & low_bits(bits)));
}

Wide poison_outside_ranges(Lower *l, Wide value, const Promise *promise)
{
    const u32 bits = promise->bits;

    if (!promise->range_count || !bits || bits > 64)
        return value;
    const Wide result = wide_slice(l, value, 0, value.bits);
    for (u32 at = 0; at + bits <= value.bits; at += bits) {
        const Wide element = wide_slice(l, value, at, bits);
        Val is_outside = constant(1);
        for (u32 i = 0; i < promise->range_count; i++)
            is_outside = OP2(andn2, is_outside, is_in_range(l, narrow(element), bits, promise->ranges[i]));
        wide_place(l, result, wide_poison_if(l, element, is_outside, EXCUSE_value_range), at);
    }
    return result;
}

Wide with_promised_range(Lower *l, Wide loaded)
{
    const MemoryOperand *memory = l->inst->memory;

    if (!memory || memory->bits > loaded.bits)
        return loaded;
    Promise promise = {0};
    if (memory->range) {
        ir_add_ranges(&l->function->module->ir, memory->range - 1, &promise);
    } else if (memory->is_pointer && l->function->ir && l->function->ir->has_nonnull_loads) {
        /* MIR has lost which loads those are. The null of LDS and the stack is all ones. */
        promise.bits = memory->element_bits;
        promise_add_range(&promise, 1, promise.bits == 32 ? UINT32_MAX : 0);
    }
    return promise.bits == memory->element_bits || promise.bits == memory->bits
               ? poison_outside_ranges(l, loaded, &promise)
               : loaded;
}
