#include "sim/fuzz/ir/sketch.h"

#include "isa/mir/print.h"

enum {
    MOST_DEPTH = 5,
    MOST_SCALAR_WORDS = 12, /* of a function's arguments, so that the SGPRs suffice */
};

void sketch_line(Sketch *s, Strings *lines, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    PUSH(s->arena, *lines, arena_vprintf(s->arena, format, arguments));
    va_end(arguments);
}

const char *sketch_define(Sketch *s, Strings *lines, const char *format, ...)
{
    const char *name = arena_printf(s->arena, "%%v%u", s->next_number++);
    va_list arguments;

    va_start(arguments, format);
    sketch_line(s, lines, "  %s = %s", name, arena_vprintf(s->arena, format, arguments));
    va_end(arguments);
    return name;
}

const char *sketch_parameter(Sketch *s, IrType type, const char *attributes, bool is_uniform)
{
    const char *name = arena_printf(s->arena, "%%a%u", s->parameters.count);
    const u32 words = words_for(type.bits) * element_count(type);
    const bool is_in_sgprs = is_uniform && s->entry != AS_KERNEL && s->scalar_words + words <= MOST_SCALAR_WORDS;

    if (is_in_sgprs)
        s->scalar_words += words;
    sketch_line(s, &s->parameters, "%s%s%s %s", ir_type_text(s->arena, type), is_in_sgprs ? " inreg" : "", attributes,
                name);
    return name;
}

const char *sketch_lane(Sketch *s)
{
    if (s->lane)
        return s->lane;
    if (s->entry == AS_KERNEL) {
        s->lane = sketch_define(s, &s->prologue, "call i32 @llvm.amdgcn.workitem.id.x()");
    } else {
        const char *low = sketch_define(s, &s->prologue, "call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)");
        s->lane = sketch_define(s, &s->prologue, "call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %s)", low);
    }
    return s->lane;
}

/* A kernel's arguments are the same for all lanes, so it reads the others from an array. */
static const char *load_for_lane(Sketch *s, IrType type)
{
    const bool has_padding = !type_is_in(type, DATA);
    const IrType stored = has_padding ? integer_type(round_up_to_power(type.bits + 7), type.count) : type;
    const char *text = ir_type_text(s->arena, stored), *lane = sketch_lane(s);
    const char *array = sketch_parameter(s, ir_type_named("p1"), " align 16", true);
    const char *place =
        sketch_define(s, &s->prologue, "getelementptr %s, ptr addrspace(1) %s, i32 %s", text, array, lane);
    const char *loaded = sketch_define(s, &s->prologue, "load %s, ptr addrspace(1) %s, align %u", text, place,
                                       MIN(round_up_to_power(total_bits(stored) / 8), 16U));

    if (!has_padding)
        return loaded;
    return sketch_define(s, &s->prologue, "trunc %s %s to %s", text, loaded, ir_type_text(s->arena, type));
}

static const char *parameter_attributes(Sketch *s, IrType type)
{
    static const char *const extensions[] = {"", "", "", "", " zeroext", " signext"};

    if (type.kind == KIND_POINTER)
        return " align 16";
    return type.bits < 32 && type_is_in(type, BITS | SCALAR) ? PICK(s->random, extensions) : "";
}

const char *sketch_input(Sketch *s, IrType type, bool is_uniform)
{
    const bool is_loaded = s->entry == AS_KERNEL && !is_uniform && type.kind != KIND_POINTER;
    const char *name =
        is_loaded ? load_for_lane(s, type) : sketch_parameter(s, type, parameter_attributes(s, type), is_uniform);

    PUSH(s->arena, s->inputs, {name, type});
    return name;
}

/* Any of those that have the type, or NULL. */
static const char *pick_of_type(Sketch *s, const IrValue *values, u32 count, IrType type)
{
    const char *picked = NULL;
    u32 found = 0;

    for (u32 i = 0; i < count; i++)
        if (is_same_type(values[i].type, type) && one_in(s->random, ++found))
            picked = values[i].text;
    return picked;
}

const char *sketch_value(Sketch *s, IrType type)
{
    const char *value = one_in(s->random, 4) ? pick_of_type(s, s->values.at, s->values.count, type) : NULL;

    if (!value && s->fuel && sketch_below(s, MOST_DEPTH + 1) >= s->depth)
        value = idiom_of_type(s, type);
    if (!value && type.kind != KIND_POINTER && one_in(s->random, 10))
        value = constant_text(&(Constants){s->random, s->arena}, "any", type);
    if (!value && one_in(s->random, 3))
        value = pick_of_type(s, s->inputs.at, s->inputs.count, type);
    return value ?: sketch_input(s, type, sketch_below(s, 100) < s->uniform_percent);
}

const char *join_texts(Arena *arena, Strings parts, const char *separator)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (u32 i = 0; i < parts.count; i++)
        fprintf(out, "%s%s", i ? separator : "", parts.at[i]);
    return arena_adopt_stream(arena, out, &buffer);
}
