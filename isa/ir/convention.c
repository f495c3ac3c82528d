/* Arguments, results and calls, as AMDGPUUsage's "Calling Conventions" and AMDGPUCallingConv.td place them. Caller and
 * callee share one rule, whatever llc does on either side. */
#include "isa/ir/translator.h"

#include <stdlib.h>

enum {
    WORD_BYTES = 4,
    POINTER_SGPRS = 2,
    SHADER_SGPRS = 44,
    GRAPHICS_VGPRS = 136,
    PIXEL_INPUTS = 16,
    KERNARG_ALIGN = 16,
    SINCE_SETTLED_INREG = 20, /* the release from which `inreg` skips the launch arguments */
};

/* ---- A value as 32-bit words. ---- */

/* Elements of 16 bits go in pairs. Any other starts a word of its own. */
static bool is_packed(Llt type) { return !type.count || type.bits == 16 || type.bits % 32 == 0; }

static u32 word_count(Llt type)
{
    return is_packed(type) ? words_for(llt_bits(type)) : type.count * words_for(type.bits);
}

static u32 words_of_type(Translator *t, LLVMTypeRef type)
{
    const Leaves leaves = leaves_of(t, type);
    u32 count = 0;

    EACH(leaf, leaves)
        count += word_count(llt_of(t, leaf->type));
    return count;
}

static Regs words_of(Translator *t, Reg value, const char *extension)
{
    if (is_packed(value.type) && llt_bits(value.type) % 32)
        value = reinterpreted(t, value, scalar_type(llt_bits(value.type)));
    if (!is_packed(value.type) || llt_bits(value.type) % 32)
        value = resized(t, value, round_up(value.type.bits, 32), extension);
    return llt_bits(value.type) == 32 ? only(t, value) : split(t, value, scalar_type(32));
}

static Reg value_of(Translator *t, Regs words, Llt type)
{
    if (!is_packed(type))
        return resized(t, joined(t, words, with_bits(type, round_up(type.bits, 32))), type.bits, NULL);
    if (llt_bits(type) % 32 == 0)
        return joined(t, words, type);
    return reinterpreted(t, resized(t, joined(t, words, scalar_type(words.count * 32)), llt_bits(type), NULL), type);
}

static const char *extension_at(LLVMValueRef owner, LLVMAttributeIndex index)
{
    if (attribute_at(owner, index, "zeroext"))
        return "G_ZEXT";
    return attribute_at(owner, index, "signext") ? "G_SEXT" : "G_ANYEXT";
}

/* ---- Where the words go. ---- */

typedef struct {
    u32 sgpr, sgpr_end, vgpr, vgpr_end, stack;
    bool skips_launch_sgprs, overflows_to_vgprs, stacks_single_bits;
} Places;

typedef struct {
    const char *reg; /* NULL on the stack */
    u32 offset;
    bool is_scalar;
} Place;

static bool is_launched(Convention convention) { return convention_row(convention)->start == STARTED_BY_LAUNCH; }

static bool sets_up_flat_scratch(Translator *t)
{
    const char *features = text_attribute(&t->arena, t->function, "target-features") ?: "";

    return t->target.flat_scratch && !target_has(t->target, HAS_SCRATCH_SVS) &&
           !strstr(features, "+architected-flat-scratch");
}

/* Those that come before a shader's arguments: Mesa's pointer to its buffers, and the base of flat scratch, which PAL
 * keeps in a table instead (allocateHSAUserSGPRs in SIISelLowering.cpp). */
static u32 shader_launch_sgprs(Translator *t)
{
    const bool has_buffers = t->unit->os == OS_MESA, has_base = t->unit->os != OS_PAL && sets_up_flat_scratch(t);

    return ((u32)has_buffers + has_base) * POINTER_SGPRS;
}

static Places argument_places(Translator *t, Convention convention)
{
    const ConventionRow *row = convention_row(convention);

    if (is_launched(convention))
        return (Places){shader_launch_sgprs(t), SHADER_SGPRS, 0, GRAPHICS_VGPRS};
    if (convention != CONVENTION_C)
        return (Places){row->first_sgpr, row->sgpr_end, 0, row->vgprs, .stacks_single_bits = true};
    return (Places){t->target.flat_scratch ? 0 : SCRATCH_DESCRIPTOR_SGPRS, row->sgpr_end, 0, row->vgprs, 0, true, true};
}

