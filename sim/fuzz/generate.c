#include "sim/fuzz/generate.h"

#include "isa/mir/edit.h"
#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"

static const char frame[] = "stack:\n  - { id: 0, size: 64, alignment: 4 }\n  - { id: 1, size: 32, alignment: 16 }\n";

/* Instructions are tried out in a function of one block, and only printed once they are legal. */
typedef struct {
    Random random;
    Function *function;
    Arena *arena;
    FILE *out;
    Indexes values; /* the registers that may be read here */
    u32 block, blocks, depth;
    bool has_vcc, has_scc;
} Generator;

static u32 below(Generator *g, u32 bound) { return random_below(&g->random, bound); }

static const char *class_name(const Generator *g, u8 files, u32 bits)
{
    if (files == FILE_SGPR)
        return bits == 32 ? "sreg_32_xm0_xexec" : "sreg_64_xexec";
    if (bits == 32)
        return files == FILE_AGPR ? "agpr_32" : "vgpr_32";
    return target_has(g->function->target, HAS_GFX90A) ? "vreg_64_align2" : "vreg_64";
}

static u32 new_register(Generator *g, u8 files, u32 bits)
{
    return function_new_vreg(g->function, class_name(g, files, bits), (Llt){0});
}

static u32 offer(Generator *g, u32 vreg)
{
    PUSH(g->arena, g->values, vreg);
    return vreg;
}

static PRINTF_LIKE(2) void line(Generator *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(g->out, "    %s\n", arena_vprintf(g->arena, format, arguments));
    va_end(arguments);
}

/* Prints "%n:class = ..." for a new register. */
static PRINTF_LIKE(4) u32 define(Generator *g, u8 files, u32 bits, const char *format, ...)
{
    const u32 vreg = new_register(g, files, bits);
    va_list arguments;

    va_start(arguments, format);
    line(g, "%%%u:%s = %s", vreg, class_name(g, files, bits), arena_vprintf(g->arena, format, arguments));
    va_end(arguments);
    return vreg;
}

/* Recent values are favoured, so that instructions form chains. */
static Operand pick(Generator *g, u8 files, u32 bits)
{
    for (u32 tries = 0;; tries++) {
        const u32 reach = tries < 6 ? MIN(g->values.count, 5U) : g->values.count;
        Operand operand = use_of(g->values.at[g->values.count - 1 - below(g, reach)]);
        const RegClass class = g->function->vregs.at[operand.index].class;
        if (!(class.files & files) || class.bits < bits)
            continue;
        operand.sub = class.bits > bits ? subreg_word(below(g, 2)) : (SubReg){0};
        return operand;
    }
}

static const char *pick_text(Generator *g, u8 files, u32 bits)
{
    const Operand operand = pick(g, files, bits);
    return operand_text(g->arena, g->function, &operand);
}

static i64 random_constant(Generator *g, ValueType type)
{
    static const i64 integers[] = {0,   0,     1,     -1,     2,      7,         8,         8,   16,
                                   16,  24,    31,    32,     64,     65,        -16,       -17, 255,
                                   255, 65535, 65535, 0xff00, -65536, INT32_MIN, INT32_MAX, 4660};
    static const i64 singles[] = {0,          0x3f800000, 0x40000000, 0x3f000000, (i32)0xc0800000,
                                  0x41200000, INT32_MIN,  0x3e22f983};
    static const i64 halves[] = {0, 0x3c00, 0x4000, 0x3800, 0x4400, 0x4900};
    static const i64 doubles[] = {0, 0x3ffLL << 52, 0x400LL << 52, 0x4024LL << 48};

    if (type == T_F64)
        return PICK(&g->random, doubles);
    if (type == T_F32 || type == T_V2F32)
        return PICK(&g->random, singles);
    if (type_is_float(type))
        return PICK(&g->random, halves);
    const i64 value = PICK(&g->random, integers);
    return type == T_I16 ? (i16)value : type == T_I64 && value < -16 ? 65 : value;
}

