/* Branches, structured control flow, calls, exits and the barrier, in programs whose results show the way taken. */
#include "tests/operations/families.h"

typedef enum { ALWAYS, ON_SCC, ON_VCC, ON_EXEC } Condition;

static const struct {
    const char *name;
    Condition condition;
    bool if_nonzero;
} branches[] = {
    {"S_BRANCH", ALWAYS},
    {"S_CBRANCH_SCC0", ON_SCC, false},
    {"S_CBRANCH_SCC1", ON_SCC, true},
    {"S_CBRANCH_VCCZ", ON_VCC, false},
    {"S_CBRANCH_VCCNZ", ON_VCC, true},
    {"S_CBRANCH_EXECZ", ON_EXEC, false},
    {"S_CBRANCH_EXECNZ", ON_EXEC, true},
    {"SI_WATERFALL_LOOP", ON_EXEC, true},
};

/* `nonzero` has a bit for each Condition. A mask that is not zero has a single lane. */
static void check_branch(Check *c, const char *cpu, u32 i, u32 nonzero)
{
    begin(c, cpu);
    c->before.scc = c->expected.scc = nonzero >> ON_SCC & 1;
    c->before.vcc = c->expected.vcc = (u64)(nonzero >> ON_VCC & 1) << draw(c, c->lanes);
    give_exec(c, (u64)(nonzero >> ON_EXEC & 1) << draw(c, c->lanes));
    if (branches[i].condition != ALWAYS && (nonzero >> branches[i].condition & 1) != branches[i].if_nonzero)
        expect_scalar(c, RESULT, 32, 1);
    run(c, "%s %%bb.2\nbb.1:\ns[24] = S_MOV_B32 1\nbb.2:", branches[i].name);
}

static bool takes_first_way(const Check *c, u64 lane) { return field(scalar(c, MASK_IN, 64), lane, 1); }

/* RESULT becomes A in the lanes of MASK_IN, and B in the others. %condition is that mask's bit. */
static const char *const choices[] = {
    "%then:MASK = SI_IF m[12], %bb.2\nS_BRANCH %bb.1\n"
    "bb.1:\nv[24] = COPY v[0]\n"
    "bb.2:\n%else:MASK = SI_ELSE %then, %bb.4\nS_BRANCH %bb.3\n"
    "bb.3:\nv[24] = COPY v[8]\n"
    "bb.4:\nSI_END_CF %else",

    "%b:vgpr_32 = COPY v[8]\n%then:MASK = SI_IF m[12], %bb.2\nS_BRANCH %bb.1\n"
    "bb.1:\n%a:vgpr_32 = COPY v[0]\n"
    "bb.2:\n%r:vgpr_32 = PHI %b, %bb.0, %a, %bb.1\nSI_END_CF %then\nv[24] = COPY %r",

    "%any:_(s1), %then:_(BITS) = INTRINSIC.if), %condition\nG_BRCOND %any, %bb.1\nG_BR %bb.2\n"
    "bb.1:\nv[24] = COPY v[0]\n"
    "bb.2:\n%others:_(s1), %else:_(BITS) = INTRINSIC.else), %then\nG_BRCOND %others, %bb.3\nG_BR %bb.4\n"
    "bb.3:\nv[24] = COPY v[8]\n"
    "bb.4:\nINTRINSIC.end.cf), %else",
};

/* Each lane adds B to RESULT as many times as A says, which is at least once. */
static const char *const loops[] = {
    "%none:MASK = COPY m[16]\n%times:vgpr_32 = COPY v[0]\n"
    "bb.1:\n%gone:MASK = PHI %none, %bb.0, %going, %bb.1\n%left:vgpr_32 = PHI %times, %bb.0, %next, %bb.1\n"
    "v[24] = V_ADD_U32_e32 v[8], v[24]\n%next:vgpr_32 = V_ADD_U32_e32 -1, %left\n"
    "%done:MASK = V_CMP_EQ_U32_e64 0, %next\n%going:MASK = SI_IF_BREAK %done, %gone\n"
    "SI_LOOP %going, %bb.1\nS_BRANCH %bb.2\n"
    "bb.2:\nSI_END_CF %going",

    "%none:_(BITS) = COPY m[16]\n%times:_(s32) = COPY v[0]\n%one:_(s32) = G_CONSTANT i32 1\n"
    "bb.1:\n%gone:_(BITS) = G_PHI %none, %bb.0, %going, %bb.1\n%left:_(s32) = G_PHI %times, %bb.0, %next, %bb.1\n"
    "v[24] = V_ADD_U32_e32 v[8], v[24]\n%next:_(s32) = G_SUB %left, %one\n"
    "%done:_(s1) = G_ICMP intpred(eq), %left, %one\n%going:_(BITS) = INTRINSIC.if.break), %done, %gone\n"
    "%all:_(s1) = INTRINSIC.loop), %going\nG_BRCOND %all, %bb.2\nG_BR %bb.1\n"
    "bb.2:\nINTRINSIC.end.cf), %going",
};