static Places result_places(Convention convention)
{
    return (Places){.sgpr_end = SHADER_SGPRS,
                    .vgpr_end = convention == CONVENTION_C ? RETURN_REGISTERS : GRAPHICS_VGPRS};
}

static u32 take_stack(Places *places, u32 size, u32 align)
{
    const u32 offset = round_up(places->stack, MAX(align, (u32)WORD_BYTES));

    places->stack = offset + round_up(MAX(size, 1U), WORD_BYTES);
    return offset;
}

/* For a word of a value whose elements have so many bits. */
static Place next_place(Translator *t, Places *places, u32 bits, bool is_scalar)
{
    if (bits == 1 && places->stacks_single_bits)
        return (Place){NULL, take_stack(places, WORD_BYTES, WORD_BYTES)};
    if (places->skips_launch_sgprs && places->sgpr == SCRATCH_DESCRIPTOR_SGPRS)
        places->sgpr = launch_argument(ARG_LDS_KERNEL_ID)->reg.unit + 1U;
    if (is_scalar && places->sgpr < places->sgpr_end)
        return (Place){arena_printf(&t->arena, "$sgpr%u", places->sgpr++), .is_scalar = true};
    if ((!is_scalar || places->overflows_to_vgprs) && places->vgpr < places->vgpr_end)
        return (Place){arena_printf(&t->arena, "$vgpr%u", places->vgpr++)};
    return (Place){NULL, take_stack(places, WORD_BYTES, WORD_BYTES)};
}

static bool returns_in_memory(Translator *t, Convention convention, LLVMTypeRef type)
{
    return !is_launched(convention) && words_of_type(t, type) > result_places(convention).vgpr_end;
}

static bool holds_bfloat(Translator *t, LLVMTypeRef type)
{
    const Leaves leaves = leaves_of(t, type);

    EACH(leaf, leaves)
        if (is_bfloat(leaf->type))
            return true;
    return false;
}

/* What no document settles about a signature, or NULL. `owner` is the function or a call of it. */
static const char *open_part(Translator *t, LLVMValueRef owner, LLVMTypeRef signature, Convention convention)
{
    const Release release = t->unit->release;
    LLVMValueRef function = LLVMIsAFunction(owner) ?: LLVMIsAFunction(LLVMGetCalledValue(owner));
    LLVMTypeRef *types = NEW(&t->arena, LLVMTypeRef, LLVMCountParamTypes(signature));
    bool has_inreg = false, is_adapted = false, has_bfloat = holds_bfloat(t, LLVMGetReturnType(signature));

    LLVMGetParamTypes(signature, types);
    for (u32 i = 0; i < LLVMCountParamTypes(signature); i++) {
        has_inreg |= attribute_at(owner, i + 1, "inreg") != NULL;
        is_adapted |= attribute_at(owner, i + 1, "zeroext") || attribute_at(owner, i + 1, "signext") ||
                      attribute_at(owner, i + 1, "byval");
        has_bfloat |= holds_bfloat(t, types[i]);
    }
    /* Past these, even amdgpu_gfx uses memory if the function has few registers. */
    if (!is_launched(convention) && words_of_type(t, LLVMGetReturnType(signature)) > RETURN_REGISTERS)
        return "how a large result is returned";
    if (has_bfloat && (release_predates(release, SINCE_NARROW_BFLOAT) || is_launched(convention)))
        return "how bfloat is passed";
    if (is_adapted && convention != CONVENTION_C)
        return "how graphics conventions extend or copy an argument";
    if (has_inreg && convention == CONVENTION_C &&
        (release_predates(release, SINCE_SETTLED_INREG) || (function && waives_launch_argument(function))))
        return "which SGPRs hold inreg arguments";
    return NULL;
}

