/* One function: its names, blocks and phis, and its document. */
#include "isa/ir/translator.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef VEC(SourceBlock *) SourceBlocks;

/* ---- Names. A register has its value's name, as far as MIR can spell that. ---- */

static void add_label(Translator *t, LLVMValueRef value, u32 *next_number)
{
    const char *name = name_of(value);
    char *label = *name ? arena_printf(&t->arena, "%%%s%s", isdigit((u8)*name) ? "_" : "", name)
                        : arena_printf(&t->arena, "%%%u", (*next_number)++);

    for (char *at = label + 1; *at; at++)
        if (!isalnum((u8)*at))
            *at = '_';
    add_by_address(&t->arena, &t->labels, value, (void *)unique_name(t, label));
}

/* Values without names are numbered as LLVM prints them. */
static void label_values(Translator *t)
{
    u32 next_number = 0;

    for (u32 i = 0; i < LLVMCountParams(t->function); i++)
        add_label(t, LLVMGetParam(t->function, i), &next_number);
    EACH_SOURCE_BLOCK(block, t->function) {
        next_number += !*name_of(LLVMBasicBlockAsValue(block));
        EACH_SOURCE_INST(inst, block)
            if (LLVMGetTypeKind(LLVMTypeOf(inst)) != LLVMVoidTypeKind)
                add_label(t, inst, &next_number);
    }
}

void start_value(Translator *t, LLVMValueRef value)
{
    t->stem = find_by_address(&t->labels, value) ?: "%step";
    t->first_line = t->out->count;
}

/* The label was kept back, and goes to the register that holds the whole value if the last instruction made that. */
void set_value(Translator *t, LLVMValueRef value, Regs regs)
{
    const char *label = find_by_address(&t->labels, value);

    if (label && regs.count == 1 && t->out->count > t->first_line) {
        const char *rest = LAST(*t->out);
        if (skip_prefix(&rest, regs.at[0].name) && *rest == ':') {
            LAST(*t->out) = arena_printf(&t->arena, "%s%s", label, rest);
            regs = only(t, (Reg){label, regs.at[0].type});
        }
    }
    add_by_address(&t->arena, &t->values, value, arena_copy(&t->arena, &regs, sizeof regs));
}

/* ---- Blocks. ---- */

static SourceBlock *block_of(const Translator *t, LLVMBasicBlockRef block)
{
    return find_by_address(&t->blocks, block);
}

static u32 case_count(LLVMValueRef terminator)
{
    return LLVMIsASwitchInst(terminator) ? LLVMGetNumSuccessors(terminator) - 1 : 0;
}

static u32 successor_number(const Translator *t, LLVMValueRef terminator, u32 index)
{
    return block_of(t, LLVMGetSuccessor(terminator, index))->number;
}

/* Those that can be reached, each after all that dominate it. */
static SourceBlocks reverse_post_order(Translator *t)
{
    SourceBlocks path = {0}, finished = {0}, order = {0};

    PUSH(&t->arena, path, block_of(t, LLVMGetEntryBasicBlock(t->function)));
    path.at[0]->is_reached = true;
    while (path.count) {
        SourceBlock *block = LAST(path);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->source);
        if (block->next_successor == LLVMGetNumSuccessors(terminator)) {
            PUSH(&t->arena, finished, path.at[--path.count]);
            continue;
        }
        SourceBlock *next = block_of(t, LLVMGetSuccessor(terminator, block->next_successor++));
        if (!next->is_reached)
            PUSH(&t->arena, path, next);
        next->is_reached = true;
    }
    for (u32 i = finished.count; i--;)
        PUSH(&t->arena, order, finished.at[i]);
    return order;
}

static void branch(Translator *t, Reg condition, u32 taken, u32 otherwise)
{
    emit_line(t, "G_BRCOND %s, %%bb.%u", condition.name, taken);
    emit_line(t, "G_BR %%bb.%u", otherwise);
}

static LLVMValueRef case_value(LLVMValueRef choice, u32 successor)
{
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(choice, successor);
#else
    return operand_of(choice, 2 * successor);
#endif
}

/* Each case is tested in a block of its own, and the last goes on to the default. */
static void translate_switch(Translator *t, const SourceBlock *block, LLVMValueRef choice)
{
    const Reg value = operand_reg(t, choice, 0);
    const u32 count = case_count(choice);

    for (u32 i = 1; i <= count; i++) {
        if (i > 1)
            emit_line(t, "bb.%u:", block->number + i - 1);
        branch(t, compared(t, "G_ICMP intpred(eq)", value, reg_of(t, case_value(choice, i))),
               successor_number(t, choice, i), i < count ? block->number + i : successor_number(t, choice, 0));
    }
}

