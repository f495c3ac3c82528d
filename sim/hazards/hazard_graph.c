#include "sim/hazards/hazard_graph.h"

#include "isa/mir/query.h"

static const Operand *branch_target(const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_BLOCK && inst->opcode->traits & TERMINATOR)
            return operand;
    return NULL;
}

static bool ends_stretch(const Inst *inst) { return branch_target(inst) || inst->opcode->traits & (CALLS | EXITS); }

/* Each block has at least one stretch, and an empty one after a last instruction that ends another. */
static u32 *first_stretches(Arena *arena, const Function *function, u32 base)
{
    u32 *firsts = NEW(arena, u32, function->blocks.count);

    EACH(block, function->blocks) {
        firsts[(*block)->index] = base++;
        for (const Inst *inst = (*block)->first; inst; inst = inst->next)
            base += ends_stretch(inst);
    }
    return firsts;
}

/* `following` is the stretch after it in the layout. */
static void end_stretch(Arena *arena, Stretch *stretch, const u32 *firsts, u32 following)
{
    const Inst *inst = stretch_end(stretch);
    const Operand *target = branch_target(inst);
    const bool is_long_branch = inst_is(inst, OP_S_SETPC_B64) && inst->block->listed_successors.count;

    if (target)
        PUSH(arena, stretch->next, firsts[target->index]);
    if (is_long_branch)
        EACH(successor, inst->block->listed_successors)
            PUSH(arena, stretch->next, firsts[*successor]);
    if (!inst_is(inst, OP_S_BRANCH) && !inst_is_exit(inst))
        PUSH(arena, stretch->next, following);
    stretch->calls = inst->opcode->traits & CALLS;
    stretch->returns = inst_is_exit(inst) && !stretch->calls && !is_long_branch && !inst_is(inst, OP_S_ENDPGM);
}

static u32 add_body(Arena *arena, HazardGraph *graph, const Function *function)
{
    const u32 body = graph->bodies.count;
    const u32 *firsts = first_stretches(arena, function, graph->stretches.count);

    PUSH(arena, graph->bodies, (Body){graph->stretches.count});
    EACH(block, function->blocks) {
        PUSH(arena, graph->stretches, (Stretch){.body = body});
        for (const Inst *inst = (*block)->first; inst; inst = inst->next) {
            PUSH(arena, LAST(graph->stretches).footprints, footprint_of(arena, inst, function->target));
            if (ends_stretch(inst)) {
                end_stretch(arena, &LAST(graph->stretches), firsts, graph->stretches.count);
                PUSH(arena, graph->stretches, (Stretch){.body = body});
            }
        }
        if (block_falls_through(function, *block))
            PUSH(arena, LAST(graph->stretches).next, graph->stretches.count);
    }
    return body;
}

/* NULL unless the call names a function whose code the file holds. */
static const Function *callee_of(const Function *caller, const Inst *call)
{
    const Operand *named = call->results + 1 < call->explicit_count ? &call->operands[call->results + 1] : NULL;

    if (!named || named->kind != OPERAND_SYMBOL)
        return NULL;

    const IrSymbol *symbol = ir_find(&caller->module->ir, named->symbol);
    const Function *callee = module_find(caller->module, symbol ? symbol->name : named->symbol);
    if (!callee || !callee->blocks.count || callee->is_entry)
        return NULL;
    if (callee->target.processor != caller->target.processor || callee->target.lanes != caller->target.lanes)
        return NULL;
    return callee;
}

HazardGraph hazard_graph_of(Arena *arena, const Function *function)
{
    HazardGraph graph = {0};
    Names bodies = {0};

    add_body(arena, &graph, function);
    const u32 own = graph.stretches.count;
    for (u32 i = 0; i < own; i++) {
        const Stretch *stretch = &graph.stretches.at[i];
        const Function *callee = stretch->calls ? callee_of(function, stretch_end(stretch)) : NULL;
        if (!callee)
            continue;
        u32 *body = names_get(&bodies, callee->name);
        if (!body) {
            body = NEW(arena, u32, 1);
            *body = add_body(arena, &graph, callee);
            names_add(arena, &bodies, callee->name, strlen(callee->name), body);
        }
        graph.stretches.at[i].callee = *body;
        PUSH(arena, graph.bodies.at[*body].calls, i);
    }
    return graph;
}

/* Registers that share a place only make the answer "yes" more often. */
static u32 place_in_pairs(u32 unit) { return unit % ADDRESSABLE_VGPRS; }

static void add_read_pairs(ReadPairs *pairs, const Footprint *footprint)
{
    u64 read[ADDRESSABLE_VGPRS / 64] = {0};

    EACH(touch, footprint->touches)
        if (touch->use & USE_READ && touch->place == IN_VECTORS)
            for (u32 unit = extent_first_unit(touch->extent); unit <= extent_last_unit(touch->extent); unit++)
                bit_set(read, place_in_pairs(unit));
    for (u32 word = 0; word < COUNT(read); word++)
        EACH_BIT(bit, read[word])
            for (u32 other = 0; other < COUNT(read); other++)
                pairs->with[word * 64 + bit][other] |= read[other];
}

ReadPairs *read_pairs_of(Arena *arena, const HazardGraph *graph)
{
    ReadPairs *pairs = NEW(arena, ReadPairs, 1);

    EACH(stretch, graph->stretches)
        EACH(footprint, stretch->footprints)
            if (footprint->kinds & KIND_VALU)
                add_read_pairs(pairs, footprint);
    return pairs;
}

bool are_read_together(const ReadPairs *pairs, RegExtent a, RegExtent b)
{
    for (u32 one = extent_first_unit(a); one <= extent_last_unit(a); one++)
        for (u32 other = extent_first_unit(b); other <= extent_last_unit(b); other++)
            if (bit_test(pairs->with[place_in_pairs(one)], place_in_pairs(other)))
                return true;
    return false;
}
