/* What a wave asks of the device around it: the time, where it runs, messages and global wave sync. */
#include "sim/lower/control/device.h"

#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"
#include "sim/lower/build/masks.h"
#include "sim/lower/build/registers.h"
#include "sim/lower/control/events.h"
#include "sim/lower/lowerings.h"

/* Made-up times. Each word differs from the others, so that mixing them up shows. */
static const u64 clock_starts[] = {[CLOCK_CYCLES] = 0x00000123456789abULL, [CLOCK_REAL_TIME] = 0x0000007654321001ULL};
enum { TICKS_PER_READ = 1021, SHORT_CLOCK_BITS = 20 };

/* Lanes count their own reads, so the order in which the sides of a branch run changes nothing. */
static Val clock_reads(Lower *l)
{
    if (!l->program->clock_reads)
        l->program->clock_reads = new_slots(l, ROW, 1);
    return value_at((Place){l->program->clock_reads, true});
}

static Val time_now(Lower *l, Clock clock)
{
    return OP3(mad_u64, first_lane(l, clock_reads(l)), constant(TICKS_PER_READ), constant(clock_starts[clock]));
}

static Val read_clock(Lower *l, Clock clock)
{
    queue_write(l, clock_reads(l), OP2(add, clock_reads(l), constant(1)));
    return time_now(l, clock);
}

void lower_clock(Lower *l, const Inst *inst)
{
    const Val time = read_clock(l, l->argument);

    if (inst_is(inst, OP_G_READCYCLECOUNTER) && target_has(l->target, HAS_GFX11_ONLY))
        set_result(l, 0, bit_field(l, low(time), 0, SHORT_CLOCK_BITS, false));
    else
        set_result(l, 0, time);
}

static bool tells_place(Target target, u32 id)
{
    if (target_has(target, HAS_GFX10))
        return id == HWREG_HW_ID1 || id == HWREG_HW_ID2;
    return id == HWREG_HW_ID || (id == HWREG_XCC_ID && target_has(target, HAS_GFX940));
}

Val read_device_register(Lower *l, u32 id)
{
    if (id == HWREG_SHADER_CYCLES && target_has(l->target, HAS_GFX10_3)) {
        const Val time = low(read_clock(l, CLOCK_CYCLES));
        return target_has(l->target, HAS_GFX12) ? time : bit_field(l, time, 0, SHORT_CLOCK_BITS, false);
    }
    if (id == HWREG_SHADER_CYCLES_HI && target_has(l->target, HAS_GFX12))
        return high(time_now(l, CLOCK_CYCLES));
    if (!tells_place(l->target, id))
        unsupported(l, "%s of hardware register %u", inst_name(l->inst), id);
    /* The prologue then asks, to set room aside in scratch for the registers of a wave that is switched out. */
    if (ir_attribute(l->function->ir, "amdgpu-dynamic-vgpr-block-size"))
        unsupported(l, "the mode of dynamic VGPRs");
    stop_if(l, constant(1), STEP_STAND_IN, "the id of the unit that a wave runs on");

    const Val place = new_temp(l, SCALAR);
    Step *step = emit_step(l, STEP_INPUT);
    step->dst[0] = place.at[0];
    step->key = FIRST_HWREG_KEY + id;
    step->is_scalar = true;
    return low(place);
}

void lower_message_with_answer(Lower *l, const Inst *inst)
{
    const u32 message = immediate_at(l, inst_first_source(inst));

    if (message != MESSAGE_GET_REAL_TIME)
        unsupported(l, "%s of message %u", inst_name(inst), message);
    set_result(l, 0, read_clock(l, CLOCK_REAL_TIME));
}

/* An intrinsic and its instruction show the same words: the row that they stand for, what it goes to, and its data. */
static void request(Lower *l, Val destination, Val data)
{
    const Val words[REQUEST_WORDS] = {constant(l->argument), destination, data};
    Event *event = new_event(l, EVENT_NOP);

    for (u32 i = 0; i < REQUEST_WORDS; i++) {
        observe_value(l, event, words[i], OBSERVED_REQUEST + i);
        LAST(event->words).is_ambient = false;
    }
    emit_event(l, event);
}

static Val argument_of_wave(Lower *l, u32 index) { return first_lane(l, word_of(source_at(l, index), 0)); }

void lower_send_message(Lower *l, const Inst *inst)
{
    const u32 first = inst_first_source(inst), message = (u16)immediate_at(l, first), id = message % MESSAGE_IDS;
    const bool is_gfx11 = target_has(l->target, HAS_GFX11);

    if (is_gfx11 && message == MESSAGE_RELEASE_VGPRS && l->argument == OP_S_SENDMSG)
        return;
    /* These answer in EXEC. */
    if (!is_gfx11 && (id == MESSAGE_GET_DOORBELL || id == MESSAGE_GET_DISPATCH_ID))
        unsupported(l, "%s of message %u", inst_name(inst), message);
    request(l, constant(message), inst_is_generic(inst) ? argument_of_wave(l, first + 1) : read_unit(l, UNIT_M0));
}

void lower_halt(Lower *l, const Inst *inst)
{
    request(l, constant((u16)immediate_at(l, inst_first_source(inst))), NOTHING);
}

/* Any count comes from the first active lane. The resource is a field of M0 plus the offset, and wraps (LLVM's
 * selectDSGWSIntrinsic). */
void lower_global_wave_sync(Lower *l, const Inst *inst)
{
    enum { RESOURCE_IN_M0 = 16, RESOURCE_BITS = 6 };
    const u32 first = inst_first_source(inst), last = MAX(inst->explicit_count, first + 1) - 1;
    const Val resource = inst_is_generic(inst) ? argument_of_wave(l, last)
                                               : OP2(add, OP2(lshr, read_unit(l, UNIT_M0), constant(RESOURCE_IN_M0)),
                                                     constant(immediate_at(l, last)));

    stop_if(l, constant(1), STEP_STAND_IN, "global wave sync");
    request(l, bit_field(l, resource, 0, RESOURCE_BITS, false), last > first ? argument_of_wave(l, first) : NOTHING);
}