static void translate_terminator(Translator *t, const SourceBlock *block, LLVMValueRef inst)
{
    if (LLVMIsAReturnInst(inst)) {
        translate_return(t, inst);
    } else if (LLVMIsAUnreachableInst(inst)) {
        emit_line(t, "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.unreachable)");
        emit_exit(t);
    } else if (!LLVMIsASwitchInst(inst) && !LLVMIsABranchInst(inst)) {
        refuse(t, "TERMINATOR_OF_THIS_KIND");
    } else if (LLVMGetNumSuccessors(inst) == 1) {
        emit_line(t, "G_BR %%bb.%u", successor_number(t, inst, 0));
    } else if (LLVMIsASwitchInst(inst)) {
        translate_switch(t, block, inst);
    } else {
        branch(t, reg_of(t, LLVMGetCondition(inst)), successor_number(t, inst, 0), successor_number(t, inst, 1));
    }
}

static Regs phi_registers(Translator *t, LLVMValueRef phi)
{
    const Leaves leaves = leaves_of(t, LLVMTypeOf(phi));
    Regs regs = {0};

    EACH(leaf, leaves) {
        const Llt type = llt_of(t, leaf->type);
        PUSH(&t->arena, regs, leaves.count == 1 ? (Reg){t->stem, type} : new_reg(t, type));
    }
    return regs;
}

static void translate_block(Translator *t, SourceBlock *block)
{
    t->out = &block->lines;
    EACH_SOURCE_INST(inst, block->source) {
        const u32 first_line = t->out->count;
        start_value(t, inst);
        if (LLVMIsAPHINode(inst))
            set_value(t, inst, phi_registers(t, inst));
        else if (LLVMIsATerminatorInst(inst))
            translate_terminator(t, block, inst);
        else
            set_value(t, inst, translate_operation(t, inst, LLVMGetInstructionOpcode(inst)));
        add_place(t, inst, first_line);
    }
}

/* The blocks of MIR by which `from` goes to `to`. */
static Indexes edges_between(Translator *t, const SourceBlock *from, const SourceBlock *to)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(from->source);
    const u32 count = case_count(terminator);
    Indexes edges = {0};

    if (!count)
        PUSH(&t->arena, edges, from->number);
    for (u32 i = 1; i <= count; i++)
        if (LLVMGetSuccessor(terminator, i) == to->source ||
            (i == count && LLVMGetSuccessor(terminator, 0) == to->source))
            PUSH(&t->arena, edges, from->number + i - 1);
    return edges;
}

static void complete_phi(Translator *t, SourceBlock *block, LLVMValueRef phi)
{
    const Regs results = regs_of(t, phi);
    Regs *operands = NEW(&t->arena, Regs, results.count);

    for (u32 i = 0; i < LLVMCountIncoming(phi); i++) {
        SourceBlock *from = block_of(t, LLVMGetIncomingBlock(phi, i));
        if (!from->is_reached || from->last_fed == phi)
            continue;
        from->last_fed = phi;
        const Regs value = regs_of(t, LLVMGetIncomingValue(phi, i));
        const Indexes edges = edges_between(t, from, block);
        for (u32 leaf = 0; leaf < results.count; leaf++)
            EACH(edge, edges)
                PUSH(&t->arena, operands[leaf], {arena_printf(&t->arena, "%s, %%bb.%u", value.at[leaf].name, *edge)});
    }
    for (u32 leaf = 0; leaf < results.count; leaf++)
        PUSH(&t->arena, block->phis,
             arena_printf(&t->arena, "%s:_(%s) = G_PHI %s", results.at[leaf].name, llt_text(t, results.at[leaf].type),
                          list_text(t, operands[leaf])));
}

static void append_lines(Translator *t, Strings *body, Strings lines)
{
    EACH(line, lines)
        PUSH(&t->arena, *body, *line);
}

