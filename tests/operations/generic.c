/* Generic opcodes that work on each element by itself, on scalars of many sizes and on vectors. */
#include "tests/operations/families.h"

/* The shape of an opcode. Without these it has two sources and one result, all of one type. */
enum {
    UNARY = FIRST_OWN_TRAIT << 0,
    TERNARY = FIRST_OWN_TRAIT << 1,
    TWO_RESULTS = FIRST_OWN_TRAIT << 2,
    GIVES_FLAG = FIRST_OWN_TRAIT << 3,
    CONDITION_LAST = FIRST_OWN_TRAIT << 4,
    CONDITION_FIRST = FIRST_OWN_TRAIT << 5,
    INTEGER_SECOND = FIRST_OWN_TRAIT << 6,
    NARROWS = FIRST_OWN_TRAIT << 7,
    WIDENS = FIRST_OWN_TRAIT << 8,
    CONVERTS = FIRST_OWN_TRAIT << 9, /* between floats and integers */
    UP_TO_64_BITS = FIRST_OWN_TRAIT << 10,
    WHOLE_BYTES = FIRST_OWN_TRAIT << 11,
    ONLY_32_BITS = FIRST_OWN_TRAIT << 12,
    ONLY_64_BITS = FIRST_OWN_TRAIT << 13,
    CARRIES = GIVES_FLAG | CONDITION_LAST,
};

enum { CONDITION = 32 };

static bool wraps(const Operands *in, Integer exact) { return overflows(exact, in->bits, in->is_signed); }
static bool cannot_divide(const Operands *in) { return !in->sources[1] || wraps(in, in->sources[0] / in->sources[1]); }

static bool is_out_of_range(const Operands *in, bool is_signed)
{
    enum { ANY_SIZE = 100 };
    return isnan(in->values[0]) || overflows(to_integer(in->values[0], ANY_SIZE, true), in->result_bits, is_signed);
}

static bool fits_result(const Operands *in, double whole)
{
    const double limit = ldexp(1, (int)in->result_bits - 1);
    return whole >= -limit && whole < limit;
}

/* With one rounding. */
static double nearest_float(const Operands *in)
{
    return in->result_bits == 32 ? (float)in->sources[0] : (double)in->sources[0];
}

#define REFERENCES "tests/operations/generic.def"
#include "tests/operations/reference_table.h"

static const u32 sizes[] = {7, 16, 32, 33, 64, 96};

static bool is_float_size(u32 bits) { return bits == 16 || bits == 32 || bits == 64; }

static const char *type_text(u32 bits, u32 elements)
{
    return elements > 1 ? TEXT("<%u x s%u>", elements, bits) : TEXT("s%u", bits);
}

const char *take_sources(Check *c, const Lanewise *lanewise)
{
    static const char *const names[] = {"a", "b", "c"};
    const char *list = "";

    for (u32 i = 0; i < 3; i++) {
        const Source *source = &lanewise->sources[i];
        if (!source->bits)
            continue;
        take_generic(c, names[i], type_text(source->bits, lanewise->elements), source->vgpr);
        list = TEXT("%s%s%%%s", list, *list ? ", " : "", names[i]);
    }
    return list;
}

const char *expect_generic_results(Check *c, Lanewise *lanewise, u32 second_bits)
{
    const char *type = type_text(lanewise->result_bits, lanewise->elements);

    draw_lanes(c, lanewise);
    expect_results(c, lanewise, 0);
    return_generic(c, "r", type, RESULT);
    if (!second_bits)
        return TEXT("%%r:_(%s)", type);
    EXPECT_LANES(c, SECOND_RESULT, second_bits, lanewise->seconds[lane]);
    return_generic(c, "s", type_text(second_bits, 1), SECOND_RESULT);
    return TEXT("%%r:_(%s), %%s:_(s%u)", type, second_bits);
}

static bool takes_floats(const Reference *reference)
{
    return reference->traits & ON_FLOATS || (reference->is_real && !(reference->traits & CONVERTS));
}