static u32 align_of_copy(Translator *t, LLVMValueRef owner, u32 index, LLVMTypeRef type)
{
    LLVMAttributeRef align = attribute_at(owner, index, "align");

    return align ? (u32)LLVMGetEnumAttributeValue(align) : LLVMABIAlignmentOfType(t->unit->layout, type);
}

/* ---- The callee's side. ---- */

static Reg incoming_object(Translator *t, u32 offset, u32 size)
{
    const u32 align = (offset | KERNARG_ALIGN) & -(offset | KERNARG_ALIGN);

    PUSH(&t->arena, t->fixed_stack,
         arena_printf(&t->arena, "offset: %u, size: %u, alignment: %u", offset, size, align));
    return emit(t, pointer_type(SPACE_PRIVATE), "G_FRAME_INDEX %%fixed-stack.%u", t->fixed_stack.count - 1);
}

static Reg take_word(Translator *t, Place place)
{
    if (place.reg)
        return emit(t, scalar_type(32), "COPY %s", place.reg);
    return emit(t, scalar_type(32), "G_LOAD %s :: (load (s32), addrspace %u)",
                incoming_object(t, place.offset, WORD_BYTES).name, SPACE_PRIVATE);
}

/* Trials keep the promise of an extension in registers. On the stack it has to be stated. NULL for none. */
static const char *assertion_at(LLVMValueRef function, LLVMAttributeIndex index)
{
    if (attribute_at(function, index, "zeroext"))
        return "G_ASSERT_ZEXT";
    return attribute_at(function, index, "signext") ? "G_ASSERT_SEXT" : NULL;
}

/* An inreg value is uniform even where it finds no SGPR (isArgPassedInSGPR in AMDGPUBaseInfo.cpp). */
static void assume_uniform(Translator *t, Reg word, u32 bits)
{
    const Reg first = emit(t, word.type, "G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %s", word.name);
    const Reg own = resized(t, word, bits, NULL);

    emit_assumption(t, compared(t, "G_ICMP intpred(eq)", own, resized(t, first, bits, NULL)));
}

static Regs take_value(Translator *t, Places *places, LLVMTypeRef type, bool is_scalar, const char *assertion)
{
    const Leaves leaves = leaves_of(t, type);
    Regs value = {0};

    EACH(leaf, leaves) {
        const Llt llt = llt_of(t, leaf->type);
        Regs words = {0};
        for (u32 i = 0; i < word_count(llt); i++) {
            const Place place = next_place(t, places, llt.bits, is_scalar);
            PUSH(&t->arena, words, take_word(t, place));
            if (is_scalar && !place.is_scalar)
                assume_uniform(t, LAST(words), MIN(is_packed(llt) ? llt_bits(llt) - i * 32 : llt.bits, 32U));
            if (assertion && !place.reg && llt_bits(llt) < 32)
                LAST(words) = emit(t, scalar_type(32), "%s %s, %u", assertion, LAST(words).name, llt_bits(llt));
        }
        PUSH(&t->arena, value, value_of(t, words, llt));
    }
    return value;
}

static void take_kernel_arguments(Translator *t)
{
    static const char hidden[] = "amdgpu-hidden-argument";
    const u32 start = t->unit->os == OS_NONE ? BARE_BYTES : 0;
    Reg segment = {0};

    for (u32 i = 0; i < LLVMCountParams(t->function); i++) {
        LLVMValueRef argument = LLVMGetParam(t->function, i);
        LLVMAttributeRef by_reference = attribute_at(t->function, i + 1, "byref");
        LLVMTypeRef type = by_reference ? LLVMGetTypeAttributeValue(by_reference) : LLVMTypeOf(argument);
        const u32 align =
            by_reference ? align_of_copy(t, t->function, i + 1, type) : LLVMABIAlignmentOfType(t->unit->layout, type);
        const u32 offset = start + round_up(t->kernarg_bytes, align);

        if (LLVMGetStringAttributeAtIndex(t->function, i + 1, hidden, sizeof hidden - 1))
            refuse(t, "HIDDEN_KERNEL_ARGUMENT");
        t->kernarg_bytes = offset - start + size_of(t, type);
        if (!LLVMGetFirstUse(argument))
            continue;
        start_value(t, argument);
        if (!segment.name)
            segment = emit(t, pointer_type(SPACE_CONSTANT), "G_INTRINSIC intrinsic(@llvm.amdgcn.kernarg.segment.ptr)");
        const Reg place = offset_pointer(t, segment, offset);
        if (by_reference)
            set_value(t, argument, only(t, cast_pointer(t, place, llt_of(t, LLVMTypeOf(argument)))));
        else
            set_value(t, argument,
                      load_value(t, NULL, type, place, (offset | KERNARG_ALIGN) & -(offset | KERNARG_ALIGN)));
    }
}

