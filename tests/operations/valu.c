/* Vector ALU rows in their plain encodings, with and without modifiers. */
#include "tests/operations/families.h"

/* A row runs on the first of each list that has it. */
static const char *const cpus[][4] = {{"gfx950", "gfx90a", "gfx900", "gfx803"},
                                      {"gfx942"},
                                      {"gfx1100", "gfx1030", "gfx1030+wavefrontsize64", "gfx1010"},
                                      {"gfx1200"}};
static const char *const forms[] = {"", "_e32", "_e64", "_sdwa", "_t16", "_t16_e64", "_fake16_e64"};

typedef enum { PLAIN, MODIFIED, SCALAR_SOURCE, FLUSHING } Variation;

typedef struct {
    const Opcode *opcode;
    Lanewise lanewise;
    u32 modifiers[3];
    u32 result_offset;
    const char *operands[ROLE_COUNT];
} Use;

static bool has(const Use *use, Role role) { return use->opcode->place[role] >= 0; }

static bool picks_halves(const Use *use)
{
    return use->opcode->form & FORM_TRUE16 || (use->opcode->traits & OP_SEL && !(use->opcode->form & FORM_FAKE16));
}

static bool widens_half(const Opcode *opcode)
{
    return opcode->row->result == T_V2F32 && opcode->form & (FORM_TRUE16 | FORM_FAKE16) && !(opcode->traits & VOP3P);
}

static const char *register_for(const Use *use, Role role, u32 vgpr, u32 offset)
{
    const u32 bits = use->opcode->operands[use->opcode->place[role]].class.bits;
    if (use->opcode->traits & PSEUDO_SCALAR)
        return registers('s', vgpr, bits);
    return bits == 16 ? TEXT("v[%u]_%s16", vgpr, offset ? "hi" : "lo") : registers('v', vgpr, bits);
}

static void choose_signs(Check *c, Use *use, u32 i)
{
    Source *source = &use->lanewise.sources[i];

    source->negated[0] = draw(c, 2);
    source->is_absolute = !draw(c, 4);
    use->modifiers[i] |= (source->negated[0] ? MOD_NEG : 0) | (source->is_absolute ? MOD_ABS : 0);
}

static void choose_packed_modifiers(Check *c, Use *use, u32 i)
{
    static const u32 picks_high[] = {MOD_OP_SEL, MOD_OP_SEL_HI}, negates[] = {MOD_NEG, MOD_NEG_HI};
    Source *source = &use->lanewise.sources[i];

    use->modifiers[i] = 0;
    for (u32 element = 0; element < 2; element++) {
        source->offsets[element] = draw(c, 2) * source->bits;
        source->negated[element] = type_is_float(source->type) && draw(c, 2);
        use->modifiers[i] |= source->offsets[element] ? picks_high[element] : 0;
        use->modifiers[i] |= source->negated[element] ? negates[element] : 0;
    }
}

static void choose_half(Check *c, Use *use, u32 i)
{
    const bool is_high = draw(c, 2);

    use->lanewise.sources[i].offsets[0] = is_high ? 16 : 0;
    use->modifiers[i] |= is_high ? MOD_OP_SEL : 0;
}

/* A source of a mixed product is an f32, or either half as an f16. */
static void choose_precision(Check *c, Use *use, u32 i)
{
    if (draw(c, 2)) {
        use->lanewise.sources[i] = source_of(i, T_F32, 32);
        use->modifiers[i] = 0;
    } else {
        choose_half(c, use, i);
    }
}

static void choose_source_modifiers(Check *c, Use *use, u32 i)
{
    const Operation *row = use->opcode->row;
    const Source *source = &use->lanewise.sources[i];

    if (row->traits & MIXED)
        choose_precision(c, use, i);
    else if ((picks_halves(use) && source->bits == 16) || widens_half(use->opcode))
        choose_half(c, use, i);
    if (use->lanewise.elements == 2 && row->traits & VOP3P)
        choose_packed_modifiers(c, use, i);
    else if (use->lanewise.elements == 1 && (source->type == T_F16 || source->type == T_F32 || source->type == T_F64))
        choose_signs(c, use, i);
}

