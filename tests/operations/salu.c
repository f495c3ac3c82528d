/* Scalar ALU rows. A loop runs the instruction once on each lane's operands, so that one check tries many. */
#include "tests/operations/families.h"

#define REFERENCES "tests/operations/salu.def"
#include "tests/operations/reference_table.h"

/* The VGPRs that have each turn's SCC and EXEC, and the SGPRs that the loop works in, which are no part of the machine.
 */
enum {
    SCC_ROW = 32,
    EXEC_ROW = 34,
    FIRST = 48,
    SECOND = 50,
    DESTINATION = 52,
    STATUS = 54,
    TURN = 56,
    OUTER_EXEC = 58
};

static void read_turn(Check *c, u32 sgpr, u32 vgpr, u32 bits)
{
    for (u32 i = 0; i < words_for(bits); i++)
        add_setup(c, "s[%u] = V_READLANE_B32 v[%u], s[%d]", sgpr + i, vgpr + i, TURN);
}

static void write_turn(Check *c, u32 vgpr, u32 sgpr, u32 bits)
{
    for (u32 i = 0; i < words_for(bits); i++)
        add_finish(c, "v[%u] = V_WRITELANE_B32 s[%u], s[%d], v[%u]", vgpr + i, sgpr + i, TURN, vgpr + i);
}

static void add_loop(Check *c, const Lanewise *lanewise)
{
    add_setup(c, "m[%d] = COPY m[exec]\ns[%d] = S_MOV_B32 0\nbb.1:", OUTER_EXEC, TURN);
    read_turn(c, FIRST, lanewise->sources[0].vgpr, 64);
    read_turn(c, SECOND, lanewise->sources[1].is_fixed ? B : lanewise->sources[1].vgpr, 64);
    read_turn(c, DESTINATION, RESULT, 64);
    read_turn(c, STATUS, EXEC_ROW, c->lanes);
    add_setup(c, "m[exec] = COPY m[%d]", STATUS);
    read_turn(c, STATUS, SCC_ROW, 32);
    add_setup(c, "S_CMP_LG_U32 s[%d], 0", STATUS);

    add_finish(c, "s[%d] = S_CSELECT_B32 1, 0", STATUS);
    write_turn(c, SCC_ROW, STATUS, 32);
    add_finish(c, "m[%d] = COPY m[exec]", STATUS);
    write_turn(c, EXEC_ROW, STATUS, c->lanes);
    write_turn(c, RESULT, DESTINATION, 64);
    add_finish(c, "s[%d] = S_ADD_U32 s[%d], 1\nS_CMP_LT_U32 s[%d], %u\nS_CBRANCH_SCC1 %%bb.1\nbb.2:", TURN, TURN, TURN,
               c->lanes);
    add_finish(c, "m[exec] = COPY m[%d]", OUTER_EXEC);
    c->expected.scc = 0;
}

static void place_sources(Check *c, const Opcode *opcode, Lanewise *lanewise, const char **operands)
{
    for (u32 i = 0; i < 3; i++) {
        Source *source = &lanewise->sources[i];
        if (!source->bits)
            continue;
        const OperandSpec *spec = &opcode->operands[opcode->place[ROLE_SRC0 + i]];
        operands[ROLE_SRC0 + i] = registers('s', i ? SECOND : FIRST, source->bits);
        if (i == 2)
            source->vgpr = B; /* unless it is tied or a literal, the second is the literal */
        if (spec->tied) {
            source->vgpr = RESULT;
            operands[ROLE_SRC0 + i] = operands[ROLE_DST];
        } else if (spec->takes == TAKES_KIMM) {
            *source = (Source){source->type, source->bits, C, .is_fixed = true, .fixed = draw_operand(c, source->type)};
            operands[ROLE_SRC0 + i] = number(source->fixed);
        } else if (spec->takes == TAKES_IMMEDIATE) {
            const Integer immediate = draw_operand(c, T_I16);
            source->is_fixed = true;
            source->fixed = lanewise->is_signed ? signed_field(immediate, 0, 16) : immediate;
            operands[ROLE_SRC0 + i] = number(draw(c, 2) ? immediate : signed_field(immediate, 0, 16));
        }
    }
    if (lanewise->reference->traits & ADDS_TO_RESULT)
        lanewise->sources[2] = (Source){lanewise->result_type, lanewise->result_bits, RESULT};
    if (lanewise->reference->traits & SETS_EXEC)
        lanewise->sources[1] = (Source){lanewise->result_type, lanewise->result_bits, EXEC_ROW};
}

static void expect_turn(Check *c, const Lanewise *lanewise, u32 turn)
{
    const u32 traits = lanewise->reference->traits;
    const Integer result = lanewise->results[turn], second = lanewise->seconds[turn];

    expect_vector(c, RESULT, turn, round_up(lanewise->result_bits, 32), result);
    if (traits & SETS_SCC)
        expect_vector(c, SCC_ROW, turn, 32, second);
    if (traits & SCC_IF_NONZERO)
        expect_vector(c, SCC_ROW, turn, 32, result != 0);
    if (traits & SETS_EXEC) {
        expect_vector(c, EXEC_ROW, turn, c->lanes, second);
        expect_vector(c, SCC_ROW, turn, 32, field(second, 0, c->lanes) != 0);
    }
}

static void check_row(Check *c, const char *cpu, const Reference *reference, const Opcode *opcode)
{
    Lanewise lanewise = lanewise_for_row(reference, opcode->row);
    const char *operands[ROLE_COUNT] = {[ROLE_DST] = registers('s', DESTINATION, lanewise.result_bits)};

    begin(c, cpu);
    lanewise.conditions = draw_bits(c);
    EACH_IN_WAVE(turn, c)
        give_vector(c, SCC_ROW, turn, 32, lanewise.conditions >> turn & 1);
    place_sources(c, opcode, &lanewise, operands);
    draw_lanes(c, &lanewise);
    EACH_IN_WAVE(turn, c)
        expect_turn(c, &lanewise, turn);
    add_loop(c, &lanewise);
    run(c, "%s", instruction(opcode, operands));
}

/* Each generation in turn, of those that have the row. */
static void check_on_targets(Check *c, const Reference *reference, const Opcode *opcode)
{
    enum { ROUNDS = 4 };
    static const char *const cpus[] = {"gfx942", "gfx1150", "gfx1200"};

    for (u32 i = 0, round = 0; round < ROUNDS; i = (i + 1) % COUNT(cpus)) {
        const bool suits_wave =
            !(opcode->traits & WRITES_EXEC) || type_bits(opcode->row->result) == target_named(cpus[i]).lanes;
        if (!suits_wave || !opcode_exists_on(opcode, target_named(cpus[i])))
            continue;
        check_row(c, cpus[i], reference, opcode);
        round++;
    }
}

void check_salu(Check *c)
{
    EACH_REFERENCE(reference)
        EACH_ROW(id, c, reference->rows)
            check_on_targets(c, reference, opcode_named("%s", operation(*id)->name));
}
