/* What earlier releases wrote in other ways. */
#include "isa/mir/query.h"
#include "isa/mir/reader.h"

static const struct {
    u8 dialect;
    Release last;  /* that printed it */
    Traits traits; /* of the rows that had it */
} dialects[] = {
    {DIALECT_WHOLE_REGISTERS | DIALECT_FEWER_FIELDS, 19, VECTOR_UNIT},
    {DIALECT_WHOLE_REGISTERS, 21, SELECTS},
    {DIALECT_FEWER_FIELDS, 19, VECTOR_UNIT},
    {DIALECT_MORE_FIELDS, 19, VOP3P},
    {DIALECT_MORE_FIELDS, 20, OP_SEL},
};

static bool fits(const Function *function, const Inst *inst, const Opcode *opcode)
{
    if (inst->explicit_count != opcode->count)
        return false;
    for (u32 i = 0; i < opcode->count; i++) {
        const Operand *operand = &inst->operands[i];
        const u32 bits = operand_bits(function, operand);
        const bool is_vector = bits && operand_files(function, operand) != FILE_SGPR;
        if (is_vector && (opcode->operands[i].class.bits == 16) != (bits == 16))
            return false;
    }
    return true;
}

static const Opcode *opcode_in(MirReader *reader, const Opcode *opcode, u8 dialect)
{
    const char *key = arena_printf(&reader->scratch, "%s %u", opcode->name, dialect);
    const Opcode *older = names_get(&reader->opcodes, key);
    Arena *arena = &reader->module->arena;

    if (!older) {
        older = opcode_derive_in(arena, opcode->name, dialect);
        names_add(arena, &reader->opcodes, arena_text(arena, key, strlen(key)), strlen(key), (void *)older);
    }
    return older;
}

static void choose_dialect(MirReader *reader, Inst *inst)
{
    const Function *function = reader->function;
    const Opcode *opcode = inst->opcode;
    /* Even in a file that does not tell its release, a _t16 opcode that is short of operands can only be the old one.
     */
    const bool is_short = opcode->form & FORM_TRUE16 && inst->explicit_count < opcode->count;
    const Release release = is_short && function->release == RELEASE_UNTOLD ? RELEASE_OLDEST : function->release;

    if (!release_predates(release, RELEASE_NEWEST) || fits(function, inst, opcode))
        return;
    for (u32 i = 0; i < COUNT(dialects); i++) {
        if (release > dialects[i].last || !(opcode->traits & dialects[i].traits))
            continue;
        const Opcode *older = opcode_in(reader, opcode, dialects[i].dialect);
        if (fits(function, inst, older)) {
            inst->opcode = older;
            return;
        }
    }
}

/* llc encoded the low half of a packed immediate, so 65531 became the inline constant -5, with ones in its high half.
 */
static void extend_packed_constants(Arena *arena, Inst *inst)
{
    for (u32 i = 0; i < MIN(inst->opcode->count, inst->explicit_count); i++) {
        const ValueType type = inst->opcode->operands[i].type;
        Operand *operand = &inst->operands[i];
        const bool is_negative_half =
            operand->kind == OPERAND_IMMEDIATE && operand->value > INT16_MAX && operand->value <= UINT16_MAX;
        if ((type == T_V2I16 || type == T_V2F16) && is_negative_half &&
            is_inline_constant((i16)operand->value, T_I16)) {
            operand->text = arena_printf(arena, "%u", (u16)operand->value);
            operand->value = (i16)operand->value;
        }
    }
}

void read_as_released(MirReader *reader, Inst *inst)
{
    if (inst->opcode->row->family != FAMILY_VALU)
        return;
    choose_dialect(reader, inst);
    if (release_predates(reader->function->release, SINCE_WHOLE_PACKED_INLINE))
        extend_packed_constants(&reader->module->arena, inst);
}

/* The module's variables come first, and a kernel's own after them, unless it has no use for the former. */
void place_named_lds(MirReader *reader)
{
    IrModule *ir = &reader->module->ir;
    const IrSymbol *shared = ir_find(ir, "llvm.amdgcn.module.lds");

    if (!release_predates(release_of(reader->ir_clues), SINCE_STATED_LDS_ADDRESSES))
        return;
    EACH(each, ir->symbols) {
        IrSymbol *symbol = *each;
        const char *owner = symbol->name;
        if (symbol->space != SPACE_LDS || symbol->absolute_address >= 0)
            continue;
        if (symbol == shared)
            symbol->absolute_address = 0;
        if (!skip_prefix(&owner, "llvm.amdgcn.kernel.") || !ends_with(owner, ".lds"))
            continue;
        const IrSymbol *kernel = ir_find(ir, arena_text(&reader->scratch, owner, strlen(owner) - strlen(".lds")));
        if (!kernel || !kernel->is_function)
            continue;
        const bool follows_shared = shared && !ir_attribute(kernel, "amdgpu-elide-module-lds");
        symbol->absolute_address = round_up(follows_shared ? shared->size : 0, symbol->align);
    }
}
