/* Runs a check, compares the machine, and notes what was tested. */
#include "tests/operations/spelling.h"
#include "tests/support.h"

#include <inttypes.h>
#include <stdlib.h>

/* The state that is in no numbered register passes through these, and SHARE has where a lane's share of memory starts.
 */
enum { SAVED_EXEC = 36, SAVED_VCC = 38, SAVED_M0 = 40, SAVED_SCC = 41, SHARE = VGPRS };

static const char enter[] = "m[vcc] = COPY m[38]\n"
                            "$m0 = COPY s[40]\n"
                            "S_CMP_LG_U32 s[41], 0\n";
static const char leave[] = "m[36] = COPY m[exec]\n"
                            "m[38] = COPY m[vcc]\n"
                            "s[40] = COPY $m0\n"
                            "s[41] = S_CSELECT_B32 1, 0\n";
static const char end[] = "S_ENDPGM 0, implicit v[0:31], implicit v[32:63], implicit s[0:31], implicit s[36:43]";

Check *check_new(void)
{
    Check *c = NEW(test_arena(), Check, 1);

    c->tally = NEW(test_arena(), Tally, 1);
    c->tally->random.state = scramble(strtoull(getenv("MIRSIM_TEST_SEED") ?: "1", NULL, 0));
    return c;
}

void begin(Check *c, const char *cpu)
{
    const Target target = target_named(cpu);

    *c = (Check){c->tally, cpu, target, target.lanes, buffer_address(0), .keys = "", .setup = "", .finish = ""};
    for (size_t at = 0; at < sizeof c->before; at += sizeof(u64))
        memcpy((u8 *)&c->before + at, &(u64){draw_bits(c)}, sizeof(u64));
    c->before.vcc &= all_lanes(c);
    c->before.scc &= 1;
    c->expected = c->before;
    /* About one lane in eight is off. */
    const u64 some = draw_bits(c), more = draw_bits(c);
    give_exec(c, c->before.exec | some | more);
}

#define ARGUMENTS_AS_TEXT(format) \
    ({ \
        va_list arguments; \
        va_start(arguments, format); \
        const char *text = arena_vprintf(test_arena(), format, arguments); \
        va_end(arguments); \
        text; \
    })

void add_setup(Check *c, const char *format, ...) { c->setup = TEXT("%s%s\n", c->setup, ARGUMENTS_AS_TEXT(format)); }
void add_finish(Check *c, const char *format, ...) { c->finish = TEXT("%s%s\n", c->finish, ARGUMENTS_AS_TEXT(format)); }
void add_failure(Check *c, const char *format, ...)
{
    PUSH(test_arena(), c->tally->failures, ARGUMENTS_AS_TEXT(format));
}

/* A launch can be given only a buffer, so each lane copies its share of that to LDS or scratch, and back. */
typedef struct {
    const char *keys, *in, *out;
} Mirror;

static Mirror mirror_of(const Check *c)
{
    const u32 bytes = MEMORY_BYTES / c->lanes;
    const bool in_lds = c->memory_kind == IN_LDS;
    const char *type = TEXT("<%u x s32>", bytes / 4);

    if (c->memory_kind == IN_BUFFER)
        return (Mirror){"", "", ""};
    return (Mirror){in_lds ? "" : TEXT("stack: [{ id: 0, size: %u, alignment: 16 }]\n", bytes),
                    TEXT("%%share:_(s32) = COPY v[%d]\n%%wide_share:_(s64) = G_ZEXT %%share\n"
                         "%%buffer:_(p1) = G_CONSTANT i64 %" PRIu64
                         "\n%%outer:_(p1) = G_PTR_ADD %%buffer, %%wide_share\n%s\n"
                         "%%copied_in:_(%s) = G_LOAD %%outer\nG_STORE %%copied_in, %%inner\n",
                         SHARE, c->buffer,
                         in_lds ? "%inner:_(p3) = G_INTTOPTR %share" : "%inner:_(p5) = G_FRAME_INDEX %stack.0", type),
                    TEXT("%%copied_out:_(%s) = G_LOAD %%inner\nG_STORE %%copied_out, %%outer\n", type)};
}

