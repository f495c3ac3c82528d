#include "sim/fuzz/draft.h"

#include "isa/mir/edit.h"
#include "isa/mir/print.h"

/* Recent values are favoured, so that instructions form chains. */
enum { RECENT_VALUES = 5, RECENT_TRIES = 6 };

const char *draft_class(const Draft *d, u8 files, u32 bits)
{
    if (files == FILE_SGPR)
        return bits == 32 ? "sreg_32_xm0_xexec" : "sreg_64_xexec";
    if (bits == 32)
        return files == FILE_AGPR ? "agpr_32" : "vgpr_32";
    return target_has(d->function->target, HAS_GFX90A) ? "vreg_64_align2" : "vreg_64";
}

u32 draft_register(Draft *d, u8 files, u32 bits)
{
    return function_new_vreg(d->function, draft_class(d, files, bits), (Llt){0});
}

u32 draft_offer(Draft *d, u32 vreg)
{
    PUSH(d->arena, d->values, vreg);
    return vreg;
}

void draft_line(Draft *d, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(d->out, "    %s\n", arena_vprintf(d->arena, format, arguments));
    va_end(arguments);
}

u32 draft_define(Draft *d, u8 files, u32 bits, const char *format, ...)
{
    const u32 vreg = draft_register(d, files, bits);
    va_list arguments;

    va_start(arguments, format);
    draft_line(d, "%%%u:%s = %s", vreg, draft_class(d, files, bits), arena_vprintf(d->arena, format, arguments));
    va_end(arguments);
    return vreg;
}

Operand draft_pick(Draft *d, u8 files, u32 bits)
{
    for (u32 tries = 0;; tries++) {
        const u32 reach = tries < RECENT_TRIES ? MIN(d->values.count, (u32)RECENT_VALUES) : d->values.count;
        Operand operand = use_of(d->values.at[d->values.count - 1 - draft_below(d, reach)]);
        const RegClass class = d->function->vregs.at[operand.index].class;
        if (!(class.files & files) || class.bits < bits)
            continue;
        operand.sub = class.bits > bits ? subreg_word(draft_below(d, 2)) : (SubReg){0};
        return operand;
    }
}

const char *draft_pick_text(Draft *d, u8 files, u32 bits)
{
    const Operand operand = draft_pick(d, files, bits);
    return operand_text(d->arena, d->function, &operand);
}