/* A bit for each of a pixel shader's inputs that gets registers: those that it uses, and those that it is asked to
 * have. The hardware needs one way of interpolating, and without one the first two VGPRs are kept for it. */
static u32 pixel_inputs(Translator *t, Places *places)
{
    enum { INTERPOLATIONS = 0x7f, PERSPECTIVES = 0xf, POSITION_W = 1 << 11 };
    const u32 asked = (u32)strtoul(text_attribute(&t->arena, t->function, "InitialPSInputAddr") ?: "0", NULL, 0);
    u32 inputs = asked, count = 0;

    for (u32 i = 0; i < LLVMCountParams(t->function); i++) {
        if (attribute_at(t->function, i + 1, "inreg") || count == PIXEL_INPUTS)
            continue;
        const u32 used = (u32)(LLVMGetFirstUse(LLVMGetParam(t->function, i)) != NULL) << count++;
        /* An earlier input may lose its uses, and this one then moves up. */
        if (used && inputs != asked)
            t->open_signature = "which inputs of a pixel shader count as used";
        inputs |= used;
    }
    if (!(inputs & INTERPOLATIONS) || (!(inputs & PERSPECTIVES) && inputs & POSITION_W))
        places->vgpr = 2;
    return inputs;
}

void take_arguments(Translator *t)
{
    LLVMTypeRef signature = LLVMGlobalGetValueType(t->function);
    Places places = argument_places(t, t->convention);

    if (t->convention == CONVENTION_UNKNOWN)
        refuse(t, "CALLING_CONVENTION");
    if (LLVMIsFunctionVarArg(signature))
        refuse(t, "VARIADIC_ARGUMENTS");
    if (t->convention == CONVENTION_KERNEL) {
        take_kernel_arguments(t);
        return;
    }
    t->open_signature = open_part(t, t->function, signature, t->convention);
    const u32 inputs = t->convention == CONVENTION_PS ? pixel_inputs(t, &places) : ~0U;
    if (returns_in_memory(t, t->convention, LLVMGetReturnType(signature)))
        t->result_pointer =
            reinterpreted(t, take_word(t, next_place(t, &places, 32, false)), pointer_type(SPACE_PRIVATE));
    for (u32 i = 0, input = 0; i < LLVMCountParams(t->function); i++) {
        LLVMValueRef argument = LLVMGetParam(t->function, i);
        LLVMAttributeRef by_value = attribute_at(t->function, i + 1, "byval");
        const bool is_scalar = attribute_at(t->function, i + 1, "inreg");

        input += !is_scalar;
        if (!is_scalar && input <= PIXEL_INPUTS && !(inputs >> (input - 1) & 1))
            continue;
        start_value(t, argument);
        if (!by_value) {
            set_value(t, argument,
                      take_value(t, &places, LLVMTypeOf(argument), is_scalar, assertion_at(t->function, i + 1)));
            continue;
        }
        LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
        const u32 offset = take_stack(&places, size_of(t, type), align_of_copy(t, t->function, i + 1, type));
        set_value(t, argument, only(t, incoming_object(t, offset, size_of(t, type))));
    }
}

/* ---- Handing values over. ---- */

typedef struct {
    Places places;
    Strings copies;   /* into registers, which wait until all else is computed */
    const char *uses; /* those registers, as implicit operands */
    Reg stack;
    bool is_outside; /* the callee is not in the module */
} Handover;

