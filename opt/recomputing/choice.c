#include "opt/recomputing/choice.h"

enum { MOST_CANDIDATES = 1024 };

/* A file this near its limit has no room for one more ingredient. */
enum { TIGHT_HALVES = 2 * HALVES_PER_WORD };

typedef struct {
    Arena *arena;
    const Survey *survey;
    VEC(Candidate) candidates;
    u32 *sharers;     /* of each word, how many registers could be made from it */
    u32 *last_sharer; /* plus one */
} Offer;

static WordRange words_of(const Survey *s, u32 vreg)
{
    const Operand whole = use_of(vreg);
    return words_named(&s->liveness, &whole);
}

static u64 peaks_crossed(const Survey *s, u32 vreg)
{
    const WordRange words = words_of(s, vreg);
    u64 peaks = 0;

    for (u32 word = words.first; word < words.first + words.count; word++)
        peaks |= s->live_at[word];
    return peaks;
}

/* False where a site cannot have the recipe. */
static bool price(const Survey *s, Candidate *candidate)
{
    const double saved_by_sinking = 0.9; /* not all, so that even sinking has a price to rank it by */
    const Recipe *recipe = &candidate->recipe;
    const Register *reg = &s->registers[recipe->vreg];
    double runs = 0;
    u32 served = 0;

    EACH(site, candidate->sites) {
        if (!recipe_suits(s, recipe, *site))
            return false;
        runs += s->places.at[reg->uses.at[site->first_use].place].weight;
        served += site->end_use - site->first_use;
    }
    candidate->cost = runs * recipe->cycles;
    EACH(use, reg->uses)
        EACH(def, reg->defs)
            served += use->place == *def;
    candidate->replaces_original = served == reg->uses.count;
    if (candidate->replaces_original)
        candidate->cost -=
            saved_by_sinking * MIN(runs, s->places.at[reg->defs.at[0]].weight) * recipe->cycles / recipe->step_count;
    return true;
}

/* One for each depth to which its sources could be recomputed too. */
static void add_candidates(Offer *offer, u32 vreg)
{
    const Survey *s = offer->survey;
    Candidate candidate = {0};
    u32 steps = 0;

    for (u32 depth = 0; depth < DEEPEST_RECIPE; depth++) {
        if (!recipe_find(s, vreg, depth, peaks_crossed(s, vreg), &candidate.recipe))
            continue;
        if (candidate.recipe.step_count == steps)
            return;
        if (!steps)
            candidate.sites = sites_find(offer->arena, s, vreg, load_index(s->function->vregs.at[vreg].class.files));
        steps = candidate.recipe.step_count;
        if (!candidate.sites.count || !price(s, &candidate))
            continue;
        PUSH(offer->arena, offer->candidates, candidate);
        for (u32 i = 0; i < candidate.recipe.ingredient_count; i++) {
            const u32 word = candidate.recipe.ingredients[i];
            offer->sharers[word] += offer->last_sharer[word] != vreg + 1;
            offer->last_sharer[word] = vreg + 1;
        }
    }
}

typedef struct {
    u64 kept_across; /* the peaks at which it is now needed as an ingredient */
    bool is_remade, is_ingredient;
} WordState;

/* The peaks, as they would be after some choices. */
typedef struct {
    const Offer *offer;
    bool shares_ingredients; /* one that has to stay alive is charged in shares, to all that could be made from it */
    Load excess[MOST_PEAKS]; /* below zero where there is room */
    WordState *words;
} Model;

/* The peaks at which recomputing the word frees its register: not the one where it is still made. */
static u64 peaks_relieved(const Survey *s, const Candidate *candidate, u32 word)
{
    u64 peaks = s->live_at[word];

    if (candidate->replaces_original)
        return peaks;
    EACH_BIT(peak, s->live_at[word])
        if (s->peak_places[peak] == s->made_at[word])
            peaks &= ~(1ULL << peak);
    return peaks;
}

static u64 peaks_burdened(const Model *model, u32 ingredient, u64 crossed)
{
    return crossed & ~model->offer->survey->live_at[ingredient] & ~model->words[ingredient].kept_across;
}

/* A register is worth more where more are lacking. */
static double worth_of(const Model *model, u32 word, u64 peaks, i32 margin)
{
    const PressureWalk *walk = &model->offer->survey->walk;
    const u32 file = load_index(walk->file[word]);
    i32 sum = 0;

    EACH_BIT(peak, peaks)
        if (model->excess[peak][file] + margin > 0)
            sum += MAX(model->excess[peak][file], 1);
    return (double)sum * walk->weight[word];
}