static i64 random_modifiers(Generator *g, const Opcode *opcode, u32 source)
{
    const ValueType type = opcode->row->sources[source];

    if (opcode->traits & VOP3P)
        return one_in(&g->random, 2) || type_bits(type) != type_bits(opcode->row->result) || type < T_V2I16 ||
                       type == T_F32
                   ? MOD_OP_SEL_HI
                   : below(g, 16) & (type_is_float(type) ? 15 : 12);
    if (opcode->form & FORM_SDWA && !type_is_float(type))
        return opcode->traits & SELECTS || one_in(&g->random, 2) ? 0 : MOD_SEXT;
    return type_is_float(type) && type < T_V2F16 && one_in(&g->random, 3) ? below(g, 4) : 0;
}

static i64 random_field(Generator *g, const Opcode *opcode, Role role)
{
    static const i64 controls[] = {0x1b, 0xb1, 0x101, 0x111, 0x114, 0x123, 0x140, 0x141};
    const Operation *row = opcode->row;

    switch (role) {
    case ROLE_MODS0:
    case ROLE_MODS1:
    case ROLE_MODS2:
        return random_modifiers(g, opcode, role - ROLE_MODS0);
    case ROLE_CLAMP:
        return (row->traits & INT_CLAMP || row->result == T_F32) && one_in(&g->random, 8);
    case ROLE_DST_SEL:
    case ROLE_SEL0:
    case ROLE_SEL1:
        return one_in(&g->random, 2) ? 6 : type_is_float(row->sources[0]) ? 4 + below(g, 3) : below(g, 7);
    case ROLE_DPP_CTRL:
        return PICK(&g->random, controls);
    case ROLE_ROW_MASK:
    case ROLE_BANK_MASK:
        return one_in(&g->random, 4) ? below(g, 16) : 15;
    case ROLE_BOUND_CTRL:
        return below(g, 2);
    case ROLE_TRUTH_TABLE:
    case ROLE_SRC0:
    case ROLE_SRC1:
        return below(g, 256);
    default:
        return 0;
    }
}

static Operand random_operand(Generator *g, const Opcode *opcode, u32 index)
{
    const OperandSpec *spec = &opcode->operands[index];
    const u32 bits = spec->type == T_MASK ? g->function->target.lanes : spec->class.bits;
    const bool takes_constant =
        (spec->takes == TAKES_INLINE || spec->takes == TAKES_LITERAL) && !(opcode->form & FORM_SDWA);

    if (index < opcode->results)
        return def_of(new_register(g, spec->class.files, bits));
    if (spec->takes == TAKES_IMMEDIATE)
        return immediate(random_field(g, opcode, spec->role));
    if (spec->takes == TAKES_KIMM || (takes_constant && one_in(&g->random, 4)))
        return immediate(random_constant(g, spec->type));
    return pick(g, spec->class.files & FILE_VGPR && !one_in(&g->random, 4) ? FILE_VGPR : spec->class.files, bits);
}

static bool suits_target(const Generator *g, const Opcode *opcode)
{
    const Operation *row = opcode->row;
    const Target target = g->function->target;
    bool has_halves = type_bits(row->result) == 16;

    for (u32 i = 0; i < 3; i++)
        has_halves |= type_bits(row->sources[i]) == 16;
    if (opcode->id == OP_UNKNOWN || row->traits & WRITES_EXEC || !opcode_exists_on(opcode, target))
        return false;
    /* gfx11 wants other forms of these, and SDWA and DPP have none for 64-bit values or tied sources. */
    if (target_has(target, HAS_GFX11) && (has_halves || strstr(row->name, "ALIGN")))
        return false;
    if (opcode->form & (FORM_SDWA | FORM_DPP) && (type_bits(row->result) == 64 || type_bits(row->sources[0]) == 64 ||
                                                  row->traits & (ACCUMULATES | VOP3) || row->result == T_V2F16))
        return false;
    /* S_CMOV reads its own result, which SSA cannot say. */
    if (strstr(row->name, "CMOV") || strstr(row->name, "8_") || ends_with(row->name, "P8") ||
        ends_with(row->name, "F8") || strstr(row->name, "QSAD") || strstr(row->name, "MAD_U64") ||
        strstr(row->name, "MAD_I64"))
        return false;
    return !(opcode->form & FORM_DPP && row->traits & VOPC) && (g->has_vcc || !opcode_reads_vcc(opcode)) &&
           (g->has_scc || !(opcode->traits & READS_SCC));
}

