/* Clocks, and the requests that a launch cannot serve. tests/cases/observed has what trials make of those. */
#include "tests/operations/families.h"

/* What the first read of each clock gives, and what each read adds. */
static const u64 cycles = 0x123456789ab, real_time = 0x7654321001;
enum { TICK = 1021, MEMORY_VIOLATION = 3 | 8 << 6, SHADER_CYCLES = 29 | 31 << 11, SHADER_CYCLES_HI = 30 | 31 << 11 };

static void check_clock(Check *c, const char *cpu, u32 bits, u64 expected, const char *read)
{
    begin(c, cpu);
    expect_scalar(c, RESULT, bits, expected);
    run(c, "%s\n%s = COPY %%r", read, registers('s', RESULT, bits));
}

static void check_clocks(Check *c)
{
    check_clock(c, "gfx942", 64, cycles, "%r:sreg_64 = S_MEMTIME");
    check_clock(c, "gfx942", 64, cycles + TICK, "%first:sreg_64 = S_MEMTIME\n%r:sreg_64 = S_MEMTIME");
    check_clock(c, "gfx942", 64, cycles, intrinsic_call("%r:sgpr(s64)", "s.memtime", ""));
    check_clock(c, "gfx1200", 64, cycles, "%r:sreg_64 = GET_SHADERCYCLESHILO");
    check_clock(c, "gfx1200", 64, cycles, "%r:sgpr(s64) = G_READCYCLECOUNTER");
    check_clock(c, "gfx1200", 32, (u32)cycles, TEXT("%%r:sreg_32 = S_GETREG_B32 %d", SHADER_CYCLES));
    check_clock(c, "gfx1200", 32, cycles >> 32, TEXT("%%r:sreg_32 = S_GETREG_B32 %d", SHADER_CYCLES_HI));
    check_clock(c, "gfx1100", 64, cycles & 0xfffff, "%r:sgpr(s64) = G_READCYCLECOUNTER");
    check_clock(c, "gfx1100", 32, cycles & 0xfffff, TEXT("%%r:sreg_32 = S_GETREG_B32 %d", SHADER_CYCLES));
    check_clock(c, "gfx942", 64, real_time, "%r:sreg_64 = S_MEMREALTIME");
    check_clock(c, "gfx942", 64, real_time, intrinsic_call("%r:sgpr(s64)", "s.memrealtime", ""));
    check_clock(c, "gfx1100", 64, real_time, "%r:sgpr(s64) = G_READSTEADYCOUNTER");
    check_clock(c, "gfx1100", 64, real_time, "%r:sreg_64 = S_SENDMSG_RTN_B64 131");
    check_clock(c, "gfx1100", 32, (u32)real_time, "%r:sreg_32 = S_SENDMSG_RTN_B32 131");
    check_clock(c, "gfx1100", 64, real_time, intrinsic_call("%r:sgpr(s64)", "s.sendmsg.rtn", ", 131"));
}

static void check_refusal(Check *c, const char *cpu, const char *message, const char *code)
{
    begin(c, cpu);
    run_to_error(c, message, code);
}

void check_device(Check *c)
{
    static const char *const with_count[] = {"init", "barrier", "sema.br"};
    static const char *const without[] = {"sema.p", "sema.v", "sema.release.all"};

    check_clocks(c);
    begin(c, "gfx803");
    expect_scalar(c, RESULT, 32, 0);
    run(c, "S_SETREG_IMM32_B32 0, %d\ns[24] = S_GETREG_B32 %d", MEMORY_VIOLATION, MEMORY_VIOLATION);
    check_refusal(c, "gfx803", "hardware register 3", TEXT("S_SETREG_IMM32_B32 1, %d", MEMORY_VIOLATION));
    check_refusal(c, "gfx1100", "message 128", "s[24] = S_SENDMSG_RTN_B32 128");
    check_refusal(c, "gfx942", "message 10", "S_SENDMSG 10");
    check_refusal(c, "gfx942", "the unit that a wave runs on", "s[24] = S_GETREG_B32 20");
    check_refusal(c, "gfx90a", "hardware register 20", "s[24] = S_GETREG_B32 20");
    EACH_ROW(id, c, "DS_GWS_.*")
        check_refusal(
            c, "gfx900", "global wave sync",
            TEXT("%s %s0", operation(*id)->name, matches(".*(INIT|BARRIER|BR)", operation(*id)->name) ? "v[0], " : ""));
    for (u32 i = 0; i < COUNT(with_count); i++) {
        check_refusal(c, "gfx900", "global wave sync",
                      intrinsic_call("", TEXT("ds.gws.%s", with_count[i]), ", v[0], s[0]"));
        check_refusal(c, "gfx900", "global wave sync", intrinsic_call("", TEXT("ds.gws.%s", without[i]), ", s[0]"));
    }
}
