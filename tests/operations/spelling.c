#include "tests/operations/spelling.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

const char *registers(char file, u32 first, u32 bits)
{
    return TEXT("%c[%u:%u]", file, first, first + words_for(bits) - 1);
}

const char *number(Integer value) { return TEXT("%lld", (long long)value); }

const char *instruction(const Opcode *opcode, const char *const operands[ROLE_COUNT])
{
    const char *results = "", *sources = "";

    for (u32 i = 0; i < opcode->count; i++) {
        const char **list = i < opcode->results ? &results : &sources;
        *list = TEXT("%s%s%s", *list, **list ? ", " : "", operands[opcode->operands[i].role] ?: "0");
    }
    return TEXT("%s%s%s %s", results, *results ? " = " : "", opcode->name, sources);
}

const Opcode *opcode_named(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const Opcode *opcode = opcode_derive(test_arena(), arena_vprintf(test_arena(), format, arguments));
    va_end(arguments);
    return opcode->id == OP_UNKNOWN ? NULL : opcode;
}

Target target_named(const char *cpu)
{
    Target target = target_default(processor_find(TEXT("%.*s", (int)strcspn(cpu, "+"), cpu)));

    target_apply_attributes(&target, strchr(cpu, '+'));
    return target;
}

static void compile(regex_t *expression, const char *pattern)
{
    cr_assert_eq(regcomp(expression, TEXT("^(%s)$", pattern), REG_EXTENDED | REG_NOSUB), 0, "%s", pattern);
}

bool matches(const char *pattern, const char *name)
{
    regex_t expression;

    compile(&expression, pattern);
    const bool is_match = regexec(&expression, name, 0, NULL, 0) == 0;
    regfree(&expression);
    return is_match;
}

Indexes rows_matching(Check *c, const char *pattern)
{
    Indexes rows = {0};
    regex_t expression;

    compile(&expression, pattern);
    for (OperationId id = 0; id < OP_UNKNOWN; id++)
        if (regexec(&expression, operation(id)->name, 0, NULL, 0) == 0)
            PUSH(test_arena(), rows, id);
    regfree(&expression);
    if (!rows.count)
        add_failure(c, "no row matches %s", pattern);
    return rows;
}

u32 bits_of_type(const char *type)
{
    char *rest;

    if (*type == '<') {
        const u32 count = (u32)strtoul(type + 1, &rest, 10);
        return count * bits_of_type(rest + strlen(" x "));
    }
    const u32 size = (u32)strtoul(type + 1, &rest, 10);
    static const u8 pointer_bits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128};
    return *type == 'p' ? pointer_bits[size] : size;
}

/* The opcode that turns an integer of the type's size into the type, or back. */
static const char *cast_for(const char *type, const char *for_pointer)
{
    if (*type == 'p')
        return for_pointer;
    return *type == '<' ? "G_BITCAST" : "COPY";
}

void take_generic(Check *c, const char *name, const char *type, u32 vgpr)
{
    const u32 bits = bits_of_type(type), whole = round_up(bits, 32);

    add_setup(c, "%%%s_words:_(s%u) = COPY %s", name, whole, registers('v', vgpr, bits));
    add_setup(c, "%%%s_bits:_(s%u) = %s %%%s_words", name, bits, bits == whole ? "COPY" : "G_TRUNC", name);
    add_setup(c, "%%%s:_(%s) = %s %%%s_bits", name, type, cast_for(type, "G_INTTOPTR"), name);
}

void return_generic(Check *c, const char *name, const char *type, u32 vgpr)
{
    const u32 bits = bits_of_type(type), whole = round_up(bits, 32);
    const char *place = registers('v', vgpr, bits);

    add_finish(c, "%%%s_bits:_(s%u) = %s %%%s(%s)", name, bits, cast_for(type, "G_PTRTOINT"), name, type);
    if (bits == whole) {
        add_finish(c, "%s = COPY %%%s_bits", place, name);
        return;
    }
    add_finish(c, "%%%s_old:_(s%u) = COPY %s", name, whole, place);
    add_finish(c, "%%%s_words:_(s%u) = G_INSERT %%%s_old, %%%s_bits, 0", name, whole, name, name);
    add_finish(c, "%s = COPY %%%s_words", place, name);
}

const char *intrinsic_call(const char *results, const char *name, const char *arguments)
{
    const char *full = TEXT("llvm.amdgcn.%s", name);
    const bool converges = intrinsic_derive(test_arena(), full)->traits & CROSS_LANE;
    const bool has_effects = !*results || matches(".*(buffer|ds.append|ds.consume|getreg).*", name);

    return TEXT("%s%sG_INTRINSIC%s%s intrinsic(@%s)%s", results, *results ? " = " : "", converges ? "_CONVERGENT" : "",
                has_effects ? "_W_SIDE_EFFECTS" : "", full, arguments);
}

/* `range` is what follows the bracket. */
static void print_registers(FILE *out, char file, const char *range, u32 lanes)
{
    char *rest;
    const u32 first = (u32)strtoul(range, &rest, 10);
    u32 last = *rest == ':' ? (u32)strtoul(rest + 1, NULL, 10) : first;

    if (isalpha((u8)*range)) {
        fprintf(out, "$%.*s%s", (int)strcspn(range, "]"), range, lanes == 32 ? "_lo" : "");
        return;
    }
    if (file == 'm') {
        file = 's';
        last = first + lanes / 32 - 1;
    }
    for (u32 i = first; i <= last; i++)
        fprintf(out, "%c%cgpr%u", i == first ? '$' : '_', file, i);
}

const char *with_mir_registers(const char *code, u32 lanes)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    while (*code) {
        if (code[1] == '[' && strchr("vsam", *code)) {
            print_registers(out, *code, code + 2, lanes);
            code += strcspn(code, "]") + 1;
        } else {
            fputc_unlocked(*code++, out);
        }
    }
    fclose(out);
    const char *text = arena_text(test_arena(), buffer, size);
    free(buffer);
    return text;
}