static const Opcode *random_opcode(Generator *g)
{
    static const OperationId common[] = {
        OP_V_AND_B32,     OP_V_OR_B32,  OP_V_XOR_B32,     OP_V_LSHLREV_B32, OP_V_LSHRREV_B32, OP_V_ASHRREV_I32,
        OP_V_BFE_U32,     OP_V_BFE_I32, OP_V_ADD_U32,     OP_V_SUB_U32,     OP_V_ADD_CO_U32,  OP_V_ADDC_U32,
        OP_V_CNDMASK_B32, OP_V_ADD_F32, OP_V_MUL_F32,     OP_V_FMAC_F32,    OP_V_FMA_F32,     OP_V_MAX_F32,
        OP_V_ADD_F16,     OP_V_ADD_U16, OP_V_LSHRREV_B16, OP_V_PK_ADD_F32,  OP_V_PK_MUL_F32,  OP_V_PK_FMA_F32,
        OP_V_CMP_LT_U32,  OP_S_ADD_I32, OP_S_AND_B32,     OP_S_OR_B32,      OP_S_CMP_LT_I32,  OP_S_CSELECT_B32};
    static const char *const forms[] = {"_e64", "_e64", "_e64", "_e64", "_e32", "_e32", "_e32", "_sdwa", "_dpp"};
    const Operation *row = operation(one_in(&g->random, 2) ? PICK(&g->random, common) : below(g, OP_LOAD_UBYTE));
    const bool is_bare = row->family == FAMILY_SALU || row->traits & (VOP3P | LITERAL_ADDEND | LITERAL_FACTOR);

    return function_opcode(g->function,
                           arena_printf(g->arena, "%s%s", row->name, is_bare ? "" : PICK(&g->random, forms)));
}

