/* Addresses, stack objects and accesses. A buffer fat pointer is a descriptor above a 32-bit offset (AMDGPUUsage,
 * "Address Spaces"). */
#include "isa/ir/translator.h"

enum {
    OFFSET_BITS = 32,
    FIRST_OWN_NODE = 1000000000, /* past those that LLVM numbers */
    STACK_GRANULE = 16,
};

#define VOLATILE_POLICY "-2147483648" /* bit 31 of a buffer intrinsic's last argument */

static u32 index_bits(Llt pointer) { return pointer.bits == 64 ? 64 : OFFSET_BITS; }

static Reg scaled_index(Translator *t, Reg index, Llt pointer, u32 size, const char *flags)
{
    const u32 bits = index_bits(pointer);

    if (index.type.bits > bits)
        index = emit(t, with_bits(index.type, bits), "%sG_TRUNC %s", flags, index.name);
    index = resized(t, index, bits, "G_SEXT");
    if (size != 1)
        index = with_number(t, arena_printf(&t->arena, "%sG_MUL", flags), index, size);
    return splat(t, index, pointer.count);
}

Reg translate_address(Translator *t, LLVMValueRef gep)
{
    const Llt type = llt_of(t, LLVMTypeOf(gep));
    const LLVMGEPNoWrapFlags promised = LLVMGEPGetNoWrapFlags(gep);
    const char *nuw = promised & LLVMGEPFlagNUW ? "nuw " : "";
    const bool is_signed = promised & (LLVMGEPFlagNUSW | LLVMGEPFlagInBounds);
    const char *index_flags = arena_printf(&t->arena, "%s%s", nuw, is_signed ? "nsw " : "");
    const char *add = arena_printf(&t->arena, "%s%sG_PTR_ADD", nuw, is_signed ? "nusw " : "");
    LLVMTypeRef indexed = LLVMGetGEPSourceElementType(gep);
    Reg pointer = splat(t, operand_reg(t, gep, 0), type.count);

    if (type.space == SPACE_BUFFER_RESOURCE || type.space == SPACE_BUFFER_STRIDED)
        refuse(t, "ADDRESS_IN_THIS_SPACE");
    for (u32 i = 1; i < (u32)LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = operand_of(gep, i);
        if (i > 1 && LLVMGetTypeKind(indexed) == LLVMStructTypeKind) {
            const bool is_vector = LLVMGetTypeKind(LLVMTypeOf(index)) == LLVMVectorTypeKind;
            const u32 field = (u32)LLVMConstIntGetZExtValue(is_vector ? LLVMGetAggregateElement(index, 0) : index);
            const u64 offset = LLVMOffsetOfElement(t->unit->layout, indexed, field);
            if (offset)
                pointer = binary(t, add, pointer, number(t, with_bits(type, index_bits(type)), offset));
            indexed = LLVMStructGetTypeAtIndex(indexed, field);
            continue;
        }
        if (i > 1)
            indexed = LLVMGetElementType(indexed);
        if (!LLVMIsAConstant(index) || !LLVMIsNull(index))
            pointer =
                binary(t, add, pointer, scaled_index(t, reg_of(t, index), type, size_of(t, indexed), index_flags));
    }
    return pointer;
}

Reg cast_pointer(Translator *t, Reg pointer, Llt type)
{
    if (pointer.type.space == type.space)
        return pointer;
    if (pointer.type.space != SPACE_BUFFER_RESOURCE || type.space != SPACE_BUFFER_FAT)
        return emit(t, type, "G_ADDRSPACE_CAST %s", pointer.name);
    const Reg descriptor = emit(t, with_bits(type, type.bits), "G_PTRTOINT %s", pointer.name);
    return reinterpreted(t, with_number(t, "G_SHL", descriptor, OFFSET_BITS), type);
}

Reg add_stack_object(Translator *t, const char *name, u32 size, u32 align)
{
    PUSH(&t->arena, t->stack,
         arena_printf(&t->arena, "name: %s, size: %u, alignment: %u", yaml_quoted(&t->arena, name), MAX(size, 1U),
                      align));
    return emit(t, pointer_type(SPACE_PRIVATE), "G_FRAME_INDEX %%stack.%u", t->stack.count - 1);
}

