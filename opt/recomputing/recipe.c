#include "opt/recomputing/recipe.h"

#include "isa/costs.h"
#include "isa/mir/edit.h"
#include "isa/mir/query.h"
#include "opt/pass.h"
#include "opt/scheduling/motion.h"

static bool is_cheap(const Inst *inst)
{
    const CostClass cost = inst->opcode->row->cost;
    return cost == COST_FREE || cost == COST_SALU || cost == COST_VALU || cost == COST_MULTIPLY || cost == COST_CONVERT;
}

static bool is_harmless_physical(const Survey *s, const Place *place, const Operand *operand)
{
    const u32 unit = operand->phys.unit;

    if (operand_defines(operand))
        return unit == UNIT_NULL || (unit == UNIT_SCC && !place->scc_is_live_after);
    if (unit == UNIT_MODE)
        return !s->changes_mode;
    return unit == UNIT_EXEC && operand->flags & IS_IMPLICIT;
}

bool is_recomputable(const Survey *s, u32 index)
{
    const Place *place = &s->places.at[index];
    const Inst *inst = place->inst;

    /* Two of these would be two values. */
    if (inst_is(inst, OP_IMPLICIT_DEF) || inst_is(inst, OP_INIT_UNDEF))
        return false;
    if (!is_cheap(inst) || inst->opcode->traits & CROSS_LANE || motion_of(inst) != MOVES_FREELY)
        return false;
    EACH_OPERAND(operand, inst) {
        if (operand->kind == OPERAND_PHYSICAL && !is_harmless_physical(s, place, operand))
            return false;
        if (operand->kind == OPERAND_SYMBOL || (!operand_defines(operand) && operand->flags & IS_UNDEF))
            return false;
        if (operand->kind == OPERAND_VIRTUAL && s->function->vregs.at[operand->index].class.limits & CLASS_LANE_BOOL)
            return false;
    }
    return true;
}

static bool is_per_lane(const Function *function, const Inst *inst)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_VIRTUAL && operand_files(function, operand) != FILE_SGPR)
            return true;
    return opcode_is_vector_alu(inst->opcode);
}

/* A scalar that the vector unit makes has bits only for the lanes of its EXEC. Under another, it is good as the same
 * lanes' mask and for nothing else. */
static bool can_remake(const Survey *s, u32 word, bool is_lane_mask)
{
    const u32 place = s->made_at[word];

    if (place == NOWHERE || !is_recomputable(s, place))
        return false;
    const Inst *inst = s->places.at[place].inst;
    if (s->walk.file[word] != FILE_SGPR || !is_per_lane(s->function, inst))
        return true;
    return is_lane_mask && opcode_is_vector_alu(inst->opcode);
}

static bool has(const u32 *list, u32 count, u32 item)
{
    for (u32 i = 0; i < count; i++)
        if (list[i] == item)
            return true;
    return false;
}

static bool is_lane_mask(const Inst *inst, const Operand *operand)
{
    const u32 index = (u32)(operand - inst->operands);
    return opcode_is_vector_alu(inst->opcode) && index < inst->opcode->count &&
           inst->opcode->operands[index].type == T_MASK;
}

/* The write that this result goes on from, where its register is written over; else NOWHERE. */
static u32 write_before(const Survey *s, u32 place, const Operand *result)
{
    u32 before = NOWHERE;

    if (result->kind != OPERAND_VIRTUAL || !operand_defines(result) || !s->registers[result->index].is_rewritten)
        return NOWHERE;
    EACH(def, s->registers[result->index].defs)
        if (*def < place)
            before = *def;
    return before;
}

/* Whether the operand is a virtual source, other than a register that the instruction is itself writing over. */
static bool is_source(const Survey *s, u32 place, const Operand *operand)
{
    if (operand->kind != OPERAND_VIRTUAL || !operand_reads(operand))
        return false;
    const Register *reg = &s->registers[operand->index];
    return !reg->is_rewritten || !has(reg->defs.at, reg->defs.count, place);
}

