#include "sim/hazards/duties.h"

#include "isa/mir/assembly.h"
#include "isa/mir/edit.h"
#include "sim/hazards/hazards.h"
#include "sim/hazards/waits.h"

Duties duties_of_pass(const char *pass)
{
    static const struct {
        const char *pass;
        Duties duties;
    } passes[] = {{"si-memory-legalizer", OWES_ORDERING},
                  {"si-insert-waitcnts", OWES_WAITS},
                  {"post-RA-hazard-rec", OWES_HAZARDS}};

    for (u32 i = 0; i < COUNT(passes); i++)
        if (!strcasecmp(pass, passes[i].pass))
            return passes[i].duties;
    return 0;
}

/* What a function holds that tells how far it has come. */
typedef struct {
    bool is_early; /* something in it cannot be emitted; nothing else is then set */
    u32 waits, soft_waits, covers, cache_controls;
    bool has_idle_nop; /* that is not there for the message after it */
    bool has_delays;   /* which come after the covers */
} Marks;

static bool cannot_be_emitted(const Inst *inst)
{
    const Opcode *opcode = inst->opcode;

    if (opcode->traits & META)
        return false;
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL || operand->kind == OPERAND_FRAME)
            return true;
    return inst_is_generic(inst) || inst_is(inst, OP_COPY) || inst_is(inst, OP_ATOMIC_FENCE) ||
           inst_is(inst, OP_ADJCALLSTACKUP);
}

/* The memory legalizer writes these, and wait insertion drops them or makes them firm. */
static bool is_soft_wait(const Inst *inst)
{
    return inst_is(inst, OP_S_WAITCNT_lds_direct) ||
           (inst->opcode->form & FORM_VARIANT && operation_waits(inst->opcode->id));
}

static bool is_cover(const Inst *inst)
{
    return inst_is(inst, OP_S_NOP) || inst_is(inst, OP_S_WAITCNT_DEPCTR) ||
           (inst_is(inst, OP_V_NOP) && !inst->opcode->dual[0]);
}

static Marks marks_of(const Function *function)
{
    Marks marks = {0};

    EACH_INST(inst, function) {
        if (cannot_be_emitted(inst))
            return (Marks){.is_early = true};
        marks.soft_waits += is_soft_wait(inst);
        marks.waits += inst->opcode->row->cost == COST_WAIT && operation_waits(inst->opcode->id);
        marks.covers += is_cover(inst);
        marks.cache_controls += (inst->opcode->traits & CONTROLS_CACHE) != 0;
        marks.has_idle_nop |=
            inst_is(inst, OP_S_NOP) && inst->count == 1 && !(inst->next && inst_is(inst->next, OP_S_SENDMSG));
        marks.has_delays |= inst_is(inst, OP_S_DELAY_ALU);
    }
    return marks;
}

static u32 count_hazards(const Function *function)
{
    Arena scratch = {0};
    const u32 count = find_hazards(&scratch, function).count;

    arena_free(&scratch);
    return count;
}

static u32 count_hazards_without_covers(const Function *function)
{
    Function *bare = function_clone(function);

    EACH(block, bare->blocks) {
        for (Inst *inst = (*block)->first, *next; inst; inst = next) {
            next = inst->next;
            if (is_cover(inst))
                inst_erase(inst);
        }
    }
    const u32 count = count_hazards(bare);
    function_free(bare);
    return count;
}

/* Tests use no-ops as filler, so without inserted waits a cover counts only if some hazard needs it. */
static bool shows_hazards_covered(const Function *function, Marks marks, bool has_inserted_waits)
{
    if (has_inserted_waits && (marks.has_idle_nop || marks.has_delays))
        return true;
    if (!has_inserted_waits && !marks.covers)
        return false;
    const u32 open = count_hazards(function);
    if (has_inserted_waits && !open)
        return true;
    return marks.covers && count_hazards_without_covers(function) > 2 * open;
}

/* Early code may have waits too, which its author asked for. They leave most loads uncovered, and seldom stand right
 * before a user. */
static Duties shown_by(const Function *function, Marks marks)
{
    Arena scratch = {0};

    if (function->emission)
        return OWES_ALL;
    if (marks.is_early)
        return 0;
    if (marks.soft_waits)
        return OWES_ORDERING;
    const WaitSurvey survey = marks.waits ? survey_waits(&scratch, function) : (WaitSurvey){0};
    const bool has_inserted_waits = survey.placed > survey.missing.count;
    const bool keeps_waits = has_inserted_waits || (marks.waits && !survey.missing.count);
    arena_free(&scratch);
    return (keeps_waits ? OWES_ORDERING | OWES_WAITS : 0) |
           (shows_hazards_covered(function, marks, has_inserted_waits) ? OWES_HAZARDS : 0);
}

Duties duties_shown(const Function *function) { return shown_by(function, marks_of(function)); }

/* Of the original's duties, those that the new code has not plainly gone back before. */
static Duties carried_over(Duties original, Marks changed)
{
    if (changed.is_early)
        return 0;
    return changed.soft_waits ? original & OWES_ORDERING : original;
}

Owed owed_after_passes(const Function *original, const Function *changed, Duties started)
{
    const Duties kept = !original || started == OWES_ALL ? 0 : duties_shown(original) & (Duties)~started;

    return (Owed){kept, started | (kept ? carried_over(kept, marks_of(changed)) : 0)};
}

/* Each duty that the new code may have come to: it has gained what that duty's pass inserts. */
static Duties gained_marks(Marks before, Marks after)
{
    const bool has_new_waits = after.waits > before.waits || before.soft_waits;
    const bool has_new_ordering = after.soft_waits > before.soft_waits || after.cache_controls > before.cache_controls;

    if (before.is_early)
        return OWES_ALL;
    return (has_new_ordering ? OWES_ORDERING : 0) | (has_new_waits ? OWES_WAITS : 0) |
           (after.covers > before.covers ? OWES_HAZARDS : 0);
}

/* Its own MIR owed all that it does. What inline assembly does is no longer to be told from the compiler's work. */
static Owed owed_by_emitted(Duties shown_by_original, const Function *changed)
{
    const Function *source = changed->emission->source;

    if (source && function_assembles_text(source))
        return (Owed){OWES_ORDERING, OWES_ORDERING};
    return (Owed){source ? OWES_ALL : shown_by_original, OWES_ALL};
}

Owed owed_by_appearance(const Function *original, const Function *changed)
{
    const Marks before = marks_of(original), after = marks_of(changed);
    const Duties kept = shown_by(original, before), possible = gained_marks(before, after) & (Duties)~kept;

    if (changed->emission)
        return owed_by_emitted(kept, changed);
    return (Owed){kept, carried_over(kept, after) | (possible ? shown_by(changed, after) & possible : 0)};
}