Reg translate_alloca(Translator *t, LLVMValueRef alloca)
{
    LLVMValueRef count = operand_of(alloca, 0);
    const u32 size = size_of(t, LLVMGetAllocatedType(alloca)), align = LLVMGetAlignment(alloca);
    const bool is_fixed = LLVMIsAConstantInt(count) && LLVMGetIntTypeWidth(LLVMTypeOf(count)) <= 64 &&
                          LLVMGetInstructionParent(alloca) == LLVMGetEntryBasicBlock(t->function);
    u32 bytes;

    if (LLVMGetPointerAddressSpace(LLVMTypeOf(alloca)) != SPACE_PRIVATE)
        refuse(t, "ADDRESS_IN_THIS_SPACE");
    if (align > STACK_GRANULE && text_attribute(&t->arena, t->function, "no-realign-stack"))
        leave_open(t, "how an object is aligned on a stack that may not be realigned");
    if (is_fixed) {
        if (__builtin_mul_overflow(LLVMConstIntGetZExtValue(count), size, &bytes) || bytes > INT32_MAX)
            refuse(t, "TYPE_OF_THIS_SIZE");
        add_by_address(&t->arena, &t->objects, alloca, arena_printf(&t->arena, "%%stack.%u", t->stack.count));
        return add_stack_object(t, name_of(alloca), bytes, align);
    }
    PUSH(&t->arena, t->stack,
         arena_printf(&t->arena, "name: %s, type: variable-sized, alignment: %u",
                      yaml_quoted(&t->arena, name_of(alloca)), align));
    const Reg asked = with_number(t, "G_MUL", resized(t, reg_of(t, count), 32, "G_ZEXT"), size);
    const Reg rounded =
        with_number(t, "G_AND", with_number(t, "nuw G_ADD", asked, STACK_GRANULE - 1), -(u64)STACK_GRANULE);
    return emit(t, pointer_type(SPACE_PRIVATE), "G_DYN_STACKALLOC %s, %u", rounded.name, align);
}

/* The C API does not tell the numbers that LLVM prints, so a node gets one of its own. */
static u32 node_number(Unit *unit, LLVMValueRef node, bool *is_new)
{
    u32 *known = find_by_address(&unit->node_numbers, node);

    *is_new = !known;
    if (!known) {
        known = NEW(&unit->arena, u32, 1);
        *known = FIRST_OWN_NODE + unit->node_count++;
        add_by_address(&unit->arena, &unit->node_numbers, node, known);
    }
    return *known;
}

static const char *range_text(Translator *t, LLVMValueRef load)
{
    Unit *unit = t->unit;
    LLVMValueRef node = metadata_of(unit, load, "range");
    Regs bounds = {0};
    bool is_new;

    if (!node)
        return "";
    const u32 number = node_number(unit, node, &is_new);
    if (is_new) {
        for (u32 i = 0; i < LLVMGetMDNodeNumOperands(node); i++) {
            char *bound = LLVMPrintValueToString(operand_of(node, i));
            PUSH(&t->arena, bounds, {arena_printf(&t->arena, "%s", bound)});
            LLVMDisposeMessage(bound);
        }
        PUSH(&unit->arena, unit->added_nodes, arena_printf(&unit->arena, "!%u = !{%s}", number, list_text(t, bounds)));
    }
    return arena_printf(&t->arena, ", !range !%u", number);
}

const char *alias_text(Translator *t, LLVMValueRef access)
{
    static const char *const kinds[] = {"tbaa", "alias.scope", "noalias"};
    const char *text = "";
    bool is_new;

    for (u32 i = 0; i < COUNT(kinds); i++) {
        LLVMValueRef node = metadata_of(t->unit, access, kinds[i]);
        if (node)
            text = arena_printf(&t->arena, "%s, !%s !%u", text, kinds[i], node_number(t->unit, node, &is_new));
    }
    return text;
}

