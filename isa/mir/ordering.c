#include "isa/mir/ordering.h"

#include "isa/mir/query.h"

#include <ctype.h>

typedef struct {
    const char *names[MOST_SCOPE_NUMBERS]; /* each ends at its quote */
    u32 count;
} Numbering;

static void number_name(Numbering *numbering, const char *name)
{
    const size_t length = strcspn(name, "\"\n") + 1;

    for (u32 i = 0; i < numbering->count; i++)
        if (!strncmp(numbering->names[i], name, length))
            return;
    if (numbering->count < MOST_SCOPE_NUMBERS)
        numbering->names[numbering->count++] = name;
}

static bool is_in_comment(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n') {
        at--;
        if (*at == ';' || *at == '#')
            return true;
    }
    return false;
}

static u32 scope_number(const Inst *fence)
{
    return fence->explicit_count > 1 ? (u32)MIN((u64)fence->operands[1].value, MOST_SCOPE_NUMBERS - 1U) : 0;
}

/* LLVM has two names from the start, and the backend adds its own last (AMDGPUMachineModuleInfo.cpp). Those after these
 * three differ between releases. */
ScopeNumbers scope_numbers_as_read(const Function *function)
{
    static const char *const backend_names[] = {"agent\"", "workgroup\"", "wavefront\""};
    const char *text = function->module->text;
    Numbering numbering = {{"singlethread\"", "\""}, 2};
    ScopeNumbers numbers = {0};
    u32 wanted = 0;

    EACH_INST(inst, function)
        if (inst_is_fence(inst))
            wanted = MAX(wanted, scope_number(inst));
    for (const char *at = text; numbering.count <= wanted;) {
        at = strstr(at, SCOPE_PREFIX);
        if (!at)
            break;
        at += strlen(SCOPE_PREFIX);
        if (!is_in_comment(text, at))
            number_name(&numbering, at);
    }
    for (u32 i = 0; i < COUNT(backend_names); i++)
        number_name(&numbering, backend_names[i]);
    for (u32 i = 0; i < numbering.count; i++)
        numbers.at[i] = scope_named(numbering.names[i]);
    return numbers;
}

static Request request_of_ordering(const Inst *fence)
{
    enum { ACQUIRE = 4, RELEASE = 5, SEQUENTIAL = 7 }; /* llvm/Support/AtomicOrdering.h */
    const i64 ordering = fence->explicit_count ? fence->operands[0].value : 0;

    return (Request){ORDER_ATOMIC | (ordering != RELEASE ? ORDER_ACQUIRE : 0) |
                         (ordering != ACQUIRE ? ORDER_RELEASE : 0),
                     .is_sequential = ordering == SEQUENTIAL};
}

static bool is_same_scope(NamedScope a, NamedScope b)
{
    return a.is_known == b.is_known && a.scope == b.scope && a.is_one_space == b.is_one_space;
}

static bool is_in_ir(const IrSymbol *ir, const Inst *fence, NamedScope scope)
{
    EACH(stated, ir->fences)
        if (stated->order == request_of_ordering(fence).order && is_same_scope(stated->scope, scope))
            return true;
    return false;
}

/* False unless the function has the IR's fences, one for one. */
static bool number_by_position(const Function *function, ScopeNumbers *numbers)
{
    bool is_set[MOST_SCOPE_NUMBERS] = {0};
    u32 seen = 0;

    EACH_INST(inst, function) {
        if (!inst_is_fence(inst))
            continue;
        if (seen == function->ir->fences.count)
            return false;
        const IrFence stated = function->ir->fences.at[seen++];
        const u32 number = scope_number(inst);
        const bool agrees = is_same_scope(numbers->at[number], stated.scope);
        if (stated.order != request_of_ordering(inst).order || (is_set[number] && !agrees))
            return false;
        numbers->is_corrected |= !agrees;
        numbers->at[number] = stated.scope;
        is_set[number] = true;
    }
    return seen == function->ir->fences.count;
}

/* A pass over the IR may have removed the first use of a name. Blocks keep the IR's order until registers are given. */
ScopeNumbers scope_numbers_as_meant(const Function *function)
{
    const ScopeNumbers as_read = scope_numbers_as_read(function);
    ScopeNumbers by_position = as_read;
    bool agrees = true;

    if (!function->ir || !function->ir->fences.count)
        return as_read;
    EACH_INST(inst, function)
        if (inst_is_fence(inst))
            agrees &= is_in_ir(function->ir, inst, as_read.at[scope_number(inst)]);
    if ((!agrees || function_names_virtual_registers(function)) && number_by_position(function, &by_position))
        return by_position;
    return agrees ? as_read : (ScopeNumbers){.is_corrected = true};
}

/* A node is one tag or a list of them (AMDGPUUsage, "Fence and Address Spaces"). LLVM 22 renamed the prefix. */
static u8 spaces_of_tag(const char *node)
{
    if (!strstr(node, "\"amdgpu-as\"") && !strstr(node, "\"amdgpu-synchronize-as\""))
        return 0;
    return (strstr(node, "\"global\"") ? ORDERS_GLOBAL : 0) | (strstr(node, "\"local\"") ? ORDERS_LDS : 0);
}

static const char *node_at(const Function *function, const char *reference)
{
    if (*reference != '!' || !isdigit((u8)reference[1]))
        return NULL;
    return names_find(&function->module->ir.numbered, reference, 1 + strspn(reference + 1, "0123456789"));
}

/* 0 where the file lacks the annotation's node. */
static u8 fenced_spaces(const Function *function, const Inst *fence)
{
    const char *annotation = strstr(fence->trailer, "mmra ");

    if (!annotation)
        return ORDERS_BOTH;
    const char *node = node_at(function, annotation + strlen("mmra "));
    if (!node)
        return 0;
    u8 spaces = spaces_of_tag(node);
    for (const char *at = strchr(node, '!'); at; at = strchr(at + 1, '!'))
        spaces |= spaces_of_tag(node_at(function, at) ?: "");
    return spaces ?: ORDERS_BOTH;
}

bool fence_request(const Function *function, const Inst *fence, const ScopeNumbers *numbers, Request *request)
{
    const NamedScope named = numbers->at[scope_number(fence)];

    *request = request_of_ordering(fence);
    request->scope = named.scope;
    request->is_one_space = named.is_one_space;
    request->spaces = fenced_spaces(function, fence);
    return named.is_known && request->spaces;
}

Request atomic_request(const MemoryOperand *memory)
{
    if (!memory || !memory->order)
        return (Request){0};
    return (Request){memory->order, memory->scope.scope, ORDERS_BOTH, memory->scope.is_one_space,
                     memory->is_sequential};
}