/* Which of the instructions under test ran. Lines count from the first instruction. */
typedef struct {
    u32 first_line, lines;
    u32 function_lines; /* callees come after these, and are under test too */
    const Inst *start;
    Tally seen;
    bool endpgm_is_next; /* that intrinsic ends the wave before it can be told of */
} Executed;

static void note(Tally *tally, const Inst *inst)
{
    if (inst->opcode->id != OP_UNKNOWN)
        tally->operations[inst->opcode->id] = true;
    if (inst_intrinsic(inst) && inst_intrinsic(inst)->id != INTRINSIC_UNKNOWN)
        tally->intrinsics[inst_intrinsic(inst)->id] = true;
}

static void note_instruction(void *context, const Inst *inst)
{
    Executed *executed = context;

    executed->start = executed->start ?: inst;
    executed->endpgm_is_next = inst->next && inst_calls(inst->next, INTRINSIC_endpgm);
    /* Debug information has no steps, and is passed on the way to the next instruction. */
    do {
        const u32 line = inst->line - executed->start->line;
        if (line - executed->first_line < executed->lines || line >= executed->function_lines)
            note(&executed->seen, inst);
        inst = inst->prev;
    } while (inst && inst->opcode->traits & META);
}

static void credit(Tally *tally, const Tally *seen)
{
    for (u32 i = 0; i < COUNT(tally->operations); i++)
        tally->operations[i] |= seen->operations[i];
    for (u32 i = 0; i < COUNT(tally->intrinsics); i++)
        tally->intrinsics[i] |= seen->intrinsics[i];
}

static Registers registers_of(const Check *c)
{
    Registers registers = {0};

    memcpy(registers.vgprs, c->before.vgprs, sizeof c->before.vgprs);
    memcpy(registers.sgprs, c->before.sgprs, sizeof c->before.sgprs);
    memcpy(&registers.sgprs[SAVED_EXEC], &c->before.exec, sizeof(u64));
    memcpy(&registers.sgprs[SAVED_VCC], &c->before.vcc, sizeof(u64));
    registers.sgprs[SAVED_M0] = c->before.m0;
    registers.sgprs[SAVED_SCC] = c->before.scc;
    EACH_IN_WAVE(lane, c)
        registers.vgprs[SHARE][lane] = lane * (MEMORY_BYTES / c->lanes);
    return registers;
}

static void forgive_rounding(const Check *c, Registers *after)
{
    const Tolerance tolerance = c->tolerance;

    EACH_ACTIVE(lane, c) {
        u32 *low = &after->vgprs[RESULT][lane], *high = &after->vgprs[RESULT + 1][lane];
        const Integer got = joined(*low, *high, 32);
        const Integer expected = field(joined(c->expected.vgprs[RESULT][lane], c->expected.vgprs[RESULT + 1][lane], 32),
                                       tolerance.first_bit, tolerance.bits);
        if (difference(field(got, tolerance.first_bit, tolerance.bits), expected) > tolerance.ulps)
            continue;
        const Integer forgiven = set_field(got, tolerance.first_bit, tolerance.bits, expected);
        *low = (u32)forgiven;
        *high = (u32)(forgiven >> 32);
    }
}

static const char *vector_difference(const Check *c, const Registers *after)
{
    for (u32 vgpr = 0; vgpr < VGPRS; vgpr++) {
        EACH_IN_WAVE(lane, c) {
            const u32 got = after->vgprs[vgpr][lane], expected = c->expected.vgprs[vgpr][lane];
            if ((got ^ expected) & ~c->open_bits[vgpr])
                return TEXT("v[%u] of lane %u is %#x, not %#x; v[0:1] was %#" PRIx64 ", v[8:9] %#" PRIx64
                            ", v[16:17] %#" PRIx64 " and v[24:25] %#" PRIx64,
                            vgpr, lane, got, expected, (u64)vector(c, A, lane, 64), (u64)vector(c, B, lane, 64),
                            (u64)vector(c, C, lane, 64), (u64)vector(c, RESULT, lane, 64));
        }
    }
    return NULL;
}