static const char *scope_text(Translator *t, LLVMValueRef atomic)
{
    static const char *const scopes[] = {"singlethread", "wavefront", "workgroup", "cluster", "agent", ""};
    const unsigned id = LLVMGetAtomicSyncScopeID(atomic);

    for (u32 i = 0; i < COUNT(scopes); i++) {
        const char *names[] = {scopes[i], arena_printf(&t->arena, "%s%sone-as", scopes[i], *scopes[i] ? "-" : "")};
        for (u32 j = 0; j < COUNT(names); j++)
            if (LLVMGetSyncScopeID(t->unit->context, names[j], strlen(names[j])) == id)
                return *names[j] ? arena_printf(&t->arena, "syncscope(\"%s\") ", names[j]) : "";
    }
    refuse(t, "SCOPE_OF_THIS_NAME");
}

static const char *ordering_text(Translator *t, LLVMValueRef access)
{
    static const char *const words[] = {
        [LLVMAtomicOrderingUnordered] = "unordered",    [LLVMAtomicOrderingMonotonic] = "monotonic",
        [LLVMAtomicOrderingAcquire] = "acquire",        [LLVMAtomicOrderingRelease] = "release",
        [LLVMAtomicOrderingAcquireRelease] = "acq_rel", [LLVMAtomicOrderingSequentiallyConsistent] = "seq_cst"};

    if (LLVMIsAAtomicCmpXchgInst(access))
        return arena_printf(&t->arena, "%s%s %s ", scope_text(t, access), words[LLVMGetCmpXchgSuccessOrdering(access)],
                            words[LLVMGetCmpXchgFailureOrdering(access)]);
    if (LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic)
        return "";
    return arena_printf(&t->arena, "%s%s ", scope_text(t, access), words[LLVMGetOrdering(access)]);
}

static bool is_constant_space(u32 space) { return space == SPACE_CONSTANT || space == SPACE_CONSTANT32; }

/* `deed` is "load", "store" or both. */
static const char *memory_text(Translator *t, LLVMValueRef access, const char *deed, Llt type, Reg pointer, u32 align)
{
    const bool loads = equals(deed, "load"), is_volatile = access && LLVMGetVolatile(access);
    const bool is_marked = access && metadata_of(t->unit, access, "invariant.load");
    const bool is_invariant = loads && !is_volatile && (is_marked || is_constant_space(pointer.type.space));

    return arena_printf(&t->arena, ":: (%s%s%s%s %s(%s), align %u%s%s, addrspace %u)", is_volatile ? "volatile " : "",
                        access ? "" : "dereferenceable ", is_invariant ? "invariant " : "", deed,
                        access ? ordering_text(t, access) : "", llt_text(t, type), align,
                        access ? alias_text(t, access) : "", access && loads ? range_text(t, access) : "",
                        pointer.type.space);
}

static u32 align_at(u32 align, u32 offset) { return (align | offset) & -(align | offset); }

static bool is_aggregate_access(LLVMValueRef access)
{
    if (!access || (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access)))
        return false;
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(LLVMIsALoadInst(access) ?: operand_of(access, 0)));
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

/* The operands of a raw buffer intrinsic from its descriptor on, and the memory operand. */
static const char *buffer_operands(Translator *t, LLVMValueRef access, const char *deed, Llt type, Reg pointer,
                                   u32 align)
{
    const Reg descriptor = emit(t, pointer_type(SPACE_BUFFER_RESOURCE), "G_EXTRACT %s, %u", pointer.name, OFFSET_BITS);
    const Reg offset = emit(t, scalar_type(OFFSET_BITS), "G_EXTRACT %s, 0", pointer.name);
    const Reg zero = number(t, offset.type, 0);

    /* The hardware checks the bounds of each access, so they depend on how a value is cut up. */
    if (is_aggregate_access(access) || llt_bits(type) > 32 || llt_bits(type) & (llt_bits(type) - 1) ||
        align * 8 < llt_bits(type))
        leave_open(t, "how an access through a buffer fat pointer is split");
    if (llt_bits(type) % 8)
        refuse(t, "BUFFER_ACCESS_OF_THIS_TYPE");
    return arena_printf(&t->arena, "%s, %s, %s, %s %s", descriptor.name, offset.name, zero.name,
                        access && LLVMGetVolatile(access) ? VOLATILE_POLICY : "0",
                        memory_text(t, access, deed, type, descriptor, align));
}

