/* What surrounds the idioms: a function's style, its header and its results. */
#include "sim/fuzz/ir/function.h"

#include "isa/abi.h"
#include "sim/fuzz/ir/sketch.h"

enum { MOST_RESULTS = 4, MOST_FUEL = 6 /* for each result */, MOST_ARGUMENTS = 4 };

static const struct {
    IdiomFamily family;
    u32 percent; /* of the functions */
} families[] = {{INTEGER, 100}, {FLOAT, 55},  {SHAPE, 65}, {TARGET, 40}, {DIVIDE, 25},
                {CONTROL, 35},  {MEMORY, 35}, {LANES, 20}, {CALL, 8},    {PRESSURE, 5}};

/* A function has one of these, or none. */
static const struct {
    IdiomFamily family;
    const char *text;
} attributes[] = {
    {FLOAT, "\"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\""},
    {FLOAT, "\"denormal-fp-math\"=\"preserve-sign,preserve-sign\""},
    {FLOAT, "\"amdgpu-ieee\"=\"false\" \"denormal-fp-math\"=\"preserve-sign,preserve-sign\""},
    {FLOAT, "\"amdgpu-dx10-clamp\"=\"false\""},
    {INTEGER, "optsize"},
    {INTEGER, "minsize optsize"},
    {PRESSURE, "\"amdgpu-num-vgpr\"=\"32\""},
    {PRESSURE, "\"amdgpu-num-vgpr\"=\"48\" \"amdgpu-num-sgpr\"=\"48\""},
    {PRESSURE, "\"amdgpu-waves-per-eu\"=\"8,8\""},
};

Steering *ir_steering_new(Arena *arena) { return steering_new(arena, idiom_choice_count()); }

static IdiomFamily draw_families(Random *random)
{
    IdiomFamily drawn = 0;

    for (u32 i = 0; i < COUNT(families); i++)
        if (random_below(random, 100) < families[i].percent)
            drawn |= families[i].family;
    if (one_in(random, 6))
        drawn = (drawn & (INTEGER | FLOAT | SHAPE | TARGET)) | POISON;
    return drawn;
}

static const char *draw_attribute(Sketch *s)
{
    const u32 drawn = sketch_below(s, s->families & PRESSURE ? COUNT(attributes) : 2 * COUNT(attributes));

    /* A callee would have to agree with its caller's MODE. */
    if (drawn >= COUNT(attributes) || !(s->families & attributes[drawn].family) || s->families & CALL)
        return "";
    return attributes[drawn].text;
}

static const char *function_text_of(Sketch *s, const char *before_name, const char *after_parameters)
{
    Arena *arena = s->arena;

    return arena_printf(arena, "%s\ndefine %s @%s(%s) %s {\nentry:\n%s\n%s\n}\n", join_texts(arena, s->outside, "\n"),
                        before_name, s->name, join_texts(arena, s->parameters, ", "), after_parameters,
                        join_texts(arena, s->prologue, "\n"), join_texts(arena, s->body, "\n"));
}

static void end_with(Sketch *s, const char *type, const char *value)
{
    sketch_line(s, &s->body, "  ret %s %s", type, value);
    EACH(line, s->early_returns)
        s->body.at[*line] = arena_printf(s->arena, "  ret %s zeroinitializer", type);
}

static void define_callee(Sketch *caller, Sketch *callee, IrType result, const char *convention)
{
    static const char *const linkages[] = {"", "internal ", "hidden "};
    const char *type = ir_type_text(caller->arena, result);
    const char *value = idiom_of_type(callee, result) ?: sketch_value(callee, result);
    const char *before_name = arena_printf(caller->arena, "%s%s%s", PICK(caller->random, linkages), convention, type);

    end_with(callee, type, value);
    PUSH(caller->arena, caller->outside, function_text_of(callee, before_name, "noinline"));
}