static double gain_of(const Model *model, const Candidate *candidate)
{
    const Survey *s = model->offer->survey;
    const Recipe *recipe = &candidate->recipe;
    const WordRange words = words_of(s, recipe->vreg);
    const u64 crossed = peaks_crossed(s, recipe->vreg);
    double gain = 0;

    for (u32 word = words.first; word < words.first + words.count; word++) {
        if (model->words[word].is_remade || model->words[word].is_ingredient)
            return 0;
        gain += worth_of(model, word, peaks_relieved(s, candidate, word), 0);
    }
    for (u32 i = 0; i < recipe->ingredient_count; i++) {
        const u32 word = recipe->ingredients[i];
        if (model->words[word].is_remade)
            return 0;
        gain -= worth_of(model, word, peaks_burdened(model, word, crossed), TIGHT_HALVES) /
                (model->shares_ingredients ? model->offer->sharers[word] : 1);
    }
    return gain;
}

static void change_load(Model *model, u32 word, u64 peaks, i32 sign)
{
    const PressureWalk *walk = &model->offer->survey->walk;

    EACH_BIT(peak, peaks)
        model->excess[peak][load_index(walk->file[word])] += sign * walk->weight[word];
}

static void take(Model *model, const Candidate *candidate)
{
    const Survey *s = model->offer->survey;
    const Recipe *recipe = &candidate->recipe;
    const WordRange words = words_of(s, recipe->vreg);
    const u64 crossed = peaks_crossed(s, recipe->vreg);

    for (u32 word = words.first; word < words.first + words.count; word++) {
        change_load(model, word, peaks_relieved(s, candidate, word), -1);
        model->words[word].is_remade = true;
    }
    for (u32 i = 0; i < recipe->ingredient_count; i++) {
        const u32 word = recipe->ingredients[i];
        change_load(model, word, peaks_burdened(model, word, crossed), 1);
        model->words[word].kept_across |= crossed;
        model->words[word].is_ingredient = true;
    }
}

static const Candidate *best_candidate(const Model *model)
{
    const Candidate *best = NULL;
    double best_ratio = 0;

    EACH(candidate, model->offer->candidates) {
        const double ratio = gain_of(model, candidate) / candidate->cost;
        if (ratio > best_ratio) {
            best = candidate;
            best_ratio = ratio;
        }
    }
    return best;
}

/* Squares, so that no peak is raised to lower others. */
static u64 crowding_of(const Model *model)
{
    u64 sum = 0;

    for (u32 peak = 0; peak < model->offer->survey->peak_count; peak++) {
        const u64 excess = (u64)load_excess(model->excess[peak], (Load){0});
        sum += excess * excess;
    }
    return sum;
}

typedef struct {
    Choices choices;
    u64 crowding;
    double cost;
} Selection;

/* Choices that count on others to share an ingredient are dropped if those never come. */
static Selection select_greedily(const Offer *offer, bool shares_ingredients)
{
    const Survey *s = offer->survey;
    Model model = {offer, shares_ingredients, .words = NEW(offer->arena, WordState, s->liveness.word_count)};

    for (u32 peak = 0; peak < s->peak_count; peak++)
        model.excess[peak] = s->places.at[s->peak_places[peak]].load - s->limit;
    Selection all = {.crowding = crowding_of(&model)}, kept = all;
    for (const Candidate *best = best_candidate(&model); best; best = best_candidate(&model)) {
        take(&model, best);
        PUSH(offer->arena, all.choices, best);
        all.cost += best->cost;
        all.crowding = crowding_of(&model);
        if (all.crowding < kept.crowding)
            kept = all;
    }
    return kept;
}

Choices choose_recipes(Arena *arena, const Survey *s, u32 vregs)
{
    if (!s->total_excess)
        return (Choices){0};
    Offer offer = {arena, s, .sharers = NEW(arena, u32, s->liveness.word_count),
                   .last_sharer = NEW(arena, u32, s->liveness.word_count)};

    for (u32 vreg = 0; vreg < vregs && offer.candidates.count < MOST_CANDIDATES; vreg++)
        if (peaks_crossed(s, vreg))
            add_candidates(&offer, vreg);
    const Selection alone = select_greedily(&offer, false), shared = select_greedily(&offer, true);
    if (alone.crowding != shared.crowding)
        return alone.crowding < shared.crowding ? alone.choices : shared.choices;
    return alone.cost <= shared.cost ? alone.choices : shared.choices;
}
