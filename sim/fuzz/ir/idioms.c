/* Chooses idioms from the table, and their types. */
#include "sim/fuzz/ir/sketch.h"

static const Idiom idioms[] = {
#define VALUE(families, odds, first, second, text) {families, odds, first, second, text},
#define VALUE_IF(feature, families, odds, first, second, text) {families, odds, first, second, text, feature},
#define EFFECT(families, odds, first, second, text) {families, odds, first, second, text, .is_effect = true},
#include "sim/fuzz/ir/control.def"
#include "sim/fuzz/ir/floats.def"
#include "sim/fuzz/ir/integers.def"
#include "sim/fuzz/ir/memory.def"
#include "sim/fuzz/ir/target.def"
#include "sim/fuzz/ir/vectors.def"
};

/* The steering tells types apart by their kind, and by whether they are vectors. Its choices are each such sort, each
 * idiom, and each idiom with each sort. */
enum { SORTS = 2 * KIND_COUNT, MOST_DRAWS = 24 };

u32 idiom_choice_count(void) { return SORTS + COUNT(idioms) * (SORTS + 1); }

static u32 sort_of(IrType type) { return 2 * type.kind + (type.count > 0); }
static u32 choice_of(const Idiom *idiom) { return SORTS + (u32)(idiom - idioms) * (SORTS + 1); }
static u32 choice_with(const Idiom *idiom, IrType type) { return choice_of(idiom) + 1 + sort_of(type); }

static double draw_share(Sketch *s) { return (double)(random_bits(s->random) >> 11) * 0x1p-53; }

static bool is_welcome(Sketch *s, const Idiom *idiom, IrType type)
{
    return draw_share(s) <
           MIN(steering_weight(s->steering, choice_with(idiom, type)), steering_weight(s->steering, sort_of(type)));
}

/* `type` is NULL where any will do. Returns NULL where no idiom fits. */
static const Idiom *draw_idiom(Sketch *s, bool is_effect, const IrType *type)
{
    double sums[COUNT(idioms)], total = 0;

    for (u32 i = 0; i < COUNT(idioms); i++) {
        const Idiom *idiom = &idioms[i];
        const bool fits = idiom->is_effect == is_effect && !(idiom->families & ~s->families) &&
                          target_has(s->target, idiom->feature) && (!type || type_is_in(*type, idiom->first));
        if (fits)
            total += idiom->odds * steering_weight(s->steering, type ? choice_with(idiom, *type) : choice_of(idiom));
        sums[i] = total;
    }
    const double drawn = draw_share(s) * total;
    for (u32 i = 0; i < COUNT(idioms); i++)
        if (drawn < sums[i])
            return &idioms[i];
    return NULL;
}

static bool find_second_type(Sketch *s, const Idiom *idiom, IrType first, IrType *second)
{
    *second = first;
    if (!idiom->second)
        return true;
    for (u32 draw = 0; draw < MOST_DRAWS; draw++)
        if (draw_second_type(s->random, idiom->second, first, second) && is_welcome(s, idiom, *second))
            return true;
    return false;
}

/* Its text is NULL where the idiom has no result, or none was written. */
static IrValue write_one(Sketch *s, bool is_effect, const IrType *wanted)
{
    for (u32 draw = 0; draw < MOST_DRAWS; draw++) {
        const Idiom *idiom = draw_idiom(s, is_effect, wanted);
        IrType second;
        if (!idiom)
            break;
        const IrType first = wanted ? *wanted : draw_type(s->random, idiom->first);
        if ((!wanted && !is_welcome(s, idiom, first)) || !find_second_type(s, idiom, first, &second))
            continue;
        const u32 made[] = {choice_of(idiom), choice_with(idiom, first), choice_with(idiom, second), sort_of(first),
                            sort_of(second)};
        for (u32 i = 0; i < COUNT(made); i++)
            PUSH(s->arena, *s->choices, made[i]);
        s->fuel -= s->fuel > 0;
        s->depth++;
        const char *result = write_idiom(s, idiom, first, second);
        s->depth--;
        return (IrValue){result, first};
    }
    return (IrValue){0};
}

const char *idiom_of_type(Sketch *s, IrType type) { return write_one(s, false, &type).text; }

IrValue idiom_of_any_type(Sketch *s)
{
    const IrValue value = write_one(s, false, NULL);
    const IrType word = integer_type(32, 0);

    return value.text ? value : (IrValue){sketch_value(s, word), word};
}

void idiom_for_effect(Sketch *s) { write_one(s, true, NULL); }