static void choose_modifiers(Check *c, Use *use)
{
    Lanewise *lanewise = &use->lanewise;
    const Reference *reference = lanewise->reference;
    const bool can_clamp = reference->is_real ? !(reference->traits & NEVER_CLAMPS) : reference->traits & SATURATES;

    for (u32 i = 0; i < 3; i++)
        if (has(use, ROLE_MODS0 + i) && !(i == 2 && use->opcode->traits & ACCUMULATES))
            choose_source_modifiers(c, use, i);
    if (picks_halves(use) && lanewise->result_bits == 16 && !(use->opcode->traits & ACCUMULATES) && draw(c, 2)) {
        use->result_offset = 16;
        use->modifiers[0] |= use->opcode->form & FORM_TRUE16 ? 0 : MOD_DST_OP_SEL;
    }
    /* Clamping would hide most of what a float's other modifiers do. */
    lanewise->clamps = can_clamp && has(use, ROLE_CLAMP) && (!reference->is_real || !draw(c, 3));
    if (strstr(use->opcode->name, "_IU")) {
        lanewise->immediate = draw(c, 4);
        use->modifiers[0] |= lanewise->immediate & 1 ? MOD_NEG : 0;
        use->modifiers[1] |= lanewise->immediate & 2 ? MOD_NEG : 0;
    }
}

/* SDWA reads a byte, a word or all of each source. An integer's narrow part is extended with zeros here. */
static void choose_selections(Check *c, Use *use)
{
    enum { FIRST_WORD = 4, DWORD = 6, UNUSED_PRESERVE = 2 };

    for (u32 i = 0; i < 2; i++) {
        Source *source = &use->lanewise.sources[i];
        const u32 word = draw(c, 2);
        const bool is_half = source->bits == 16;
        source->offsets[0] = is_half ? word * 16 : 0;
        use->operands[ROLE_SEL0 + i] = number(is_half ? FIRST_WORD + word : DWORD);
    }
    if (!has(use, ROLE_DST_SEL))
        return;
    const u32 selection = draw(c, DWORD);
    const u32 bits = selection < FIRST_WORD ? 8 : 16;
    use->lanewise.kept_bits = bits;
    use->result_offset = selection % FIRST_WORD * bits;
    use->operands[ROLE_DST_SEL] = number(selection);
    use->operands[ROLE_DST_UNUSED] = number(UNUSED_PRESERVE);
}

static void choose_byte(Check *c, Use *use)
{
    const u32 byte = has(use, ROLE_BYTE_SEL) ? draw(c, 4) : 0;

    use->operands[ROLE_BYTE_SEL] = number(byte);
    if (use->lanewise.reference->traits & ONE_BYTE) {
        use->lanewise.kept_bits = 8;
        use->result_offset = byte * 8;
    } else {
        use->lanewise.sources[0].bits = 8;
        use->lanewise.sources[0].offsets[0] = byte * 8;
    }
}

static void place_sources(Check *c, Use *use)
{
    const Opcode *opcode = use->opcode;
    Source *sources = use->lanewise.sources;

    if (use->lanewise.reference->traits & ADDS_TO_RESULT)
        sources[2] = sources[0];
    if (use->lanewise.reference->traits & ADDS_TO_RESULT || opcode->traits & ACCUMULATES)
        sources[2].vgpr = RESULT;
    for (u32 i = 0; i < 3; i++) {
        if (!has(use, ROLE_SRC0 + i))
            continue;
        const OperandSpec *spec = &opcode->operands[opcode->place[ROLE_SRC0 + i]];
        const char **text = &use->operands[ROLE_SRC0 + i];
        use->operands[ROLE_MODS0 + i] = number(use->modifiers[i]);
        if (spec->type == T_MASK) {
            use->lanewise.conditions = (u64)scalar(c, MASK_IN, c->lanes);
            *text = TEXT("m[%d]", MASK_IN);
        } else if (spec->takes == TAKES_KIMM) {
            sources[i].is_fixed = true;
            sources[i].fixed = encoded(1 + draw(c, 1000) / 128.0, sources[i].type);
            *text = number(sources[i].fixed);
        } else {
            *text = register_for(use, ROLE_SRC0 + i, sources[i].vgpr, sources[i].offsets[0]);
        }
    }
}