static bool try_instruction(Generator *g)
{
    const Opcode *opcode = random_opcode(g);
    const bool is_vector = opcode_is_vector_alu(opcode);
    Operand operands[2 * MAX_EXPLICIT];
    u32 count = 0;

    if (!suits_target(g, opcode))
        return false;
    for (; count < opcode->count; count++)
        operands[count] = random_operand(g, opcode, count);
    /* LLVM lists VCC as written by an SDWA compare, whichever register it names. */
    const bool loses_vcc = opcode->form & FORM_SDWA && opcode->traits & VOPC && !opcode_writes_vcc(opcode);
    if (opcode_writes_vcc(opcode) || loses_vcc || opcode->traits & WRITES_SCC)
        operands[count++] = physical(is_vector ? phys_reg(UNIT_VCC, 64) : phys_reg(UNIT_SCC, 32), IS_IMPLICIT | IS_DEF);
    if (is_vector && (type_is_float(opcode->row->result) || type_is_float(opcode->row->sources[0])))
        operands[count++] = physical(phys_reg(UNIT_MODE, 32), IS_IMPLICIT);
    if (opcode_reads_vcc(opcode) || opcode->traits & READS_SCC)
        operands[count++] = physical(is_vector ? phys_reg(UNIT_VCC, 64) : phys_reg(UNIT_SCC, 32), IS_IMPLICIT);
    if (is_vector)
        operands[count++] = implicit_exec();

    Inst inst = {.flag_text = "", .trailer = ""};
    inst_set(g->function, &inst, opcode, operands, count);
    if (legality_of(g->function, &inst).rule)
        return false;
    line(g, "%s", inst_text(g->arena, g->function, &inst));
    for (u32 i = 0; i < opcode->results; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the results are among the operands */
        offer(g, operands[i].index);
    g->has_vcc = (g->has_vcc && !loses_vcc) || opcode_writes_vcc(opcode);
    g->has_scc |= (opcode->traits & WRITES_SCC) != 0;
    return true;
}

static void frame_arithmetic(Generator *g)
{
    static const char *const opcodes[] = {"S_ADD_I32", "S_OR_B32", "S_AND_B32", "S_MUL_I32"};
    const u32 which = below(g, COUNT(opcodes));
    const char *address = arena_printf(g->arena, "%%stack.%u", below(g, 2));
    const char *other = one_in(&g->random, 3) ? pick_text(g, FILE_SGPR, 32)
                                              : arena_printf(g->arena, "%d", (i32)random_constant(g, T_I32));

    if (one_in(&g->random, 2))
        address = arena_printf(g->arena, "%%%u", define(g, FILE_SGPR, 32, "S_MOV_B32 %s", address));
    g->has_scc = which == 3 ? g->has_scc : one_in(&g->random, 4);
    const u32 sum = define(g, FILE_SGPR, 32, "%s %s, %s%s", opcodes[which], address, other,
                           which == 3   ? ""
                           : g->has_scc ? ", implicit-def $scc"
                                        : ", implicit-def dead $scc");
    offer(g, define(g, FILE_VGPR, 32, "COPY %%%u", sum));
}

static void constant_or_copy(Generator *g)
{
    const u8 files = one_in(&g->random, 2) ? FILE_SGPR : FILE_VGPR;
    const i32 value = (i32)random_constant(g, one_in(&g->random, 3) ? T_F32 : T_I32);
    const char *first = pick_text(g, files, 32), *second = pick_text(g, files, 32);

    switch (below(g, 6)) {
    case 0:
        offer(g, define(g, files, 64, "REG_SEQUENCE %s, %%subreg.sub0, %s, %%subreg.sub1", first, second));
        break;
    case 1:
        if (target_has(g->function->target, HAS_MAI))
            first = arena_printf(g->arena, "%%%u", define(g, FILE_AGPR, 32, "COPY %s", pick_text(g, FILE_VGPR, 32)));
        offer(g, define(g, FILE_VGPR, 32, "COPY %s", first));
        break;
    case 2:
        offer(g, define(g, files, 32, "COPY %s", pick_text(g, files | FILE_SGPR, 32)));
        break;
    default:
        offer(g, files == FILE_SGPR ? define(g, files, 32, "S_MOV_B32 %d", value)
                                    : define(g, files, 32, "V_MOV_B32_e32 %d, implicit $exec", value));
    }
}

static void start_block(Generator *g, u32 block)
{
    fprintf(g->out, "\n  bb.%u:\n", g->block = block);
    g->has_vcc = g->has_scc = false;
}

static u32 condition(Generator *g)
{
    const char *first = pick_text(g, FILE_VGPR, 32);
    return define(g, FILE_SGPR, g->function->target.lanes, "V_CMP_LT_I32_e64 %s, %s, implicit $exec", first,
                  pick_text(g, FILE_VGPR, 32));
}

static void sequence(Generator *g, u32 length);

static const char clobbers[] = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec";

/* Code for some of the lanes, between SI_IF and SI_END_CF. */
static void divergent_branch(Generator *g)
{
    const u32 outside = g->values.count, head = g->block, body = g->blocks++, join = g->blocks++;
    const char *otherwise = pick_text(g, FILE_VGPR, 32);
    const u32 saved =
        define(g, FILE_SGPR, g->function->target.lanes, "SI_IF %%%u, %%bb.%u, %s", condition(g), join, clobbers);

    line(g, "S_BRANCH %%bb.%u", body);
    start_block(g, body);
    sequence(g, 2 + below(g, 4));
    const char *inside = pick_text(g, FILE_VGPR, 32);
    const u32 last = g->block;
    line(g, "S_BRANCH %%bb.%u", join);
    start_block(g, join);
    g->values.count = outside;
    offer(g, define(g, FILE_VGPR, 32, "PHI %s, %%bb.%u, %s, %%bb.%u", otherwise, head, inside, last));
    line(g, "SI_END_CF %%%u, %s", saved, clobbers);
}

/* EXEC narrowed within a block. What is computed there is seen there. */
static void masked_stretch(Generator *g)
{
    const u32 outside = g->values.count, lanes = g->function->target.lanes;
    const u32 saved =
        define(g, FILE_SGPR, lanes, "S_AND_SAVEEXEC_B%u %%%u, implicit-def $exec, implicit-def $scc, implicit $exec",
               lanes, condition(g));

    g->depth += 2;
    sequence(g, 1 + below(g, 4));
    g->depth -= 2;
    line(g, "S_NOP 0, implicit %s", pick_text(g, FILE_VGPR, 32));
    line(g, "$exec%s = S_MOV_B%u %%%u", lanes == 32 ? "_lo" : "", lanes, saved);
    g->values.count = outside;
}

/* A loop that each lane leaves after its own number of rounds, at most eight. */
static void divergent_loop(Generator *g)
{
    const u32 outside = g->values.count, lanes = g->function->target.lanes, head = g->block, body = g->blocks++,
              exit = g->blocks++;
    const char *start = pick_text(g, FILE_VGPR, 32);
    const u32 rounds = define(g, FILE_VGPR, 32, "V_AND_B32_e32 7, %s, implicit $exec", pick_text(g, FILE_VGPR, 32));
    const u32 none_left = define(g, FILE_SGPR, lanes, "S_MOV_B%u 0", lanes),
              zero = define(g, FILE_SGPR, 32, "S_MOV_B32 0");
    const u32 next_left = new_register(g, FILE_SGPR, lanes), next_count = new_register(g, FILE_SGPR, 32),
              next_value = new_register(g, FILE_VGPR, 32);

    line(g, "S_BRANCH %%bb.%u", body);
    start_block(g, body);
    const u32 left = define(g, FILE_SGPR, lanes, "PHI %%%u, %%bb.%u, %%%u, %%bb.%u", none_left, head, next_left, body);
    const u32 count =
        offer(g, define(g, FILE_SGPR, 32, "PHI %%%u, %%bb.%u, %%%u, %%bb.%u", zero, head, next_count, body));
    offer(g, define(g, FILE_VGPR, 32, "PHI %s, %%bb.%u, %%%u, %%bb.%u", start, head, next_value, body));
    g->depth += 2;
    sequence(g, 2 + below(g, 4));
    g->depth -= 2;
    line(g, "%%%u:vgpr_32 = COPY %s", next_value, pick_text(g, FILE_VGPR, 32));
    line(g, "%%%u:%s = S_ADD_I32 %%%u, 1, implicit-def dead $scc", next_count, class_name(g, FILE_SGPR, 32), count);
    const u32 done = define(g, FILE_SGPR, lanes, "V_CMP_GT_U32_e64 %%%u, %%%u, implicit $exec", next_count, rounds);
    line(g, "%%%u:%s = SI_IF_BREAK %%%u, %%%u, implicit-def dead $scc", next_left, class_name(g, FILE_SGPR, lanes),
         done, left);
    line(g, "SI_LOOP %%%u, %%bb.%u, %s", next_left, body, clobbers);
    line(g, "S_BRANCH %%bb.%u", exit);
    start_block(g, exit);
    g->values.count = outside;
    offer(g, define(g, FILE_VGPR, 32, "PHI %%%u, %%bb.%u", next_value, body));
    line(g, "SI_END_CF %%%u, %s", next_left, clobbers);
}

static void sequence(Generator *g, u32 length)
{
    for (u32 done = 0; done < length; done++) {
        const u32 choice = below(g, 40);
        if (choice < 3 && g->depth < 2) {
            g->depth++;
            (choice == 0 ? divergent_branch : choice == 1 ? masked_stretch : divergent_loop)(g);
            g->depth--;
        } else if (choice < 5) {
            frame_arithmetic(g);
        } else if (choice < 17) {
            constant_or_copy(g);
        } else {
            while (!try_instruction(g))
                continue;
        }
    }
}

const char *generate_function(Arena *arena, const char *name, Target target, u64 seed)
{
    const char *skeleton = "name: f\n";
    Module *module = module_parse("generated", skeleton, strlen(skeleton));
    char *buffer;
    size_t size;
    Generator generator = {{seed},
                           module->functions.at[0],
                           &module->arena,
                           open_memstream(&buffer, &size),
                           .blocks = 1},
              *g = &generator;

    g->function->target = target;
    fprintf(g->out, "---\nname: %s\ntracksRegLiveness: true\n%sbody: |\n  bb.0:\n", name, frame);
    line(g, "liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr16, $sgpr17, $sgpr18_sgpr19");
    for (u32 i = 0; i < 6; i++) {
        const u32 bits = i % 3 == 2 ? 64 : 32;
        offer(g, define(g, i < 3 ? FILE_SGPR : FILE_VGPR, bits, "COPY %s",
                        phys_text(g->arena, phys_reg((i < 3 ? 16 : UNIT_VGPR) + i % 3, bits))));
    }
    sequence(g, 6 + below(g, 18));
    fputs("    S_ENDPGM 0", g->out);
    for (u32 i = 6; i < g->values.count; i++)
        if (i + 3 >= g->values.count || one_in(&g->random, 4))
            fprintf(g->out, ", implicit %%%u", g->values.at[i]);
    fputs("\n...\n", g->out);
    const char *text = arena_adopt_stream(arena, g->out, &buffer);
    module_free(module);
    return text;
}
