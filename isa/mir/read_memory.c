/* Reads generic types and memory operands. */
#include "isa/mir/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <xxhash.h>

static u32 read_count(const char **text)
{
    char *end;
    const unsigned long long count = strtoull(*text, &end, 10);
    *text = end;
    return (u32)MIN(count, UINT32_MAX);
}

const char *read_llt(const char *text, Llt *type)
{
    const bool is_vector = skip_prefix(&text, "<");

    *type = (Llt){0};
    if (is_vector) {
        type->count = read_count(&text);
        text += strspn(text, " x");
    }
    if ((*text != 's' && *text != 'p') || !isdigit((u8)text[1]))
        return NULL;
    type->is_pointer = *text++ == 'p';
    const u32 number = read_count(&text);
    type->space = type->is_pointer ? number : 0;
    type->bits = type->is_pointer ? pointer_bits(number) : number;
    if (is_vector && !skip_prefix(&text, ">"))
        return NULL;
    return (u64)type->bits * llt_elements(*type) <= MIR_MAX_TYPE_BITS ? text : NULL;
}

/* Passes one word, keeping quoted names and bracketed groups whole. */
static const char *after_word(const char *at)
{
    for (u32 depth = 0; *at; at++) {
        if (!depth && strchr(" ,)", *at))
            break;
        if (*at == '"' || *at == '`')
            at = strchr(at + 1, *at) ?: at;
        else if (*at == '(')
            depth++;
        else if (*at == ')')
            depth--;
    }
    return at;
}

/* AMDGPUUsage, "Memory Scopes". A cluster has at least one workgroup. */
NamedScope scope_named(const char *name)
{
    static const struct {
        const char *name;
        Scope scope;
    } scopes[] = {{"singlethread", SCOPE_WAVE},
                  {"wavefront", SCOPE_WAVE},
                  {"workgroup", SCOPE_WORKGROUP},
                  {"cluster", SCOPE_WORKGROUP},
                  {"agent", SCOPE_AGENT}};
    Scope scope = SCOPE_SYSTEM;

    for (u32 i = 0; i < COUNT(scopes); i++)
        if (skip_prefix(&name, scopes[i].name))
            scope = scopes[i].scope;
    const bool is_one_space = skip_prefix(&name, scope == SCOPE_SYSTEM ? "one-as" : "-one-as");
    return *name == '"' ? (NamedScope){(u8)scope, is_one_space, true} : (NamedScope){0};
}

u8 order_named(const char *word)
{
    static const struct {
        const char *name;
        u8 order;
    } orders[] = {{"monotonic", 0},
                  {"acquire", ORDER_ACQUIRE},
                  {"release", ORDER_RELEASE},
                  {"acq_rel", ORDER_ACQUIRE | ORDER_RELEASE},
                  {"seq_cst", ORDER_ACQUIRE | ORDER_RELEASE}};

    for (u32 i = 0; i < COUNT(orders); i++)
        if (starts_with(word, orders[i].name))
            return orders[i].order | ORDER_ATOMIC;
    return 0;
}

/* Moves `text` to the parenthesis that closes it. */
static MemoryOperand read_one(const char **text)
{
    MemoryOperand memory = {.scope = scope_named("\"")};
    u32 offset = 0, base_align = 0;
    bool is_argument = false;
    Llt type;

    const char *at = *text + strspn(*text, " (");
    for (const char *end; *at && *at != ')'; at = end + strspn(end, " ,")) {
        const char *word = at;
        end = after_word(at);
        if (*at == '(' && read_llt(at + 1, &type)) {
            memory.bits = llt_bits(type);
            memory.element_bits = type.bits;
            memory.is_pointer = type.is_pointer;
        } else if (isdigit((u8)*at) && !memory.bits) {
            const u32 size = read_count(&at);
            memory.bits = memory.element_bits = MIN(size, MIR_MAX_TYPE_BITS / 8U) * 8;
        } else if (skip_prefix(&at, "+ ") || skip_prefix(&at, "- ")) {
            offset = read_count(&at);
        } else if (skip_prefix(&at, "align ")) {
            memory.align = read_count(&at);
        } else if (skip_prefix(&at, "basealign ")) {
            base_align = read_count(&at);
        } else if (skip_prefix(&at, "addrspace ") || skip_prefix(&at, "`ptr addrspace(")) {
            memory.space = (u8)read_count(&at);
        } else if (skip_prefix(&at, "!range !")) {
            memory.range = read_count(&at) + 1;
        } else if (skip_prefix(&at, "!tbaa ") || skip_prefix(&at, "!alias.scope ") || skip_prefix(&at, "!noalias ")) {
            at = after_word(at);
            memory.alias_tag = (u32)XXH3_64bits_withSeed(word, (size_t)(at - word), memory.alias_tag) | 1;
        }
        memory.is_invariant |= starts_with(word, "invariant");
        memory.is_volatile |= starts_with(word, "volatile");
        memory.is_dereferenceable |= starts_with(word, "dereferenceable");
        memory.is_for_one_thread |= starts_with(word, "syncscope(\"singlethread");
        if (starts_with(word, SCOPE_PREFIX))
            memory.scope = scope_named(word + strlen(SCOPE_PREFIX));
        memory.order |= order_named(word);
        memory.is_sequential |= starts_with(word, "seq_cst");
        is_argument |= starts_with(word, "into stack") && strchr(" ,)", word[strlen("into stack")]);
        end = MAX(end, at);
    }
    const u32 bytes = (memory.bits + 7) / 8;
    memory.argument_end = is_argument ? offset + bytes : 0;
    if (!memory.align)
        memory.align = base_align ?: round_up_to_power(bytes);
    memory.align |= offset;
    memory.align &= -memory.align;
    *text = at;
    return memory;
}

MemoryOperand read_memory_operand(const char *text)
{
    MemoryOperand memory = read_one(&text);

    if (skip_prefix(&text, "),"))
        memory.other_tag = read_one(&text).alias_tag;
    return memory;
}