#define BUFFER_INTRINSIC "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.raw.ptr.buffer."

static Reg load_leaf(Translator *t, LLVMValueRef access, Llt type, Reg pointer, u32 align)
{
    if (pointer.type.space == SPACE_BUFFER_FAT)
        return emit(t, type, BUFFER_INTRINSIC "load), %s", buffer_operands(t, access, "load", type, pointer, align));
    return emit(t, type, "G_LOAD %s %s", pointer.name, memory_text(t, access, "load", type, pointer, align));
}

Regs load_value(Translator *t, LLVMValueRef access, LLVMTypeRef type, Reg pointer, u32 align)
{
    const Leaves leaves = leaves_of(t, type);
    Regs loaded = {0};

    EACH(leaf, leaves)
        PUSH(&t->arena, loaded,
             load_leaf(t, access, llt_of(t, leaf->type), offset_pointer(t, pointer, leaf->offset),
                       align_at(align, leaf->offset)));
    return loaded;
}

void store_value(Translator *t, LLVMValueRef access, LLVMTypeRef type, Regs value, Reg pointer, u32 align)
{
    const Leaves leaves = leaves_of(t, type);

    for (u32 i = 0; i < leaves.count; i++) {
        const Reg place = offset_pointer(t, pointer, leaves.at[i].offset), stored = value.at[i];
        const u32 own_align = align_at(align, leaves.at[i].offset);
        if (pointer.type.space == SPACE_BUFFER_FAT)
            emit_line(t, BUFFER_INTRINSIC "store), %s, %s", stored.name,
                      buffer_operands(t, access, "store", stored.type, place, own_align));
        else
            emit_line(t, "G_STORE %s, %s %s", stored.name, place.name,
                      memory_text(t, access, "store", stored.type, place, own_align));
    }
}

typedef struct {
    const char *generic, *buffer; /* the second is NULL where no buffer intrinsic does it */
} Atomic;

static const Atomic atomics[] = {
    [LLVMAtomicRMWBinOpXchg] = {"XCHG", "swap"},
    [LLVMAtomicRMWBinOpAdd] = {"ADD", "add"},
    [LLVMAtomicRMWBinOpSub] = {"SUB", "sub"},
    [LLVMAtomicRMWBinOpAnd] = {"AND", "and"},
    [LLVMAtomicRMWBinOpNand] = {"NAND"},
    [LLVMAtomicRMWBinOpOr] = {"OR", "or"},
    [LLVMAtomicRMWBinOpXor] = {"XOR", "xor"},
    [LLVMAtomicRMWBinOpMax] = {"MAX", "smax"},
    [LLVMAtomicRMWBinOpMin] = {"MIN", "smin"},
    [LLVMAtomicRMWBinOpUMax] = {"UMAX", "umax"},
    [LLVMAtomicRMWBinOpUMin] = {"UMIN", "umin"},
    [LLVMAtomicRMWBinOpFAdd] = {"FADD", "fadd"},
    [LLVMAtomicRMWBinOpFSub] = {"FSUB"},
    [LLVMAtomicRMWBinOpFMax] = {"FMAX", "fmax"},
    [LLVMAtomicRMWBinOpFMin] = {"FMIN", "fmin"},
    [LLVMAtomicRMWBinOpUIncWrap] = {"UINC_WRAP", "inc"},
    [LLVMAtomicRMWBinOpUDecWrap] = {"UDEC_WRAP", "dec"},
    [LLVMAtomicRMWBinOpUSubCond] = {"USUB_COND"},
    [LLVMAtomicRMWBinOpUSubSat] = {"USUB_SAT"},
    [LLVMAtomicRMWBinOpFMaximum] = {"FMAXIMUM"},
    [LLVMAtomicRMWBinOpFMinimum] = {"FMINIMUM"},
};