static bool should_remake(const Survey *s, const Inst *user, const Operand *source, u64 peaks)
{
    const WordRange words = words_named(&s->liveness, source);
    bool is_at_hand = true;

    for (u32 word = words.first; word < words.first + words.count; word++) {
        if (s->walk.weight[word] && !can_remake(s, word, is_lane_mask(user, source)))
            return false;
        is_at_hand &= !(peaks & ~s->live_at[word]);
    }
    return !is_at_hand;
}

static bool can_go_on_from(const Survey *s, u32 before, const Operand *result)
{
    const bool is_scalar = operand_files(s->function, result) == FILE_SGPR;

    return s->made_at[words_named(&s->liveness, result).first] != NOWHERE && is_recomputable(s, before) &&
           !(is_scalar && is_per_lane(s->function, s->places.at[before].inst));
}

static bool add_step(const Survey *s, Recipe *recipe, u32 place, u32 depth, u64 peaks);

static bool add_words(const Survey *s, Recipe *recipe, WordRange words, u32 depth, u64 peaks)
{
    for (u32 word = words.first; word < words.first + words.count; word++)
        if (s->walk.weight[word] && !add_step(s, recipe, s->made_at[word], depth, peaks))
            return false;
    return true;
}

static bool add_step(const Survey *s, Recipe *recipe, u32 place, u32 depth, u64 peaks)
{
    const Inst *inst = s->places.at[place].inst;

    if (has(recipe->steps, recipe->step_count, place))
        return true;
    if (recipe->step_count == LONGEST_RECIPE)
        return false;
    recipe->steps[recipe->step_count++] = place;
    EACH_OPERAND(operand, inst) {
        const u32 before = write_before(s, place, operand);
        if (before != NOWHERE && !(can_go_on_from(s, before, operand) && add_step(s, recipe, before, depth, peaks)))
            return false;
        if (depth && is_source(s, place, operand) && should_remake(s, inst, operand, peaks) &&
            !add_words(s, recipe, words_named(&s->liveness, operand), depth - 1, peaks))
            return false;
    }
    return true;
}

static bool makes_word(const Survey *s, const Recipe *recipe, u32 steps, u32 word)
{
    return has(recipe->steps, steps, s->made_at[word]);
}

static bool writes_register(const Survey *s, const Recipe *recipe, u32 vreg)
{
    EACH(def, s->registers[vreg].defs)
        if (has(recipe->steps, recipe->step_count, *def))
            return true;
    return false;
}

/* Whether every step of the recipe that makes a word that this one reads is among the first `placed`. */
static bool has_its_sources(const Survey *s, const Recipe *recipe, u32 placed, u32 place)
{
    const Inst *inst = s->places.at[place].inst;

    EACH_OPERAND(operand, inst) {
        const u32 before = write_before(s, place, operand);
        if (before != NOWHERE && !has(recipe->steps, placed, before))
            return false;
        const WordRange read = is_source(s, place, operand) ? words_named(&s->liveness, operand) : (WordRange){0};
        for (u32 word = read.first; word < read.first + read.count; word++)
            if (makes_word(s, recipe, recipe->step_count, word) && !makes_word(s, recipe, placed, word))
                return false;
    }
    return true;
}

/* The steps were found users first, so taking the last that is ready keeps few values alive. */
static bool order_steps(const Survey *s, Recipe *recipe)
{
    u32 *steps = recipe->steps;

    for (u32 placed = 0; placed < recipe->step_count; placed++) {
        u32 ready = recipe->step_count;
        while (ready > placed && !has_its_sources(s, recipe, placed, steps[ready - 1]))
            ready--;
        if (ready == placed)
            return false;
        const u32 step = steps[ready - 1];
        memmove(&steps[placed + 1], &steps[placed], (ready - 1 - placed) * sizeof *steps);
        steps[placed] = step;
    }
    return true;
}