/* Blocks keep the order of the IR, by which its fences and divisions are later paired with these. */
static Strings translate_body(Translator *t)
{
    Strings body = {0};
    u32 count = 0;

    EACH_SOURCE_BLOCK(source, t->function)
        add_by_address(&t->arena, &t->blocks, source,
                       arena_copy(&t->arena, &(SourceBlock){source}, sizeof(SourceBlock)));
    const SourceBlocks order = reverse_post_order(t);
    EACH_SOURCE_BLOCK(source, t->function) {
        block_of(t, source)->number = count;
        if (block_of(t, source)->is_reached)
            count += MAX(case_count(LLVMGetBasicBlockTerminator(source)), 1U);
    }
    take_launch_arguments(t);
    take_arguments(t);
    EACH(block, order)
        translate_block(t, *block);
    EACH(block, order)
        EACH_SOURCE_INST(inst, (*block)->source)
            if (LLVMIsAPHINode(inst))
                complete_phi(t, *block, inst);
    EACH_SOURCE_BLOCK(source, t->function) {
        const SourceBlock *block = block_of(t, source);
        if (!block->is_reached)
            continue;
        PUSH(&t->arena, body, arena_printf(&t->arena, "bb.%u:", block->number));
        append_lines(t, &body, block->number ? block->phis : t->prologue);
        append_lines(t, &body, block->lines);
    }
    return body;
}

/* A function that cannot be translated gets one instruction that cannot run, and whose name says why. */
static Strings body_or_refusal(Translator *t)
{
    if (!setjmp(t->refused))
        return translate_body(t);
    t->prologue = t->stack = t->fixed_stack = (Strings){0};
    t->out = &t->prologue;
    emit_line(t, "bb.0:");
    emit_line(t, "IR_%s", t->refusal);
    emit_exit(t);
    return t->prologue;
}

/* ---- The document. ---- */

static void print_objects(FILE *out, const char *key, Strings objects)
{
    if (objects.count)
        fprintf(out, "%s:\n", key);
    for (u32 i = 0; i < objects.count; i++)
        fprintf(out, "  - { id: %u, %s }\n", i, objects.at[i]);
}

static void print_origin(Translator *t, FILE *out)
{
    fputs("fromIR:\n  arguments: [", out);
    for (u32 i = 0; i < LLVMCountParams(t->function); i++) {
        LLVMValueRef argument = LLVMGetParam(t->function, i);
        const char *name = *name_of(argument)
                               ? arena_printf(&t->arena, "%%%s", quoted_name(&t->arena, name_of(argument)))
                               : find_by_address(&t->labels, argument);
        fprintf(out, "%s%s", i ? ", " : "", yaml_quoted(&t->arena, name));
    }
    fputs("]\n", out);
    if (t->open_body)
        fprintf(out, "  openInBody: %s\n", yaml_quoted(&t->arena, t->open_body));
    if (t->open_body && !t->is_unsettled)
        fprintf(out, "  choices: h%" PRIx64 "\n", t->choices);
    if (t->places_lds && !t->refusal)
        fputs("  placesLDS: true\n", out);
    if (t->open_signature)
        fprintf(out, "  openInSignature: %s\n", yaml_quoted(&t->arena, t->open_signature));
}

static void print_machine_info(Translator *t, FILE *out, u32 lds_bytes)
{
    const bool is_entry = convention_row(t->convention)->start == STARTED_BY_LAUNCH;
    const char *high_bits = text_attribute(&t->arena, t->function, "amdgpu-32bit-address-high-bits");
    const Strings arguments = launch_argument_lines(t);

    fprintf(out, "machineFunctionInfo:\n  isEntryFunction: %s\n  explicitKernArgSize: %u\n  ldsSize: %u\n",
            is_entry ? "true" : "false", t->kernarg_bytes, lds_bytes);
    if (high_bits)
        fprintf(out, "  highBitsOf32BitAddress: %u\n", (u32)strtoul(high_bits, NULL, 0));
    if (!is_entry && !t->target.flat_scratch)
        fputs("  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n", out);
    if (!is_entry)
        fputs("  frameOffsetReg: '$sgpr33'\n  stackPtrOffsetReg: '$sgpr32'\n", out);
    if (arguments.count)
        fputs("  argumentInfo:\n", out);
    EACH(line, arguments)
        fprintf(out, "    %s\n", *line);
}

void translate_function(Unit *unit, LLVMValueRef function, Target target, FILE *out)
{
    Translator translator = {.unit = unit, function, convention_of(LLVMGetFunctionCallConv(function)), target};
    Translator *t = &translator;

    t->out = &t->prologue;
    t->stem = "%step";
    label_values(t);
    const Strings body = body_or_refusal(t);
    const u32 lds_bytes = lds_size(t);
    fprintf(out, "---\nname: %s\n", yaml_quoted(&t->arena, name_of(function)));
    print_origin(t, out);
    print_objects(out, "fixedStack", t->fixed_stack);
    print_objects(out, "stack", t->stack);
    print_machine_info(t, out, lds_bytes);
    fputs("body: |\n", out);
    EACH(line, body)
        fprintf(out, "%s%s\n", starts_with(*line, "bb.") ? "  " : "    ", *line);
    fputs("...\n", out);
    arena_free(&t->arena);
}