static Lanewise lanewise_for_sizes(const Reference *reference, u32 bits, u32 result_bits, u32 elements)
{
    const u32 traits = reference->traits;
    const ValueType type = takes_floats(reference) ? float_of_size(bits) : T_I32;
    Lanewise lanewise = {reference,
                         {source_of(0, type, bits)},
                         .result_type = reference->is_real ? float_of_size(result_bits) : T_I32,
                         .result_bits = result_bits,
                         .elements = elements,
                         .is_signed = traits & AS_SIGNED};

    if (!(traits & UNARY))
        lanewise.sources[1] = traits & INTEGER_SECOND ? source_of(1, T_I32, 32) : source_of(1, type, bits);
    if (traits & TERNARY)
        lanewise.sources[2] = source_of(2, type, bits);
    return lanewise;
}

static void check_opcode(Check *c, const char *name, Lanewise lanewise)
{
    const u32 traits = lanewise.reference->traits;
    const u32 second_bits = traits & TWO_RESULTS ? lanewise.result_bits : (traits & GIVES_FLAG) != 0;

    begin(c, draw(c, 2) ? "gfx942" : "gfx1100");
    lanewise.conditions = draw_bits(c);
    GIVE_LANES(c, CONDITION, 1, lanewise.conditions >> lane);
    take_generic(c, "condition", "s1", CONDITION);
    const char *sources = take_sources(c, &lanewise), *results = expect_generic_results(c, &lanewise, second_bits);
    run(c, "%s = %s %s%s%s", results, name, traits & CONDITION_FIRST ? "%condition, " : "", sources,
        traits & CONDITION_LAST ? ", %condition" : "");
}

static bool suits(const Reference *reference, u32 bits, u32 result_bits)
{
    const u32 traits = reference->traits;

    if ((takes_floats(reference) && !is_float_size(bits)) || (reference->is_real && !is_float_size(result_bits)))
        return false;
    if ((traits & (UP_TO_64_BITS | CONVERTS) && MAX(bits, result_bits) > 64) || (traits & WHOLE_BYTES && bits % 16))
        return false;
    if ((traits & ONLY_32_BITS && bits != 32) || (traits & ONLY_64_BITS && bits != 64))
        return false;
    if (traits & (NARROWS | WIDENS))
        return traits & NARROWS ? result_bits < bits : result_bits > bits;
    return traits & CONVERTS || result_bits == bits;
}

static void check_row(Check *c, const Reference *reference, const char *name)
{
    const u32 scalar_only = TWO_RESULTS | GIVES_FLAG | APPROXIMATE;

    for (u32 i = 0; i < COUNT(sizes) * COUNT(sizes); i++) {
        const u32 bits = sizes[i / COUNT(sizes)], result_bits = sizes[i % COUNT(sizes)];
        if (!suits(reference, bits, result_bits))
            continue;
        check_opcode(c, name, lanewise_for_sizes(reference, bits, result_bits, 1));
        if (MAX(bits, result_bits) <= 32 && !(reference->traits & scalar_only))
            check_opcode(c, name, lanewise_for_sizes(reference, bits, result_bits, 2));
    }
}

/* Each has the meaning of the machine's comparison of this name. */
static void check_comparisons(Check *c)
{
    static const struct {
        const char *predicate, *row;
    } comparisons[] = {
        {"eq", "EQ_U"},   {"ne", "NE_U"},    {"ult", "LT_U"},  {"ule", "LE_U"},  {"ugt", "GT_U"},  {"uge", "GE_U"},
        {"slt", "LT_I"},  {"sle", "LE_I"},   {"sgt", "GT_I"},  {"sge", "GE_I"},  {"false", "F_F"}, {"oeq", "EQ_F"},
        {"ogt", "GT_F"},  {"oge", "GE_F"},   {"olt", "LT_F"},  {"ole", "LE_F"},  {"one", "LG_F"},  {"ord", "O_F"},
        {"uno", "U_F"},   {"ueq", "NLG_F"},  {"ugt", "NLE_F"}, {"uge", "NLT_F"}, {"ult", "NGE_F"}, {"ule", "NGT_F"},
        {"une", "NEQ_F"}, {"true", "TRU_F"},
    };

    for (u32 i = 0; i < COUNT(comparisons); i++) {
        for (u32 bits = 16; bits <= 64; bits *= 2) {
            Lanewise lanewise = lanewise_for_valu(TEXT("V_CMP_%s%u", comparisons[i].row, bits));
            begin(c, "gfx942");
            const char *sources = take_sources(c, &lanewise), *result = expect_generic_results(c, &lanewise, 0);
            run(c, "%s = %s(%s), %s", result,
                ends_with(comparisons[i].row, "F") ? "G_FCMP floatpred" : "G_ICMP intpred", comparisons[i].predicate,
                sources);
        }
    }
}

