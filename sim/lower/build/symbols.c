#include "sim/lower/build/symbols.h"

#include "isa/mir/query.h"
#include "sim/lower/build/emit.h"

#include <stdlib.h>

enum { LARGEST_LDS = 1 << 28, LARGEST_ALIGN = 1 << 16 };
/* From the end of S_GETPC_B64 to the literals of an S_ADD_U32 and an S_ADDC_U32 that follow at once. */
enum { LOW_DISTANCE = 4, HIGH_DISTANCE = 12 };

static u32 *add_lds_address(Lower *l, const char *name, u32 address)
{
    u32 *kept = arena_copy(&l->scratch, &address, sizeof address);

    names_add(&l->scratch, &l->lds_addresses, name, strlen(name), kept);
    return kept;
}

static bool is_unplaced(const Lower *l, const IrSymbol *symbol)
{
    return symbol && (symbol->space == SPACE_LDS || symbol->space == SPACE_REGION) && symbol->absolute_address < 0 &&
           !names_get(&l->lds_addresses, symbol->name);
}

static bool is_dynamic(const IrSymbol *symbol) { return symbol->space == SPACE_LDS && !symbol->size; }

static void append_variable(Lower *l, const IrSymbol *symbol)
{
    u32 *size = symbol->space == SPACE_LDS ? &l->program->lds_size : &l->gds_size;
    const u32 address = *add_lds_address(l, symbol->name, round_up(*size, MIN(symbol->align, LARGEST_ALIGN)));

    *size = MIN(address + symbol->size, LARGEST_LDS);
}

/* Variables that no pass has placed go after the function's own, in order of first use. The arrays without a size all
 * start after those, at the largest of their alignments (AMDGPUMachineFunction.cpp, setDynLDSAlign). */
static void place_variables(Lower *l)
{
    VEC(const IrSymbol *) dynamic = {0};
    const u64 reserved_gds = strtoull(ir_attribute(l->function->ir, "amdgpu-gds-size") ?: "0", NULL, 10);
    u32 align = 1;

    l->gds_size = MAX(l->gds_size, (u32)MIN(reserved_gds, LARGEST_LDS));
    EACH_INST(inst, l->function) {
        EACH_OPERAND(operand, inst) {
            const IrSymbol *symbol =
                operand->kind == OPERAND_SYMBOL ? ir_find(&l->function->module->ir, operand->symbol) : NULL;
            if (!is_unplaced(l, symbol))
                continue;
            if (!is_dynamic(symbol)) {
                append_variable(l, symbol);
                continue;
            }
            PUSH(&l->scratch, dynamic, symbol);
            align = MAX(align, MIN(symbol->align, LARGEST_ALIGN));
        }
    }
    EACH(symbol, dynamic)
        if (is_unplaced(l, *symbol))
            add_lds_address(l, (*symbol)->name, round_up(l->program->lds_size, align));
}

static u32 lds_address(Lower *l, const IrSymbol *symbol)
{
    if (symbol->absolute_address >= 0) {
        l->program->lds_size = MAX(l->program->lds_size, (u32)symbol->absolute_address + symbol->size);
        return (u32)symbol->absolute_address;
    }
    if (is_unplaced(l, symbol))
        place_variables(l);
    return *(const u32 *)names_get(&l->lds_addresses, symbol->name);
}

typedef struct {
    bool is_high, is_got, is_relative;
} Relocation;

static Relocation relocation_of(const Operand *operand)
{
    const char *flags = operand->text, *end = strchr(flags, ')');

    if (operand->kind != OPERAND_SYMBOL || !skip_prefix(&flags, "target-flags(amdgpu-") || !end)
        return (Relocation){0};
    const bool is_got = starts_with(flags, "gotp");
    return (Relocation){starts_with(end - strlen("-hi"), "-hi"), is_got, is_got || starts_with(flags, "rel")};
}

/* Of the symbol or of its entry in the table, without the addend. */
static u64 address_of(Lower *l, const Operand *operand)
{
    const u32 number = symbol_number(l->function->module, l->layout->numbering, operand->symbol);

    PUSH(l->arena, l->program->symbols, number);
    return relocation_of(operand).is_got ? (u64)REGION_GOT << 32 | number * 8ULL : symbol_address(number);
}

static const Operand *relative_operand(const Inst *inst, bool is_high)
{
    EACH_OPERAND(operand, inst)
        if (operand->kind == OPERAND_SYMBOL && relocation_of(operand).is_relative &&
            relocation_of(operand).is_high == is_high)
            return operand;
    return NULL;
}

/* The S_GETPC_B64 whose result the instruction adds to, once registers and so the code's layout are settled. */
static const Inst *pc_source(const Inst *inst)
{
    for (const Inst *earlier = inst->prev; earlier; earlier = earlier->prev) {
        if (!inst_is(earlier, OP_S_GETPC_B64) || !earlier->results || earlier->operands[0].kind != OPERAND_PHYSICAL)
            continue;
        EACH_OPERAND(operand, inst)
            if (operand->kind == OPERAND_PHYSICAL && operand_reads(operand) &&
                phys_overlap(operand->phys, earlier->operands[0].phys))
                return earlier;
    }
    return NULL;
}

