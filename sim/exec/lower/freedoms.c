/* The steps that mark what an instruction leaves open, each with its row of the table of excuses. */
#include "sim/exec/lower/lower.h"

static bool binds(const Lower *l, ExcuseId excuse)
{
    return l->options.is_original ||
           (l->options.has_freedoms && excuse_of(excuse)->binds == BOTH_SIDES && inst_is_generic(l->inst));
}

void undefined_if(Lower *l, Val condition, ExcuseId excuse)
{
    if (never(condition) || !binds(l, excuse))
        return;
    stop_if(l, condition, WAVE_UNDEFINED, excuse_of(excuse)->text);
    LAST(l->program->ops).lane = (u16)excuse;
}

static Val marked(Lower *l, LaneId marker, Val word, Val condition, u32 bits, ExcuseId excuse)
{
    if (never(condition) || !l->options.has_freedoms || !binds(l, excuse))
        return low(word);
    const Val result = emit(l, marker, word, condition, NOTHING, bits);
    LAST(l->program->ops).data = excuse_of(excuse);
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
