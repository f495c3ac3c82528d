/* Instructions that leave a wave's registers and memory as they are: hints, waits, fences and debug information. */
#include "tests/operations/families.h"

static const struct {
    const char *rows, *operands, *result;
} inert_rows[] = {
    {"BUNDLE|DBG_.*|CFI_INSTRUCTION|EH_LABEL|CONVERGENCECTRL_GLUE|(ENTER|EXIT)_PSEUDO_WM", ""},
    {"CONVERGENCECTRL_(ENTRY|ANCHOR|LOOP)", "", "%token:sreg_64 = "},
    {"LIFETIME_(START|END)", "%stack.0"},
    {"KILL|FAKE_USE", "v[0]"},
    {"SCHED_.*|IGLP_OPT", "0"},
    {"ADJCALLSTACK(UP|DOWN)", "0, 0"},
    {"WAVE_BARRIER|MEMBARRIER|V_NOP|DS_NOP|S_WAIT_IDLE|S_WAITCNT_lds_direct|G_DEBUGTRAP", ""},
    {"ATOMIC_FENCE|G_FENCE", "7, 1"},
    {"S_(NOP|WAITCNT|WAITCNT_DEPCTR|DELAY_ALU|CLAUSE|INST_PREFETCH|SLEEP|SETPRIO|(IN|DE)CPERFLEVEL)", "1"},
    {"S_WAITCNT_(VM|VS|LGKM|EXP)CNT", "$sgpr_null, 0"},
    {"S_[ID]CACHE_.*|S_GL1_INV|BUFFER_(WBINVL1.*|GL._INV|INVL2)", ""},
    {"S_WAIT_.*CNT", "1"},
    {"S_PREFETCH_(DATA|INST)", "s[4:5], 0, s[2], 1"},
    {"S_PREFETCH_.*_PC_REL", "0, s[2], 1"},
    {"S_BUFFER_PREFETCH_DATA", "s[4:7], 0, s[2], 1"},
    {"G_AMDGPU_S_BUFFER_PREFETCH", "s[4:7], 0, s[2]"},
    {"BUFFER_(INV|WBL2)|GLOBAL_(INV|WB|WBINV)", "16"},
    {"S_WAKEUP|S_TTRACEDATA", ""},
    {"S_WAIT_EVENT|S_VERSION|S_SENDMSGHALT|S_SETHALT", "1"},
    {"S_SLEEP_VAR|S_TTRACEDATA_IMM", "1"},
    {"G_PREFETCH", "%p, 0, 0, 1"},
    /* A debugger's trap, and the message that frees the VGPRs of a wave that is about to end. */
    {"S_TRAP|S_SENDMSG", "3"},
    /* To reach it is undefined, which a trial notes and a launch does not. */
    {"SI_MASKED_UNREACHABLE", ""},
    {"INLINEASM", "&\"\", 1"},
};

static const struct {
    const char *name, *arguments;
} inert_intrinsics[] = {
    {"wave.barrier", ""},
    {"s.dcache.inv", ""},
    {"s.dcache.inv.vol", ""},
    {"s.dcache.wb", ""},
    {"s.dcache.wb.vol", ""},
    {"buffer.wbinvl1", ""},
    {"buffer.wbinvl1.vol", ""},
    {"buffer.wbinvl1.sc", ""},
    {"s.waitcnt", ", 0"},
    {"s.sleep", ", 1"},
    {"s.nop", ", 1"},
    {"s.setprio", ", 1"},
    {"s.incperflevel", ", 1"},
    {"s.decperflevel", ", 1"},
    {"sched.barrier", ", 0"},
    {"sched.group.barrier", ", 1, 1, 0"},
    {"iglp.opt", ", 0"},
    {"unreachable", ""},
    {"s.wait.loadcnt", ", 0"},
    {"s.wait.storecnt", ", 0"},
    {"s.wait.dscnt", ", 0"},
    {"s.wait.kmcnt", ", 0"},
    {"s.wait.samplecnt", ", 0"},
    {"s.wait.bvhcnt", ", 0"},
    {"s.wait.expcnt", ", 0"},
    {"s.prefetch.data", ", s[4:5], s[2]"},
    {"s.buffer.prefetch.data", ", s[4:7], 0, s[2]"},
    {"s.sleep.var", ", 1"},
    {"s.sendmsg", ", 1, s[2]"},
    {"s.sendmsghalt", ", 1, s[2]"},
    {"s.sethalt", ", 1"},
    {"s.ttracedata", ", 1"},
    {"s.ttracedata.imm", ", 1"},
};

static const char *cpu_with(Feature feature)
{
    static const char *const cpus[] = {"gfx1100", "gfx942", "gfx1200"};
    u32 i = 0;

    while (i + 1 < COUNT(cpus) && !target_has(target_named(cpus[i]), feature))
        i++;
    return cpus[i];
}

static void check_undefined_value(Check *c, const char *code)
{
    begin(c, "gfx942");
    c->open_bits[RESULT] = UINT32_MAX;
    run(c, "%s\nv[24] = COPY %%r", code);
}

void check_inert(Check *c)
{
    for (u32 i = 0; i < COUNT(inert_rows); i++) {
        EACH_ROW(id, c, inert_rows[i].rows) {
            begin(c, cpu_with(operation(*id)->feature));
            c->keys = "stack: [{ id: 0, size: 4, alignment: 4 }]\n";
            take_generic(c, "p", "p1", A);
            run(c, "%s%s %s", inert_rows[i].result ?: "", operation(*id)->name, inert_rows[i].operands);
        }
    }
    for (u32 i = 0; i < COUNT(inert_intrinsics); i++) {
        begin(c, "gfx942");
        run(c, "%s", intrinsic_call("", inert_intrinsics[i].name, inert_intrinsics[i].arguments));
    }
    begin(c, "gfx942");
    add_setup(c, "%%true:_(s1) = G_CONSTANT i1 true");
    run(c, "G_INTRINSIC intrinsic(@llvm.donothing)\n"
           "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.sideeffect)\n"
           "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.assume), %%true");
    check_undefined_value(c, "%r:vgpr_32 = IMPLICIT_DEF");
    check_undefined_value(c, "%r:vgpr_32 = INIT_UNDEF");
    check_undefined_value(c, intrinsic_call("%r:_(s32)", "dead", ""));
    check_undefined_value(c, "%r:_(s32) = G_IMPLICIT_DEF");
    check_undefined_value(c, "%r:_(s32) = G_POISON");
}