static void run_program(Check *c, const char *code)
{
    code = all_replaced(code, "MASK", TEXT("sreg_%u", c->lanes));
    code = all_replaced(code, "BITS", TEXT("s%u", c->lanes));
    run(c, "%s", all_replaced(code, "INTRINSIC", "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn"));
}

static void check_structured(Check *c, const char *cpu)
{
    for (u32 i = 0; i < COUNT(choices) * 3; i++) {
        begin(c, cpu);
        const Integer masks[] = {scalar(c, MASK_IN, 64), 0, -1};
        give_scalar(c, MASK_IN, 64, masks[i % 3]);
        GIVE_LANES(c, C, 1, takes_first_way(c, lane));
        take_generic(c, "condition", "s1", C);
        EXPECT_LANES(c, RESULT, 32, LANE_HAS(takes_first_way(c, lane) ? A : B, 32));
        run_program(c, choices[i / 3]);
    }
    for (u32 i = 0; i < COUNT(loops); i++) {
        begin(c, cpu);
        give_scalar(c, C, 64, 0);
        GIVE_LANES(c, A, 32, 1 + draw(c, 9));
        EXPECT_LANES(c, RESULT, 32, LANE_HAS(RESULT, 32) + LANE_HAS(A, 32) * LANE_HAS(B, 32));
        run_program(c, loops[i]);
    }
}

/* Nothing structures these branches, so the lanes must part and meet again by themselves. */
static void check_divergent_loop(Check *c, const char *cpu)
{
    begin(c, cpu);
    give_exec(c, all_lanes(c));
    GIVE_LANES(c, A, 32, 1 + draw(c, 9));
    EXPECT_LANES(c, RESULT, 32, LANE_HAS(A, 32) * (LANE_HAS(A, 32) + 1) / 2);
    run(c, "%%n:_(s32) = COPY v[0]\n%%one:_(s32) = G_CONSTANT i32 1\n%%zero:_(s32) = G_CONSTANT i32 0\n"
           "bb.1:\n%%i:_(s32) = G_PHI %%one, %%bb.0, %%next, %%bb.1\n%%sum:_(s32) = G_PHI %%zero, %%bb.0, %%total, "
           "%%bb.1\n"
           "%%total:_(s32) = G_ADD %%sum, %%i\n%%next:_(s32) = G_ADD %%i, %%one\n"
           "%%more:_(s1) = G_ICMP intpred(ult), %%i, %%n\nG_BRCOND %%more, %%bb.1\nG_BR %%bb.2\n"
           "bb.2:\nv[24] = COPY %%total");
}

/* @g is called, and may pass on to @h. Each adds to RESULT, and would clear it if it went on past its exit. */
static void check_call(Check *c, const char *call, const char *exit)
{
    const char *function = "---\nname: @\nbody: |\n  bb.0:\n    v[24] = V_ADD_U32_e32 #, v[24]\n    EXIT\n"
                           "  bb.1:\n    v[24] = V_MOV_B32_e32 0\n    SI_RETURN\n...\n";
    const char *g = replaced(replaced(replaced(function, "@", "g"), "#", "v[0]"), "EXIT", exit);
    const char *h = replaced(replaced(replaced(function, "@", "h"), "#", "v[8]"), "EXIT", "SI_RETURN");

    begin(c, "gfx942");
    c->ir = "define void @g() { ret void }\n  define void @h() { ret void }";
    c->callees = TEXT("%s%s", g, h);
    EXPECT_LANES(c, RESULT, 32, LANE_HAS(RESULT, 32) + LANE_HAS(A, 32) + (strstr(exit, "@h") ? LANE_HAS(B, 32) : 0));
    add_setup(c, "s[50:51] = COPY s[30:31]\n%%g:_(p0) = G_GLOBAL_VALUE @g\ns[48:49] = COPY %%g");
    add_finish(c, "s[30:31] = COPY s[50:51]");
    run(c, "%s", call);
}

static void check_calls(Check *c)
{
    static const char *const calls[] = {
        "s[30:31] = SI_CALL s[48:49], @g, csr_amdgpu", "SI_CALL_ISEL s[48:49], @g, csr_amdgpu",
        "s[30:31] = S_SWAPPC_B64 s[48:49], csr_amdgpu", "s[30:31] = G_SI_CALL %g, @g, csr_amdgpu"};
    static const char *const exits[] = {"SI_RETURN", "S_SETPC_B64_return s[30:31]", "S_SETPC_B64 s[30:31]",
                                        "SI_TCRETURN undef s[52:53], @h, 0, csr_amdgpu",
                                        "SI_TCRETURN_GFX undef s[52:53], @h, 0, csr_amdgpu_si_gfx"};

    for (u32 i = 0; i < COUNT(calls) * COUNT(exits); i++)
        check_call(c, calls[i / COUNT(exits)], exits[i % COUNT(exits)]);
}

/* The store before the end happens, and the one after it does not. */
static void check_end(Check *c, const char *end)
{
    begin(c, "gfx942");
    give_descriptor(c, 0, 0);
    expect_memory(c, 0, 4, scalar(c, 0, 32));
    run(c, "S_STORE_DWORD_IMM s[0], s[4:5], 0, 0\n%s\nbb.1:\nS_STORE_DWORD_IMM s[0], s[4:5], 4, 0", end);
}