/* Bytes from the end of `source` to the literal that ends `inst`. */
static u64 literal_distance(Lower *l, const Inst *source, const Inst *inst)
{
    u64 distance = 0;

    for (const Inst *between = source->next; between != inst->next; between = between->next) {
        u32 bytes = 0;
        if (!inst_bytes(between, &bytes))
            unsupported(l, "an offset from S_GETPC_B64 across %s", between->opcode->name);
        distance += bytes;
    }
    return distance - sizeof(u32);
}

/* Two halves that aim at different bytes are wrong wherever a multiple of 4 GiB falls between the two distances, so
 * the code is taken to lie at such a place. `error` is the high half's aim less the low half's. */
static u32 high_half(u64 low_aim, i64 error) { return (u32)(low_aim >> 32) + (u32)(error > 0) - (u32)(error < 0); }

/* A relocation is the address, plus the addend, less the literal's own place. S_GETPC_B64 gives one address here. */
static u64 relative_value(Lower *l, const Operand *operand)
{
    const Inst *source = pc_source(l->inst);
    const bool is_high = relocation_of(operand).is_high;
    const u64 base = address_of(l, operand) - ((u64)REGION_CODE << 32), usual = is_high ? HIGH_DISTANCE : LOW_DISTANCE;
    const u64 aim = base + (u64)operand->value - (source ? literal_distance(l, source, l->inst) : usual);

    if (!is_high)
        return aim;
    if (!source)
        return aim >> 32;
    for (const Inst *earlier = l->inst->prev; earlier != source; earlier = earlier->prev) {
        const Operand *low = relative_operand(earlier, false);
        if (low && equals(low->symbol, operand->symbol) && pc_source(earlier) == source) {
            const u64 low_aim = base + (u64)low->value - literal_distance(l, source, earlier);
            return high_half(low_aim, (i64)(aim - low_aim));
        }
    }
    return aim >> 32;
}

Val symbol_value(Lower *l, const Operand *operand)
{
    const IrSymbol *symbol = ir_find(&l->function->module->ir, operand->symbol);
    const Relocation relocation = relocation_of(operand);

    if (relocation.is_relative)
        return constant(relative_value(l, operand));
    /* Outside HSA and PAL, the linker fills this in (SIISelLowering.cpp, amdgcn_groupstaticsize). */
    if (equals(operand->symbol, "llvm.amdgcn.groupstaticsize"))
        return constant(l->layout->static_lds_size);
    if (symbol && (symbol->space == SPACE_LDS || symbol->space == SPACE_REGION))
        return constant((u32)(lds_address(l, symbol) + (u64)operand->value));

    const u64 address = address_of(l, operand) + (u64)operand->value;
    return constant(relocation.is_high ? address >> 32 : address);
}

static void list_relative_symbols(Lower *l, Names *names)
{
    EACH_INST(inst, l->function) {
        const Operand *low = relative_operand(inst, false);
        if (low && !names_get(names, low->symbol))
            names_add(&l->scratch, names, low->symbol, strlen(low->symbol), (void *)low);
    }
}

bool computes_callee_address(Lower *l, const Inst *call, u64 *address)
{
    const Operand *pointer = &call->operands[call->results], *callee = pointer + 1;

    if (!l->routine->relative_symbols) {
        l->routine->relative_symbols = NEW(&l->scratch, Names, 1);
        list_relative_symbols(l, l->routine->relative_symbols);
    }
    if (!operand_reads(pointer) || !names_get(l->routine->relative_symbols, callee->symbol))
        return false;
    *address = address_of(l, callee);
    return true;
}

/* A file written by hand follows the llc that it was given to, and otherwise its own addends tell. */
static bool has_expansions_addends(const Lower *l, const Operand *low, const Operand *high)
{
    const Release release = l->layout->release;

    if (release == RELEASE_UNTOLD)
        return high && (u64)high->value - (u64)low->value == HIGH_DISTANCE - LOW_DISTANCE;
    return release_predates(release, SINCE_BARE_PC_OFFSETS);
}

Val pc_relative_address(Lower *l, const Inst *inst)
{
    const Operand *low = relative_operand(inst, false), *high = relative_operand(inst, true);

    if (!low || !inst->results) {
        unsupported(l, "%s without a relative symbol", inst->opcode->name);
        return NOTHING;
    }
    const bool has_addends = has_expansions_addends(l, low, high);
    const u64 base = address_of(l, low), low_aim = base + (u64)low->value - (has_addends ? LOW_DISTANCE : 0);
    const u64 high_aim = high ? address_of(l, high) + (u64)high->value - (has_addends ? HIGH_DISTANCE : 0) : low_aim;
    const u32 high_word = high && !equals(low->symbol, high->symbol) ? (u32)(high_aim >> 32)
                                                                     : high_half(low_aim, (i64)(high_aim - low_aim));

    return constant((u64)high_word << 32 | (u32)low_aim);
}