static Reg outgoing_pointer(Translator *t, Handover *handover, u32 offset)
{
    if (!handover->stack.name)
        handover->stack = emit(t, pointer_type(SPACE_PRIVATE), "G_AMDGPU_WAVE_ADDRESS %s",
                               is_launched(t->convention) ? "$sp_reg" : "$sgpr32");
    return offset_pointer(t, handover->stack, offset);
}

static void give_word(Translator *t, Handover *handover, Reg word, Llt whole, bool is_scalar)
{
    const Place place = next_place(t, &handover->places, whole.bits, is_scalar);

    if (!place.reg) {
        /* Under either selector, a callee loads no more than half of such a word. */
        if (handover->is_outside && llt_bits(whole) <= 16)
            word = resized(t, resized(t, word, 16, NULL), 32, "G_ANYEXT");
        emit_line(t, "G_STORE %s, %s :: (store (s32) into stack + %u, addrspace %u)", word.name,
                  outgoing_pointer(t, handover, place.offset).name, place.offset, SPACE_PRIVATE);
        return;
    }
    if (place.is_scalar)
        word = emit(t, word.type, "G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %s", word.name);
    PUSH(&t->arena, handover->copies, arena_printf(&t->arena, "%s = COPY %s", place.reg, word.name));
    handover->uses = arena_printf(&t->arena, "%s, implicit %s", handover->uses, place.reg);
}

static void give_leaf(Translator *t, Handover *handover, Reg leaf, const char *extension, bool is_scalar)
{
    const Regs words = words_of(t, leaf, extension);

    EACH(word, words)
        give_word(t, handover, *word, leaf.type, is_scalar);
}

static void emit_copies(Translator *t, const Handover *handover)
{
    EACH(copy, handover->copies)
        emit_line(t, "%s", *copy);
}

void emit_exit(Translator *t) { emit_line(t, is_launched(t->convention) ? "S_ENDPGM 0" : "SI_RETURN"); }

/* A shader returns in SGPRs whatever is not made of halves or floats. */
static bool is_returned_as_scalar(LLVMTypeRef type)
{
    const LLVMTypeKind kind = LLVMGetTypeKind(scalar_of(type));

    return kind != LLVMFloatTypeKind && kind != LLVMHalfTypeKind && LLVMGetTypeKind(type) != LLVMBFloatTypeKind;
}

void translate_return(Translator *t, LLVMValueRef ret)
{
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(t->function));
    const Leaves leaves = leaves_of(t, type);
    const bool is_shader = is_launched(t->convention);
    Handover handover = {result_places(t->convention), .uses = ""};

    if (!leaves.count) {
        emit_exit(t);
        return;
    }
    const Regs value = with_return_promises(t, operand_of(ret, 0));
    if (t->result_pointer.name) {
        store_value(t, NULL, type, value, t->result_pointer, LLVMABIAlignmentOfType(t->unit->layout, type));
        emit_exit(t);
        return;
    }
    for (u32 i = 0; i < leaves.count; i++)
        give_leaf(t, &handover, value.at[i], extension_at(t->function, LLVMAttributeReturnIndex),
                  is_shader && is_returned_as_scalar(leaves.at[i].type));
    if (handover.places.stack)
        refuse(t, "TYPE_OF_THIS_SIZE");
    emit_copies(t, &handover);
    emit_line(t, "%s%s", is_shader ? "SI_RETURN_TO_EPILOG" : "SI_RETURN", handover.uses + strlen(","));
}

/* ---- The caller's side. ---- */

static void give_argument(Translator *t, Handover *handover, LLVMValueRef call, u32 index)
{
    LLVMValueRef argument = operand_of(call, index);
    LLVMAttributeRef by_value = attribute_at(call, index + 1, "byval");
    const Regs value = with_argument_promises(t, call, index);

    if (!by_value) {
        EACH(leaf, value)
            give_leaf(t, handover, *leaf, extension_at(call, index + 1), attribute_at(call, index + 1, "inreg"));
        return;
    }
    LLVMTypeRef type = LLVMGetTypeAttributeValue(by_value);
    const u32 size = size_of(t, type), align = align_of_copy(t, call, index + 1, type);
    const Reg copy = outgoing_pointer(t, handover, take_stack(&handover->places, size, align));
    const Reg source = reg_of(t, argument), length = number(t, scalar_type(32), size);
    emit_line(t, "G_MEMCPY %s, %s, %s, 0 :: (store (s8), addrspace %u), (load (s8), align %u, addrspace %u)", copy.name,
              source.name, length.name, SPACE_PRIVATE, align, source.type.space);
}