const char *write_call(Sketch *s, IrType result)
{
    static const char *const conventions[] = {"", "", "fastcc "};
    static const char *const markers[] = {"", "tail "};
    Arena *arena = s->arena;
    const char *convention = PICK(s->random, conventions), *type = ir_type_text(arena, result);
    Sketch callee = {s->random,  arena,
                     s->target,  s->steering,
                     s->choices, arena_printf(arena, "%s.callee%u", s->name, s->next_number++),
                     AS_CALLEE,  s->families & (INTEGER | FLOAT | SHAPE | CONTROL),
                     .fuel = 2,  .block = "%entry"};
    Strings arguments = {0};

    /* These two fill the registers, so that the others go on the stack. */
    for (u32 i = one_in(s->random, 4) ? 2 : 0; i; i--)
        sketch_input(&callee, integer_type(32, MOST_TYPE_BITS / 32), false);
    for (u32 i = sketch_below(s, MOST_ARGUMENTS); i; i--)
        sketch_input(&callee, draw_type(s->random, NUMBERS), false);
    if (one_in(s->random, 3))
        sketch_line(s, &s->outside, "declare %s%s @%s(%s)", convention, type, callee.name,
                    join_texts(arena, callee.parameters, ", "));
    else
        define_callee(s, &callee, result, convention);
    for (u32 i = 0; i < callee.inputs.count; i++) {
        const char *parameter = callee.parameters.at[i], *value = sketch_value(s, callee.inputs.at[i].type);
        sketch_line(s, &arguments, "%.*s%s", (int)(strchr(parameter, '%') - parameter), parameter, value);
    }
    return arena_printf(arena, "%scall %s%s @%s(%s)", PICK(s->random, markers), convention, type, callee.name,
                        join_texts(arena, arguments, ", "));
}

static void store_result(Sketch *s, IrValue result)
{
    const char *type = ir_type_text(s->arena, result.type), *lane = sketch_lane(s);
    const char *array = sketch_parameter(s, ir_type_named("p1"), " noalias align 16", true);
    const char *place = sketch_define(s, &s->body, "getelementptr %s, ptr addrspace(1) %s, i32 %s", type, array, lane);

    sketch_line(s, &s->body, "  store %s %s, ptr addrspace(1) %s, align %u", type, result.text, place,
                MIN(round_up_to_power((total_bits(result.type) + 7) / 8), 16U));
}

/* How many of the first ones fit, which is at least one. */
static u32 results_in_registers(const IrValue *results, u32 count)
{
    u32 words = 0;

    for (u32 i = 0; i < count; i++) {
        words += words_for(results[i].type.bits) * element_count(results[i].type);
        if (i && words > RETURN_REGISTERS)
            return i;
    }
    return count;
}

/* Returns the function's type. */
static const char *return_results(Sketch *s, const IrValue *results, u32 count)
{
    Strings types = {0};
    const char *whole = count == 1 ? results[0].text : "poison";

    for (u32 i = 0; i < count; i++)
        PUSH(s->arena, types, ir_type_text(s->arena, results[i].type));
    const char *type = arena_printf(s->arena, count == 1 ? "%s" : "{ %s }", join_texts(s->arena, types, ", "));
    for (u32 i = 0; count > 1 && i < count; i++)
        whole =
            sketch_define(s, &s->body, "insertvalue %s %s, %s %s, %u", type, whole, types.at[i], results[i].text, i);
    end_with(s, type, whole);
    return type;
}

const char *generate_ir_function(Arena *arena, const char *name, Target target, u64 seed, const Steering *steering,
                                 Indexes *choices)
{
    static const u32 uniform_percents[] = {0, 0, 30, 30, 60, 100};
    Random random = {seed};
    Sketch s = {&random, arena, target, steering, choices, name, .block = "%entry"};
    IrValue results[MOST_RESULTS];
    const u32 count = 1 + random_below(&random, MOST_RESULTS);

    s.entry = one_in(&random, 5) ? AS_KERNEL : AS_FUNCTION;
    s.families = draw_families(&random);
    s.uniform_percent = PICK(&random, uniform_percents);
    for (u32 i = 0; i < count; i++) {
        s.fuel = 2 + random_below(&random, MOST_FUEL);
        while (s.fuel && s.families & MEMORY && one_in(&random, 2))
            idiom_for_effect(&s);
        results[i] = idiom_of_any_type(&s);
    }
    const char *attribute = draw_attribute(&s);
    const u32 returned = s.entry == AS_KERNEL ? 0 : results_in_registers(results, count);
    for (u32 i = returned; i < count; i++)
        store_result(&s, results[i]);
    if (s.entry == AS_FUNCTION)
        return function_text_of(&s, return_results(&s, results, returned), attribute);
    sketch_line(&s, &s.body, "  ret void");
    return function_text_of(&s, "amdgpu_kernel void",
                            arena_printf(arena,
                                         "%s \"amdgpu-flat-work-group-size\"=\"%u,%u\" "
                                         "!reqd_work_group_size !{i32 %u, i32 1, i32 1}",
                                         attribute, target.lanes, target.lanes, target.lanes));
}