static void make_first_source_scalar(Check *c, Use *use)
{
    Source *source = &use->lanewise.sources[0];
    const u32 bits = source->bits * use->lanewise.elements;

    /* Its value is that of a lane for which the result is defined. */
    draw_lanes(c, &use->lanewise);
    source->is_fixed = true;
    source->fixed = vector(c, A, 0, source->offsets[0] + source->bits) >> source->offsets[0];
    give_scalar(c, A, source->offsets[0] + bits,
                shifted_left(joined(source->fixed, source->fixed, source->bits), source->offsets[0]));
    use->operands[ROLE_SRC0] = registers('s', A, bits);
}

static void flush_denormals(Check *c, Use *use)
{
    Reference *flushing = arena_copy(test_arena(), use->lanewise.reference, sizeof *flushing);

    flushing->traits |= NO_DENORMALS;
    use->lanewise.reference = flushing;
    c->keys = "machineFunctionInfo: { mode: { fp32-input-denormals: false, fp32-output-denormals: false, "
              "fp64-fp16-input-denormals: false, fp64-fp16-output-denormals: false } }\n";
}

/* Lanes that are off get 0. */
static void expect_lane_mask(Check *c, const Use *use, const Integer *bits)
{
    u64 mask = 0;

    EACH_ACTIVE(lane, c)
        mask |= (u64)(bits[lane] & 1) << lane;
    if (use->opcode->form & FORM_CMPX)
        c->expected.exec = mask;
    if (has(use, ROLE_SDST))
        expect_scalar(c, MASK_OUT, c->lanes, mask);
    else if (!(use->opcode->form & FORM_NO_SDST))
        c->expected.vcc = mask;
}

/* gfx8 clears the other half of a 16-bit result, gfx10 keeps it, and on gfx9 it depends on the opcode. */
static void expect_other_half(Check *c, const Use *use)
{
    if (!target_has(c->target, HAS_GFX9)) {
        EACH_ACTIVE(lane, c)
            c->expected.vgprs[RESULT][lane] &= UINT16_MAX;
    } else if (!target_has(c->target, HAS_GFX10) && !(use->opcode->traits & (OP_SEL | KEEPS_REST))) {
        c->open_bits[RESULT] = ~(u32)UINT16_MAX;
    }
}

static void expect_outcome(Check *c, const Use *use)
{
    const Lanewise *lanewise = &use->lanewise;

    if (use->opcode->row->result == T_MASK) {
        expect_lane_mask(c, use, lanewise->results);
        return;
    }
    expect_results(c, lanewise, use->result_offset);
    /* It is written even with no lane on. A copy of it may be approximate, as no SGPR can be. */
    if (use->opcode->traits & PSEUDO_SCALAR) {
        EXPECT_LANES(c, RESULT, 32, lanewise->results[lane]);
        add_setup(c, "m[48] = COPY m[exec]\nm[exec] = S_MOV_B32 0\ns[50] = COPY s[%d]", RESULT);
        add_finish(c, "m[exec] = COPY m[48]\nv[%d] = COPY s[%d]\ns[%d] = COPY s[50]", RESULT, RESULT, RESULT);
        return;
    }
    if (use->opcode->traits & CARRY_OUT)
        expect_lane_mask(c, use, lanewise->seconds);
    if (lanewise->result_bits * lanewise->elements == 16 && !lanewise->kept_bits)
        expect_other_half(c, use);
}