static Regs compare_exchange(Translator *t, LLVMValueRef atomic, Reg pointer, Reg expected)
{
    const Reg wanted = operand_reg(t, atomic, 2);
    const u32 align = LLVMGetAlignment(atomic);

    if (pointer.type.space != SPACE_BUFFER_FAT)
        return emit_all(t, LLVMTypeOf(atomic),
                        arena_printf(&t->arena, "G_ATOMIC_CMPXCHG_WITH_SUCCESS %s, %s, %s %s", pointer.name,
                                     expected.name, wanted.name,
                                     memory_text(t, atomic, "load store", wanted.type, pointer, align)));
    const Reg old = emit(t, wanted.type, BUFFER_INTRINSIC "atomic.cmpswap), %s, %s, %s", wanted.name, expected.name,
                         buffer_operands(t, atomic, "load store", wanted.type, pointer, align));
    Regs results = only(t, old);
    PUSH(&t->arena, results, compared(t, "G_ICMP intpred(eq)", old, expected));
    return results;
}

Regs translate_atomic(Translator *t, LLVMValueRef atomic)
{
    const Reg pointer = operand_reg(t, atomic, 0), data = operand_reg(t, atomic, 1);
    const bool is_buffer = pointer.type.space == SPACE_BUFFER_FAT;
    const u32 align = LLVMGetAlignment(atomic);

    if (t->unit->has_replaced_intrinsics)
        leave_open(t, "what an intrinsic meant before LLVM replaced it");
    if (is_buffer && llt_bits(data.type) < 32)
        refuse(t, "BUFFER_ACCESS_OF_THIS_TYPE");
    if (LLVMIsAAtomicCmpXchgInst(atomic))
        return compare_exchange(t, atomic, pointer, data);
    const LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    if (operation >= COUNT(atomics) || (is_buffer && !atomics[operation].buffer))
        refuse(t, "ATOMIC_OF_THIS_KIND");
    if (is_bfloat(LLVMTypeOf(atomic)) && operation != LLVMAtomicRMWBinOpXchg)
        refuse(t, "ATOMIC_ON_BFLOAT");
    if (is_buffer)
        return only(t, emit(t, data.type, BUFFER_INTRINSIC "atomic.%s), %s, %s", atomics[operation].buffer, data.name,
                            buffer_operands(t, atomic, "load store", data.type, pointer, align)));
    return only(t, emit(t, data.type, "G_ATOMICRMW_%s %s, %s %s", atomics[operation].generic, pointer.name, data.name,
                        memory_text(t, atomic, "load store", data.type, pointer, align)));
}

void translate_fence(Translator *t, LLVMValueRef fence)
{
    emit_line(t, "G_FENCE %u, %u", LLVMGetOrdering(fence), LLVMGetAtomicSyncScopeID(fence));
}

static const char *block_text(Translator *t, LLVMValueRef call, const char *deed, u32 index)
{
    LLVMAttributeRef align = attribute_at(call, index + 1, "align");

    return arena_printf(
        &t->arena, "(%s%s (s8), align %u%s, addrspace %u)", LLVMIsNull(operand_of(call, 3)) ? "" : "volatile ", deed,
        align ? (u32)LLVMGetEnumAttributeValue(align) : 1, alias_text(t, call), operand_reg(t, call, index).type.space);
}

void translate_block_move(Translator *t, LLVMValueRef call, const char *opcode)
{
    const Reg to = operand_reg(t, call, 0), from = operand_reg(t, call, 1);
    const u32 bits = MIN(index_bits(to.type), from.type.is_pointer ? index_bits(from.type) : 64);
    const Reg length = resized(t, operand_reg(t, call, 2), bits, "G_ZEXT");
    const char *source = from.type.is_pointer ? arena_printf(&t->arena, ", %s", block_text(t, call, "load", 1)) : "";

    emit_line(t, "%s %s, %s, %s, 0 :: %s%s", opcode, to.name, from.name, length.name, block_text(t, call, "store", 0),
              source);
}
