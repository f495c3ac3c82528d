#include "sim/verify/pairing.h"

#include "isa/mir/legality.h"
#include "isa/mir/query.h"

static bool has_fat_pointers(const IrSymbol *function)
{
    enum { FAT_BITS = 160, STRIDED_BITS = 192 };
    bool found = function->result.promise.bits == FAT_BITS || function->result.promise.bits == STRIDED_BITS;

    EACH(argument, function->arguments)
        found |= argument->promise.bits == FAT_BITS || argument->promise.bits == STRIDED_BITS;
    return found;
}

/* Each becomes a descriptor and an offset, which then go in other registers. */
static bool splits_fat_pointers(const Function *original, const Function *changed)
{
    return original->ir && changed->ir && has_fat_pointers(original->ir) && !has_fat_pointers(changed->ir);
}

static const Inst *rewritten_printf(const Program *original, const Function *changed)
{
    if (!ir_find(&changed->module->ir, "__printf_alloc"))
        return NULL;
    EACH_STEP(step, original->steps) {
        const Source source = program_source(original, step);
        const OutsideCall *call = step->kind == STEP_EVENT ? step->event->call : NULL;
        if (call && call->name && equals(call->name, "printf") && !source.function->selected && source.function->ir)
            return source.inst;
    }
    return NULL;
}

static bool names_symbol(const Function *function, const char *name)
{
    EACH_INST(inst, function)
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_SYMBOL && equals(operand->symbol, name))
                return true;
    return false;
}

static const IrSymbol *unplaced_variable(const Function *function, const Operand *operand)
{
    const IrSymbol *symbol = operand->kind == OPERAND_SYMBOL ? ir_find(&function->module->ir, operand->symbol) : NULL;
    const bool is_shared = symbol && (symbol->space == SPACE_LDS || symbol->space == SPACE_REGION);

    return is_shared && symbol->absolute_address < 0 ? symbol : NULL;
}

static Obstacle unstated_addresses(const Function *original, const Function *changed)
{
    const IrSymbol *first = NULL;

    EACH_INST(inst, original) {
        EACH_OPERAND(operand, inst) {
            const IrSymbol *symbol = unplaced_variable(original, operand);
            if (!symbol || symbol == first || (original->is_entry && symbol->space == SPACE_LDS))
                continue;
            if (names_symbol(changed, symbol->name))
                return (Obstacle){0};
            /* llc turns this into a trap (SIISelLowering.cpp, LowerGlobalAddress). */
            if (!original->is_entry)
                return (Obstacle){"LDS that no kernel allocates", inst};
            if (first)
                return (Obstacle){"the order in which selection lays out GDS", inst};
            first = symbol;
        }
    }
    return (Obstacle){0};
}

/* Emitted code stops by itself at a call through a pointer, and a callee's return shows nothing. */
static bool shows_frame_address(const Program *program, const Step *step)
{
    if (step->kind != STEP_EVENT)
        return step->kind == STEP_MEMORY && step->access->frame_words;
    const Event *event = step->event;
    if ((event->call && !event->call->name) || (event->only_outermost && step->serial >= program->own_sources))
        return false;
    EACH(word, event->words)
        if (word->is_frame_address)
            return true;
    return false;
}

/* Stack objects may move, and emitted code does not say where it has them. */
static Obstacle unstated_by_object(const Program *original, const Function *changed)
{
    const Emission *ours = original->function->emission, *theirs = changed->emission;

    if (ours && ours->obstacle)
        return (Obstacle){ours->obstacle};
    if (!theirs || theirs->obstacle || theirs->source || ours)
        return (Obstacle){theirs ? theirs->obstacle : NULL};
    EACH_STEP(step, original->steps)
        if (shows_frame_address(original, step))
            return (Obstacle){"a stack address that escapes emitted code, without its final MIR,",
                              program_source(original, step).inst};
    return (Obstacle){0};
}

Obstacle find_obstacle(const Program *original, const Function *changed)
{
    const Function *function = original->function;
    const Inst *printing = rewritten_printf(original, changed);
    const Obstacle unstated = unstated_by_object(original, changed);

    if (unstated.what)
        return unstated;
    if (splits_fat_pointers(function, changed))
        return (Obstacle){"a buffer fat pointer in a signature that llc has rewritten"};
    if (printing)
        return (Obstacle){"printf, once llc has turned it into the runtime's protocol,", printing};
    return function->ir && !function->legalized ? unstated_addresses(function, changed) : (Obstacle){0};
}

Judgement judge_obstacle(Arena *arena, Obstacle obstacle, bool is_in_original)
{
    return (Judgement){VERDICT_UNSUPPORTED, arena_printf(arena, "%s has no semantics", obstacle.what),
                       arena_printf(arena, "%s", obstacle.inst ? inst_name(obstacle.inst) : ""),
                       .original_is_blocked = is_in_original};
}

/* A load that lacks its wait is one fault, whichever instruction comes to use it first. */
static const char *rule_text(Arena *arena, Finding finding)
{
    if (finding.rule == RULE_WAIT && finding.earlier)
        return arena_printf(arena, "%s: for %s", rule_name(finding.rule), finding.earlier->opcode->row->name);
    return arena_printf(arena, "%s: %s", rule_name(finding.rule), finding.why);
}

Judgement judge_finding(Arena *arena, const Function *changed, Finding finding)
{
    return (Judgement){VERDICT_ILLEGAL,
                       arena_printf(arena, "%s: %s", rule_name(finding.rule), finding_message(arena, changed, finding)),
                       .line = finding.inst->line, .inst = finding.inst, .rule = rule_text(arena, finding)};
}

Judgement judge_legality(Arena *arena, const Function *original, const Function *changed)
{
    const Finding finding = legality_regression(original, changed);

    return finding.rule ? judge_finding(arena, changed, finding) : (Judgement){VERDICT_MATCH};
}