static void check_opcode(Check *c, const char *cpu, const Reference *reference, const Opcode *opcode,
                         Variation variation)
{
    const u32 usual = opcode->traits & VOP3P ? MOD_OP_SEL_HI : 0;
    Use use = {opcode,
               lanewise_for_row(reference, opcode->row),
               {usual, usual, usual},
               reference->traits & HIGH_HALF ? 16 : 0};

    begin(c, cpu);
    /* check_division covers the lanes in which V_DIV_FMAS scales. */
    if (opcode->traits & READS_VCC)
        c->before.vcc = c->expected.vcc = 0;
    use.lanewise.conditions = c->before.vcc;
    if (has(&use, ROLE_TRUTH_TABLE))
        use.lanewise.immediate = draw(c, 256);
    if (opcode->form & FORM_SDWA)
        choose_selections(c, &use);
    else if (variation == MODIFIED)
        choose_modifiers(c, &use);
    if (opcode->traits & PICKS_BYTE)
        choose_byte(c, &use);
    place_sources(c, &use);
    if (variation == SCALAR_SOURCE || opcode->traits & PSEUDO_SCALAR)
        make_first_source_scalar(c, &use);
    if (variation == FLUSHING)
        flush_denormals(c, &use);
    if (has(&use, ROLE_DST))
        use.operands[ROLE_DST] = register_for(&use, ROLE_DST, RESULT, use.result_offset);
    use.operands[ROLE_DST_IN] = use.operands[ROLE_DST];
    use.operands[ROLE_SDST] = TEXT("m[%d]", MASK_OUT);
    use.operands[ROLE_CLAMP] = number(use.lanewise.clamps);
    use.operands[ROLE_TRUTH_TABLE] = number(use.lanewise.immediate);
    draw_lanes(c, &use.lanewise);
    expect_outcome(c, &use);
    run(c, "%s", instruction(opcode, use.operands));
}

static bool is_tried(const Reference *reference, const Opcode *opcode)
{
    const Operation *row = opcode->row;

    if (opcode->id == OP_V_FMA_MIX_F16)
        return opcode->form & FORM_TRUE16;
    if (opcode->form & (FORM_TRUE16 | FORM_FAKE16))
        return (type_bits(row->result) == 16 || type_bits(row->sources[0]) == 16 || widens_half(opcode)) &&
               !(row->traits & MIXED && row->traits & KEEPS_REST);
    if (!(opcode->form & FORM_SDWA))
        return true;
    return type_bits(row->sources[0]) <= 32 && type_bits(row->result) <= 32 && row->result < T_V2F16 &&
           !(row->traits & ACCUMULATES) && !(reference->traits & APPROXIMATE) && !strstr(row->name, "F32_FP8") &&
           !strstr(row->name, "F32_BF8");
}

/* A row of another generation exists on none, but still runs. */
static const char *cpu_for(const Opcode *opcode, u32 list)
{
    if (opcode->row->feature == HAS_OTHER)
        return list ? NULL : "gfx803";
    for (u32 i = 0; i < COUNT(cpus[list]); i++)
        if (cpus[list][i] && opcode_exists_on(opcode, target_named(cpus[list][i])))
            return cpus[list][i];
    return NULL;
}

/* V_DIV_FMAS keeps the denormals that it reads, and the manuals do not say what a conversion from bf16 does. */
static bool follows_denormal_mode(const Reference *reference, const Operation *row)
{
    return type_is_float(row->sources[0]) && (reference->is_real || row->result == T_MASK) &&
           !matches("V_CMP_CLASS_.*|V_DIV_FMAS_.*|V_CVT_F32_BF16", row->name);
}

static void check_variations(Check *c, const char *cpu, const Reference *reference, const Opcode *opcode)
{
    check_opcode(c, cpu, reference, opcode, PLAIN);
    if (opcode_is_vop3(opcode))
        check_opcode(c, cpu, reference, opcode, MODIFIED);
    if (opcode->form & (FORM_TRUE16 | FORM_FAKE16 | FORM_SDWA) || !opcode_is_vop3(opcode))
        return;
    check_opcode(c, cpu, reference, opcode, SCALAR_SOURCE);
    if (follows_denormal_mode(reference, opcode->row) && target_has(c->target, HAS_GFX9))
        check_opcode(c, cpu, reference, opcode, FLUSHING);
}

static void check_row(Check *c, const Reference *reference, const Operation *row)
{
    for (u32 form = 0; form < COUNT(forms); form++) {
        const Opcode *opcode = opcode_named("%s%s", row->name, forms[form]);
        if (!opcode || !is_tried(reference, opcode))
            continue;
        for (u32 list = 0; list < COUNT(cpus); list++)
            if (cpu_for(opcode, list))
                check_variations(c, cpu_for(opcode, list), reference, opcode);
    }
    if (row->result == T_MASK) {
        const char *relation = row->name + strlen("V_CMP_");
        check_opcode(c, "gfx942", reference, opcode_named("V_CMPX_%s_e64", relation), PLAIN);
        check_opcode(c, "gfx1030", reference, opcode_named("V_CMPX_%s_nosdst_e32", relation), PLAIN);
    }
}