static const char *scalar_difference(const Check *c, const Registers *after)
{
    const u32 *sgprs = after->sgprs;
    const struct {
        const char *name;
        u64 got, expected;
    } special[] = {{"exec", (u64)joined(sgprs[SAVED_EXEC], sgprs[SAVED_EXEC + 1], 32), c->expected.exec},
                   {"vcc", (u64)joined(sgprs[SAVED_VCC], sgprs[SAVED_VCC + 1], 32), c->expected.vcc},
                   {"m0", sgprs[SAVED_M0], c->expected.m0},
                   {"scc", sgprs[SAVED_SCC], c->expected.scc}};

    for (u32 i = 0; i < SGPRS; i++)
        if (sgprs[i] != c->expected.sgprs[i])
            return TEXT("s[%u] is %#x, not %#x", i, sgprs[i], c->expected.sgprs[i]);
    for (u32 i = 0; i < COUNT(special); i++)
        if (special[i].got != special[i].expected)
            return TEXT("%s is %#" PRIx64 ", not %#" PRIx64, special[i].name, special[i].got, special[i].expected);
    return NULL;
}

static const char *memory_difference(const Check *c, const u8 *after)
{
    for (u32 i = 0; i < MEMORY_BYTES; i++)
        if (after[i] != c->expected.memory[i])
            return TEXT("byte %u is %#x, not %#x", i, after[i], c->expected.memory[i]);
    return NULL;
}

/* The simulator's error, else the first difference from what is expected, else NULL. */
static const char *fault_of(const Check *c, const char *body, Executed *executed)
{
    Registers registers = registers_of(c);
    u32 buffer[BUFFER_WORDS + REGION_PADDING] = {0};
    Execution execution = {c->cpu,
                           body,
                           .grid = c->grid,
                           .block = c->block,
                           .ir = c->ir,
                           .callees = c->callees ? with_mir_registers(c->callees, c->lanes) : NULL,
                           .registers = &registers,
                           .on_instruction = executed ? note_instruction : NULL,
                           .context = executed,
                           .buffer = buffer};

    memcpy(buffer, c->before.memory, MEMORY_BYTES);
    execute(&execution);
    if (execution.outcome.error)
        return execution.outcome.error;
    forgive_rounding(c, &registers);
    const char *in_registers = vector_difference(c, &registers) ?: scalar_difference(c, &registers);
    return in_registers ?: memory_difference(c, (const u8 *)buffer);
}

static const char *body_of(const Check *c, const char *code, Executed *executed)
{
    const Mirror mirror = mirror_of(c);
    /* Generic branches may diverge only in code that leaves EXEC alone. */
    const bool sets_exec = (c->before.exec & c->expected.exec) != all_lanes(c);
    const char *head = TEXT("%s%s%s%s", mirror.in, enter, sets_exec ? "m[exec] = COPY m[36]\n" : "", c->setup);
    const char *tail = TEXT("%s%s%s%s%s", c->finish, leave, sets_exec ? "$exec = S_MOV_B64 -1\n" : "", mirror.out, end);
    const char *lines = TEXT("%s%s\n%s", head, code, tail);

    *executed = (Executed){occurrences(head, "\n"), occurrences(code, "\n") + 1,
                           .function_lines = occurrences(lines, "\n") + 1};
    return with_mir_registers(TEXT("%s%sbb.0:\n%s", c->keys, mirror.keys, lines), c->lanes);
}

/* Twice, because a launch takes shortcuts unless its instructions are watched. */
void run(Check *c, const char *format, ...)
{
    const char *code = ARGUMENTS_AS_TEXT(format);
    Executed executed;
    const char *body = body_of(c, code, &executed);
    const char *fault = fault_of(c, body, NULL) ?: fault_of(c, body, &executed);

    executed.seen.intrinsics[INTRINSIC_endpgm] |= executed.endpgm_is_next;
    if (fault)
        add_failure(c, "on %s, after\n%s%s\n%s", c->cpu, c->setup, code, fault);
    else
        credit(c->tally, &executed.seen);
}

void run_to_error(Check *c, const char *message, const char *code)
{
    Executed executed;
    const char *fault = fault_of(c, body_of(c, code, &executed), NULL) ?: "no error";
    const Inst *last =
        function_of(c->cpu, with_mir_registers(TEXT("%s%s", c->setup, code), c->lanes))->blocks.at[0]->last;

    if (!strstr(fault, message) || !strstr(fault, last->opcode->name)) {
        add_failure(c, "on %s, no '%s' after\n%s\n%s", c->cpu, message, code, fault);
        return;
    }
    /* The error has named the instruction, so it was reached. */
    note(c->tally, last);
}