static void check_class_test(Check *c, u32 bits)
{
    enum { CLASSES = 10 };
    Lanewise lanewise = lanewise_for_valu(TEXT("V_CMP_CLASS_F%u", bits));

    begin(c, "gfx942");
    lanewise.sources[1].is_fixed = true;
    lanewise.sources[1].fixed = draw(c, 1 << CLASSES);
    take_sources(c, &lanewise);
    run(c, "%s = G_IS_FPCLASS %%a, %s", expect_generic_results(c, &lanewise, 0), number(lanewise.sources[1].fixed));
}

static void check_as_machine_rows(Check *c)
{
    static const struct {
        const char *name, *row;
        u32 second_bits;
    } opcodes[] = {
        {"RCP_IFLAG", "RCP_IFLAG_F32"},       {"FMIN_LEGACY", "MIN_LEGACY_F32"},
        {"FMAX_LEGACY", "MAX_LEGACY_F32"},    {"CVT_F32_UBYTE0", "CVT_F32_UBYTE0"},
        {"CVT_F32_UBYTE1", "CVT_F32_UBYTE1"}, {"CVT_F32_UBYTE2", "CVT_F32_UBYTE2"},
        {"CVT_F32_UBYTE3", "CVT_F32_UBYTE3"}, {"CVT_PK_I16_I32", "CVT_PK_I16_I32"},
        {"MAD_U64_U32", "MAD_U64_U32", 1},    {"MAD_I64_I32", "MAD_I64_I32", 1},
    };

    for (u32 i = 0; i < COUNT(opcodes); i++) {
        Lanewise lanewise = lanewise_for_valu(TEXT("V_%s", opcodes[i].row));
        begin(c, "gfx942");
        const char *sources = take_sources(c, &lanewise);
        run(c, "%s = G_AMDGPU_%s %s", expect_generic_results(c, &lanewise, opcodes[i].second_bits), opcodes[i].name,
            sources);
    }
}

/* Small floats, whose sums and products are exact in any order. */
static Integer reduced(Check *c, const Reference *reference, u64 lane, u32 count)
{
    Operands in = {.bits = 32, .type = T_F32};

    for (u32 i = 0; i < count; i++) {
        const double real = (draw(c, 31) - 15.5) / 2;
        const Integer bits = reference->is_real ? encoded(real, T_F32) : draw_operand(c, T_I32);
        give_vector(c, A + i, lane, 32, bits);
        in.sources[i > 0] = reference->traits & AS_SIGNED ? signed_field(bits, 0, 32) : bits;
        in.values[i > 0] = real;
        if (i == 0)
            continue;
        const Answer answer = reference->answer(&in);
        in.sources[0] = answer.integer;
        in.values[0] = answer.real;
    }
    return reference->is_real ? encoded(in.values[0], T_F32) : in.sources[0];
}

/* It must agree with its binary opcode, applied from left to right. */
static void check_reduction(Check *c, const char *name)
{
    const bool has_start = strstr(name, "_SEQ_");
    const char *operation = strrchr(name, '_') + 1;
    const Reference *reference = find_reference(
        references, COUNT(references), TEXT("G_%s%s", operation, matches("FM(IN|AX)", operation) ? "NUM" : ""));

    cr_assert(reference, "%s has no reference", name);
    begin(c, "gfx942");
    EXPECT_LANES(c, RESULT, 32, reduced(c, reference, lane, 3 + has_start));
    take_generic(c, "start", "s32", A);
    take_generic(c, "vector", "<3 x s32>", A + has_start);
    return_generic(c, "r", "s32", RESULT);
    run(c, "%%r:_(s32) = %s %s%%vector", name, has_start ? "%start, " : "");
}

void check_generic_arithmetic(Check *c)
{
    EACH_REFERENCE(reference)
        EACH_ROW(id, c, reference->rows)
            check_row(c, reference, operation(*id)->name);
    check_comparisons(c);
    for (u32 round = 0; round < 12; round++)
        check_class_test(c, 16 << round % 3);
    check_as_machine_rows(c);
    EACH_ROW(id, c, "G_VECREDUCE_.*")
        check_reduction(c, operation(*id)->name);
}