/* LLVM's expansion of a division must give the host's correctly rounded quotient. @ is a class, and # a size. */
static void check_division(Check *c, ValueType type)
{
    const u32 bits = type_bits(type);
    const char *class = bits == 32 ? "vgpr_32" : "vreg_64_align2";
    const char *one = number(encoded(1, type));
    const char *code = TEXT("%%d:@, m[vcc] = V_DIV_SCALE_F#_e64 0, %%b, 0, %%b, 0, %%a, 0, 0\n"
                            "%%n:@, m[vcc] = V_DIV_SCALE_F#_e64 0, %%a, 0, %%b, 0, %%a, 0, 0\n"
                            "%%r0:@ = V_RCP_F#_e32 %%d\n"
                            "%%e0:@ = V_FMA_F#_e64 1, %%d, 0, %%r0, 0, %s, 0, 0\n"
                            "%%r1:@ = V_FMA_F#_e64 0, %%e0, 0, %%r0, 0, %%r0, 0, 0\n"
                            "%%q0:@ = V_MUL_F#_e64 0, %%n, 0, %%r1, 0, 0\n"
                            "%%e1:@ = V_FMA_F#_e64 1, %%d, 0, %%q0, 0, %%n, 0, 0\n"
                            "%%q1:@ = V_FMA_F#_e64 0, %%e1, 0, %%r1, 0, %%q0, 0, 0\n"
                            "%%e2:@ = V_FMA_F#_e64 1, %%d, 0, %%q1, 0, %%n, 0, 0\n"
                            "%%q2:@ = V_DIV_FMAS_F#_e64 0, %%e2, 0, %%r1, 0, %%q1, 0, 0\n"
                            "%%q:@ = V_DIV_FIXUP_F#_e64 0, %%q2, 0, %%b, 0, %%a, 0, 0",
                            one);

    begin(c, "gfx942");
    EACH_ACTIVE(lane, c) {
        double dividend, divisor;
        do {
            dividend = decoded(draw_operand(c, type), type);
            divisor = decoded(draw_operand(c, type), type);
        } while (isnan(dividend / divisor));
        give_vector(c, A, lane, bits, encoded(dividend, type));
        give_vector(c, B, lane, bits, encoded(divisor, type));
        expect_vector(c, RESULT, lane, bits, encoded(dividend / divisor, type));
    }
    add_setup(c, "%%a:%s = COPY %s\n%%b:%s = COPY %s", class, registers('v', A, bits), class, registers('v', B, bits));
    add_finish(c, "%s = COPY %%q\nm[vcc] = S_MOV_B64 0", registers('v', RESULT, bits));
    c->expected.vcc = 0;
    run(c, "%s", all_replaced(all_replaced(code, "@", class), "#", number(bits)));
}

/* Its low half is a half of the first source, and its high half one of the second. */
static void check_packed_move(Check *c, u32 first_half, u32 second_half)
{
    begin(c, "gfx942");
    EACH_ACTIVE(lane, c)
        expect_vector(c, RESULT, lane, 64,
                      joined(vector(c, A + first_half, lane, 32), vector(c, B + second_half, lane, 32), 32));
    run(c, "v[24:25] = V_PK_MOV_B32 %u, v[0:1], %u, v[8:9], 0, 0, 0, 0, 0", MOD_OP_SEL_HI | first_half * MOD_OP_SEL,
        MOD_OP_SEL_HI | second_half * MOD_OP_SEL);
}

void check_valu(Check *c)
{
    enum { DIVISION_ROUNDS = 32 };

    for (u32 i = 0; valu_reference_at(i); i++)
        EACH_ROW(id, c, valu_reference_at(i)->rows)
            check_row(c, valu_reference_at(i), operation(*id));
    for (u32 round = 0; round < DIVISION_ROUNDS; round++) {
        check_division(c, T_F32);
        check_division(c, T_F64);
    }
    for (u32 halves = 0; halves < 4; halves++)
        check_packed_move(c, halves % 2, halves / 2);
}