static const char *mask_name(const Translator *t, Convention convention)
{
    const bool has_agprs = target_has(t->target, HAS_GFX90A);

    if (convention == CONVENTION_GFX)
        return has_agprs ? "csr_amdgpu_si_gfx_gfx90ainsts" : "csr_amdgpu_si_gfx";
    return has_agprs ? "csr_amdgpu_gfx90ainsts" : "csr_amdgpu";
}

static void emit_call(Translator *t, LLVMValueRef call, Handover *handover, u32 result_words)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const Convention convention = convention_of(LLVMGetInstructionCallConv(call));
    const Reg address = reg_of(t, callee);
    const bool is_named = LLVMIsAFunction(callee) || LLVMIsAGlobalAlias(callee);
    const char *launch = convention == CONVENTION_C ? pass_launch_arguments(t, call) : "", *results = "";

    for (u32 i = 0; i < result_words; i++)
        results = arena_printf(&t->arena, "%s, implicit-def $vgpr%u", results, i);
    emit_copies(t, handover);
    emit_line(t, "$sgpr30_sgpr31 = G_SI_CALL %s, %s%s, %s%s%s%s", address.name, is_named ? "@" : "",
              is_named ? quoted_name(&t->arena, name_of(callee)) : "0", mask_name(t, convention), handover->uses,
              launch, results);
}

Regs translate_call(Translator *t, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMTypeRef signature = LLVMGetCalledFunctionType(call), type = LLVMTypeOf(call);
    const Convention convention = convention_of(LLVMGetInstructionCallConv(call));
    Handover handover = {argument_places(t, convention), .uses = "",
                         .is_outside = !LLVMIsAFunction(callee) || LLVMIsDeclaration(callee)};
    Places places = result_places(convention);
    Reg result_object = {0};

    if (LLVMIsAInlineAsm(callee))
        refuse(t, "INLINE_ASSEMBLY");
    if (convention != CONVENTION_C && convention != CONVENTION_GFX)
        refuse(t, "CALLING_CONVENTION");
    if (LLVMIsFunctionVarArg(signature))
        refuse(t, "VARIADIC_ARGUMENTS");
    /* LangRef leaves the first undefined, and the second to the target. */
    if (LLVMIsAFunction(callee) && LLVMGetFunctionCallConv(callee) != LLVMGetInstructionCallConv(call))
        leave_unsettled(t, "a call by another convention than its callee's");
    else if (LLVMIsAFunction(callee) && LLVMGlobalGetValueType(callee) != signature)
        leave_unsettled(t, "a call by another signature than its callee's");
    if (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee))
        leave_open(t, open_part(t, call, signature, convention));

    emit_line(t, "ADJCALLSTACKUP 0, 0, implicit-def $scc");
    const u32 align = LLVMTypeIsSized(type) ? LLVMPreferredAlignmentOfType(t->unit->layout, type) : 1;
    if (returns_in_memory(t, convention, type)) {
        result_object = add_stack_object(t, "", size_of(t, type), align);
        give_word(t, &handover, result_object, result_object.type, false);
    }
    for (u32 i = 0; i < LLVMGetNumArgOperands(call); i++)
        give_argument(t, &handover, call, i);
    emit_call(t, call, &handover, result_object.name ? 0 : words_of_type(t, type));
    const Regs result = result_object.name ? load_value(t, NULL, type, result_object, align)
                                           : take_value(t, &places, type, false, NULL);
    emit_line(t, "ADJCALLSTACKDOWN 0, %u, implicit-def $scc", handover.places.stack);
    return with_result_promises(t, call, result);
}