static bool add_ingredient(const Survey *s, Recipe *recipe, u32 word)
{
    if (has(recipe->ingredients, recipe->ingredient_count, word))
        return true;
    if (s->made_at[word] == NOWHERE || recipe->ingredient_count == MOST_INGREDIENTS)
        return false;
    recipe->ingredients[recipe->ingredient_count++] = word;
    recipe->is_variant |= s->places.at[s->made_at[word]].is_in_loop;
    return true;
}

/* A register that the recipe writes gets a new name, so all that it reads of that one must be its own. */
static bool add_source(const Survey *s, Recipe *recipe, const Inst *inst, const Operand *source)
{
    const WordRange words = words_named(&s->liveness, source);
    const bool is_renamed = writes_register(s, recipe, source->index);

    for (u32 word = words.first; word < words.first + words.count; word++) {
        if (!s->walk.weight[word])
            continue;
        if (is_renamed
                ? !makes_word(s, recipe, recipe->step_count, word) || !can_remake(s, word, is_lane_mask(inst, source))
                : !add_ingredient(s, recipe, word))
            return false;
    }
    return true;
}

static bool take_stock(const Survey *s, Recipe *recipe)
{
    const Parameters *parameters = parameters_for(s->function->target);

    for (u32 i = 0; i < recipe->step_count; i++) {
        const Inst *inst = s->places.at[recipe->steps[i]].inst;
        recipe->cycles += MAX(parameters->costs[inst->opcode->row->cost].issue, parameters->costs[COST_VALU].issue);
        EACH_OPERAND(operand, inst) {
            recipe->clobbers_scc |= operand_covers(operand, UNIT_SCC);
            if (is_source(s, recipe->steps[i], operand) && !add_source(s, recipe, inst, operand))
                return false;
        }
    }
    return true;
}

bool recipe_find(const Survey *s, u32 vreg, u32 depth, u64 peaks, Recipe *recipe)
{
    const Operand whole = use_of(vreg);
    const WordRange words = words_named(&s->liveness, &whole);

    *recipe = (Recipe){vreg};
    for (u32 word = words.first; word < words.first + words.count; word++)
        if (s->walk.weight[word] && !can_remake(s, word, false))
            return false;
    return add_words(s, recipe, words, depth, peaks) && order_steps(s, recipe) && take_stock(s, recipe);
}

static bool is_crowded_between(const Survey *s, u32 file, u32 first, u32 end)
{
    return s->places.at[end].crowded[file] > s->places.at[first].crowded[file];
}

static bool original_serves(const Survey *s, u32 file, u32 def, u32 use)
{
    const Block *block = s->places.at[use].inst->block;

    if (s->places.at[def].inst->block == block)
        return use <= def + 1 || !is_crowded_between(s, file, def, use);
    return !(s->follows_crowding[block->index] >> file & 1) &&
           !is_crowded_between(s, file, s->places.at[use].block_start, use);
}

Sites sites_find(Arena *arena, const Survey *s, u32 vreg, u32 file)
{
    const Register *reg = &s->registers[vreg];
    Sites sites = {0};

    for (u32 use = 0; use < reg->uses.count; use++) {
        const u32 place = reg->uses.at[use].place;
        if (has(reg->defs.at, reg->defs.count, place) || original_serves(s, file, LAST(reg->defs), place))
            continue;
        const u32 previous = sites.count && LAST(sites).end_use == use ? reg->uses.at[use - 1].place : NOWHERE;
        if (previous != NOWHERE && previous >= s->places.at[place].span &&
            !is_crowded_between(s, file, previous, place))
            LAST(sites).end_use++;
        else
            PUSH(arena, sites, {use, use + 1});
    }
    return sites;
}

static bool sees_other_lanes(const Inst *inst)
{
    return inst->opcode->traits & (CROSS_LANE | CALLS) || inst->opcode->row->family == FAMILY_MATRIX ||
           inst->opcode->id == OP_UNKNOWN;
}