static void check_stops(Check *c)
{
    static const char *const stops[][2] = {
        {"S_TRAP 2", "traps"},
        {"ENDPGM_TRAP", "traps"},
        {"SIMULATED_TRAP", "traps"},
        {"G_TRAP", "traps"},
        {"SI_BR_UNDEF %bb.0", "unreachable"},
    };

    for (u32 i = 0; i < COUNT(stops); i++) {
        begin(c, "gfx942");
        run_to_error(c, stops[i][1], stops[i][0]);
    }
    check_end(c, "S_ENDPGM 0");
    check_end(c, "SI_RETURN_TO_EPILOG");
    check_end(c, intrinsic_call("", "endpgm", ""));
}

/* The first wave sees what all have added. */
static void check_barrier(Check *c, const char *cpu, const char *barrier)
{
    enum { WAVES = 3 };

    begin(c, cpu);
    c->block = (const u32[]){WAVES * c->lanes, 1, 1};
    give_descriptor(c, 0, 0);
    GIVE_LANES(c, A, 32, lane * 4);
    EACH_ACTIVE(lane, c) {
        const Integer sum = memory(c, (u32)lane * 4, 4) + WAVES * LANE_HAS(B, 32);
        expect_memory(c, (u32)lane * 4, 4, sum);
        expect_vector(c, RESULT, lane, 32, sum);
    }
    add_setup(c, "GLOBAL_ATOMIC_ADD_SADDR v[0], v[8], s[4:5], 0, 0");
    add_finish(c, "v[24] = GLOBAL_LOAD_DWORD_SADDR s[4:5], v[0], 0, 0");
    run(c, "%s", barrier);
}

/* Each wave adds 1 shifted by its number where `%first` holds, and by 8 more where it does not. */
static void check_first_to_signal(Check *c, const char *wave_id, const char *signal)
{
    enum { WAVES = 3, EXPECTED = 1 + (1 << 9) + (1 << 10) };

    begin(c, "gfx1200");
    c->block = (const u32[]){WAVES * c->lanes, 1, 1};
    c->keys = "machineFunctionInfo: { isEntryFunction: true }\n";
    if (strstr(signal, "$scc"))
        c->expected.scc = 1; /* the registers that are compared are the first wave's */
    give_descriptor(c, 0, 0);
    GIVE_LANES(c, A, 32, lane * 4);
    EACH_ACTIVE(lane, c)
        expect_memory(c, (u32)lane * 4, 4, memory(c, (u32)lane * 4, 4) + EXPECTED);
    add_finish(c, "S_BARRIER_WAIT -1\n%%one:_(s32) = G_CONSTANT i32 1\n%%late:_(s32) = G_CONSTANT i32 256\n"
                  "%%unit:_(s32) = G_SELECT %%first, %%one, %%late\n%%bit:_(s32) = G_SHL %%unit, %%id\n"
                  "%%data:vgpr_32 = COPY %%bit\nGLOBAL_ATOMIC_ADD_SADDR v[0], %%data, s[4:5], 0, 0");
    run(c, "%s\n%s", wave_id, signal);
}

static void check_split_barriers(Check *c)
{
    check_barrier(c, "gfx1200", "S_BARRIER_SIGNAL_IMM -1\nS_BARRIER_WAIT -1");
    check_barrier(
        c, "gfx1200",
        TEXT("%s\n%s", intrinsic_call("", "s.barrier.signal", ", -1"), intrinsic_call("", "s.barrier.wait", ", -1")));
    check_first_to_signal(c, intrinsic_call("%id:_(s32)", "wave.id", ""),
                          intrinsic_call("%first:_(s1)", "s.barrier.signal.isfirst", ", -1"));
    check_first_to_signal(
        c,
        "%bits:_(s32) = COPY $ttmp8\n%from:_(s32) = G_CONSTANT i32 25\n%width:_(s32) = G_CONSTANT i32 5\n"
        "%id:_(s32) = G_UBFX %bits, %from, %width",
        "S_BARRIER_SIGNAL_ISFIRST_IMM -1, implicit-def $scc\n%flag:_(s32) = COPY $scc\n%first:_(s1) = G_TRUNC %flag");
    begin(c, "gfx1200");
    run_to_error(c, "barrier 3", "S_BARRIER_SIGNAL_IMM 3");
}

void check_control(Check *c)
{
    static const char *const cpus[] = {"gfx942", "gfx1100"};

    for (u32 cpu = 0; cpu < COUNT(cpus); cpu++) {
        for (u32 i = 0; i < COUNT(branches); i++)
            for (u32 nonzero = 0; nonzero < 2 << ON_EXEC; nonzero += 1 << ON_SCC)
                check_branch(c, cpus[cpu], i, nonzero);
        check_structured(c, cpus[cpu]);
        check_divergent_loop(c, cpus[cpu]);
    }
    check_calls(c);
    check_stops(c);
    check_split_barriers(c);
    check_barrier(c, "gfx942", "S_BARRIER");
    check_barrier(c, "gfx942", intrinsic_call("", "s.barrier", ""));
}