bool recipe_suits(const Survey *s, const Recipe *recipe, Site site)
{
    const Register *reg = &s->registers[recipe->vreg];
    const u32 first = reg->uses.at[site.first_use].place;
    const Place *place = &s->places.at[first];
    bool is_beside_steps = true;

    if (!can_insert_before(place->inst) || inst_writes_exec(place->inst) || place->is_in_fixed_order ||
        (recipe->clobbers_scc && place->scc_is_live_before))
        return false;
    for (u32 i = 0; i < recipe->step_count; i++) {
        /* A source may have a part that is written only later, from what is not there yet. */
        if (recipe->steps[i] >= first && s->places.at[recipe->steps[i]].inst->block == place->inst->block)
            return false;
        is_beside_steps &= recipe->steps[i] >= place->span && recipe->steps[i] < first;
    }
    /* A lane that has left a loop keeps its result, while the loop's other values go on changing. */
    if (recipe->is_variant && !is_beside_steps)
        return false;
    for (u32 use = site.first_use; use < site.end_use; use++) {
        const Inst *user = s->places.at[reg->uses.at[use].place].inst;
        if (inst_is_bundled(user) || (sees_other_lanes(user) && s->changes_exec && !is_beside_steps))
            return false;
        EACH_OPERAND(operand, user)
            if (operand->kind == OPERAND_VIRTUAL && operand->index == recipe->vreg && operand_defines(operand))
                return false;
    }
    return true;
}

/* The new names of the registers that a recipe writes. */
typedef struct {
    u32 from[LONGEST_RECIPE * MAX_EXPLICIT], to[LONGEST_RECIPE * MAX_EXPLICIT], count;
} Renaming;

static bool rename_register(const Renaming *names, Operand *operand)
{
    for (u32 i = 0; i < names->count; i++) {
        if (names->from[i] == operand->index) {
            operand->index = names->to[i];
            return true;
        }
    }
    return false;
}

static void rename_result(Function *function, Renaming *names, Operand *result)
{
    result->flags &= (u16)~IS_UNDEF;
    if (rename_register(names, result))
        return;
    const VirtualReg like = function->vregs.at[result->index];
    names->from[names->count] = result->index;
    result->index = names->to[names->count++] = function_new_vreg(function, like.class_name, like.type);
    if (result->sub.bits)
        result->flags |= IS_UNDEF;
}

static void clear_kills_of(const Register *reg)
{
    EACH(use, reg->uses)
        use->operand->flags &= (u16)~IS_KILLED;
}

u32 recipe_write(const Survey *s, const Recipe *recipe, Site site)
{
    Function *function = s->function;
    const Register *reg = &s->registers[recipe->vreg];
    Inst *user = s->places.at[reg->uses.at[site.first_use].place].inst;
    Renaming names;

    names.count = 0;
    for (u32 i = 0; i < recipe->step_count; i++) {
        const Inst *step = s->places.at[recipe->steps[i]].inst;
        Inst *copy = arena_copy(&function->arena, step, sizeof *step);
        copy->operands = arena_copy(&function->arena, step->operands, step->count * sizeof(Operand));
        copy->line = user->line;
        EACH_OPERAND(operand, copy) {
            operand->flags &= (u16)~IS_KILLED;
            if (operand->kind == OPERAND_VIRTUAL && !operand_defines(operand) && !rename_register(&names, operand))
                clear_kills_of(&s->registers[operand->index]);
        }
        EACH_OPERAND(operand, copy)
            if (operand->kind == OPERAND_VIRTUAL && operand_defines(operand))
                rename_result(function, &names, operand);
        inst_insert(user->block, user, copy);
    }
    Operand result = use_of(recipe->vreg);
    rename_register(&names, &result);
    return result.index;
}

void site_redirect(const Survey *s, u32 vreg, Site site, u32 copy)
{
    for (u32 use = site.first_use; use < site.end_use; use++) {
        Operand *operand = s->registers[vreg].uses.at[use].operand;
        operand->flags &= (u16)~IS_KILLED;
        operand->index = copy;
    }
}
