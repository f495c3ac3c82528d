/* The rules of races and ordering, one by one. Each exemption stands beside a twin that still alarms. */
#include "sim/hazards/order_alone.h"
#include "tests/operations/spelling.h"
#include "tests/support.h"

/* A line that starts with - is only the original's, and one with + only the new code's. */
typedef struct {
    const char *cpu, *code;
    const char *wanted; /* part of the reason; NULL where there must be no alarm */
} Row;

/* v[2:3] points at data, v[4:5] at a flag and v[6:7] at other data. v[8] is the lane's own place in LDS, v[9] that of a
 * lane in the other wave, and v[10] a flag's. The same goes for v[12:13] and v[14:15] in global memory. */
static const char prologue[] = "v[0] = V_AND_B32_e32 1023, v[0]\n"
                               "v[8] = V_LSHLREV_B32_e32 2, v[0]\n"
                               "v[9] = V_XOR_B32_e32 256, v[8]\n"
                               "v[10] = V_MOV_B32_e32 1024\n"
                               "v[11] = V_MOV_B32_e32 7\n"
                               "v[2] = V_MOV_B32_e32 v[8]\nv[3] = V_MOV_B32_e32 1\n"
                               "v[4] = V_MOV_B32_e32 0\nv[5] = V_MOV_B32_e32 2\n"
                               "v[6] = V_MOV_B32_e32 v[8]\nv[7] = V_MOV_B32_e32 3\n"
                               "v[12] = V_MOV_B32_e32 v[8]\nv[13] = V_MOV_B32_e32 4\n"
                               "v[14] = V_MOV_B32_e32 v[9]\nv[15] = V_MOV_B32_e32 4\n"
                               "$m0 = S_MOV_B32 2048\n";

#define GLOBAL(what) " :: (" what " (s32), addrspace 1)\n"
#define LOCAL(what) " :: (" what " (s32), addrspace 3)\n"
#define STORE "GLOBAL_STORE_DWORD v[2:3], v[11], 0, 0" GLOBAL("store")
#define LOAD "v[20] = GLOBAL_LOAD_DWORD v[6:7], 0, 0" GLOBAL("load")
#define PUT(bits, order) "GLOBAL_STORE_DWORD v[4:5], v[11], 0, " #bits GLOBAL("store " order)
#define GET(bits, order) "v[21] = GLOBAL_LOAD_DWORD v[4:5], 0, " #bits GLOBAL("load " order)
#define ADD(bits, order) "GLOBAL_ATOMIC_ADD v[4:5], v[11], 0, " #bits GLOBAL("load store " order)
#define WRITE "DS_WRITE_B32_gfx9 v[8], v[11], 0, 0" LOCAL("store")
#define READ_OWN "v[22] = DS_READ_B32_gfx9 v[8], 0, 0" LOCAL("load")
#define READ "v[22] = DS_READ_B32_gfx9 v[9], 0, 0" LOCAL("load")
#define PUT_LDS(order) "DS_WRITE_B32_gfx9 v[10], v[11], 0, 0" LOCAL("store " order)
#define GET_LDS(order) "v[23] = DS_READ_B32_gfx9 v[10], 0, 0" LOCAL("load " order)
#define STORE_OWN "GLOBAL_STORE_DWORD v[12:13], v[11], 0, 0" GLOBAL("store")
#define LOAD_OTHERS(bits) "v[24] = GLOBAL_LOAD_DWORD v[14:15], 0, " #bits GLOBAL("load")
#define TO_LDS "GLOBAL_LOAD_LDS_DWORD v[6:7], 0, 0, implicit $m0" GLOBAL("load")
#define GROUP(order) "syncscope(\"workgroup\") " order
#define AGENT(order) "syncscope(\"agent\") " order
#define AGENT_ONE(order) "syncscope(\"agent-one-as\") " order
#define BARRIER "S_BARRIER\n"
#define WB(bits) "BUFFER_WBL2 " #bits "\n"
#define INV(bits) "BUFFER_INV " #bits "\n"
#define GL0 "BUFFER_GL0_INV\n"
#define GL1 "BUFFER_GL1_INV\n"
/* The scopes are 1 for the system, 2 for the agent, 3 for the workgroup, 4 for agent-one-as and 5 for the wave. */
#define ACQUIRE(scope) "ATOMIC_FENCE 4, " #scope "\n"
#define RELEASE(scope) "ATOMIC_FENCE 5, " #scope "\n"
#define VM_0 "S_WAITCNT 3952\n"
#define VM_1 "S_WAITCNT 3953\n"
#define LGKM_0 "S_WAITCNT 49279\n"
#define LGKM_1 "S_WAITCNT 49535\n"
#define VM_0_GFX11 "S_WAITCNT 1015\n"
#define LGKM_0_GFX11 "S_WAITCNT 64519\n"
#define VS_0 "S_WAITCNT_VSCNT undef $sgpr_null, 0\n"
#define SENT "S_WAITCNT_DEPCTR 65507\n"

typedef enum { KERNEL, ONE_WAVE_KERNEL, CALLABLE } Shape;

static const char *one_side(const char *code, char other)
{
    const char *kept = "";

    for (size_t length; *code; code += length) {
        const size_t sign = *code == '-' || *code == '+';
        length = strcspn(code, "\n") + 1;
        if (*code != other)
            kept = TEXT("%s%.*s", kept, (int)(length - sign), code + sign);
    }
    return kept;
}

static Function *function_with(const char *cpu, Shape shape, const char *code)
{
    static const char ir[] = "--- |\n"
                             "  define void @scopes() {\n"
                             "    fence syncscope(\"agent\") release\n"
                             "    fence syncscope(\"workgroup\") release\n"
                             "    fence syncscope(\"agent-one-as\") release\n"
                             "    fence syncscope(\"wavefront\") release\n"
                             "    ret void\n"
                             "  }\n"
                             "  define %s void @f() \"amdgpu-flat-work-group-size\"=\"%s\" { ret void }\n"
                             "  !0 = !{!\"amdgpu-as\", !\"local\"}\n"
                             "  !1 = !{!\"amdgpu-synchronize-as\", !\"global\"}\n"
                             "  !2 = !{!0, !1}\n"
                             "...\n";
    const char *keys = shape == CALLABLE ? ""
                                         : "machineFunctionInfo:\n  isEntryFunction: true\n  ldsSize: 4096\n"
                                           "  argumentInfo:\n    workItemIDX: { reg: '$vgpr0', mask: 1023 }\n";
    const char *end = shape == CALLABLE ? "SI_RETURN implicit v[11]" : "S_ENDPGM 0, implicit v[11]";
    const char *body = with_mir_registers(TEXT("%s%s%s", prologue, code, end), 64);

    return function_from(
        cpu,
        TEXT("%s%s", TEXT(ir, shape == CALLABLE ? "" : "amdgpu_kernel", shape == ONE_WAVE_KERNEL ? "32,32" : "128,128"),
             document_of(TEXT("%sbb.0:\n%s", keys, body))));
}

static void expect_row(Shape shape, Owed owed, Row row)
{
    const Judgement judgement =
        verify(test_arena(), function_with(row.cpu, shape, one_side(row.code, '+')),
               function_with(row.cpu, shape, one_side(row.code, '-')), (VerifyOptions){1, 4, .owed = owed});
    const char *reason = judgement.reason ?: "";

    cr_expect_eq(judgement.verdict, row.wanted ? VERDICT_ILLEGAL : VERDICT_MATCH, "%s: %s, on %s for:\n%s",
                 verdict_name(judgement.verdict), reason, row.cpu, row.code);
    if (judgement.verdict == VERDICT_ILLEGAL && row.wanted)
        cr_expect(strstr(reason, row.wanted), "'%s' for:\n%s", reason, row.code);
}

static void expect_alone(Row row)
{
    const Findings found = find_unhonoured_atomics(test_arena(), function_with(row.cpu, KERNEL, row.code), OWES_ALL);

    cr_expect_eq(found.count, row.wanted != NULL, "%u findings on %s in:\n%s", found.count, row.cpu, row.code);
    if (found.count && row.wanted)
        cr_expect(strstr(found.at[0].message, row.wanted), "'%s' for:\n%s", found.at[0].message, row.code);
}

static const Owed early = {0, 0}, lowered = {0, OWES_ALL}, legalized = {0, OWES_ORDERING}, final = {OWES_ALL, OWES_ALL};

#define EXPECT_ROWS(shape, owed, ...) \
    do { \
        const Row rows[] = {__VA_ARGS__}; \
        for (u32 i = 0; i < COUNT(rows); i++) \
            expect_row(shape, owed, rows[i]); \
    } while (0)

/* The new code is held to the original's atomics, and alone to its own. */
#define EXPECT_ATOMICS(...) \
    do { \
        const Row rows[] = {__VA_ARGS__}; \
        for (u32 i = 0; i < COUNT(rows); i++) { \
            expect_row(KERNEL, lowered, rows[i]); \
            expect_alone((Row){rows[i].cpu, one_side(rows[i].code, '-'), rows[i].wanted}); \
        } \
    } while (0)

Test(ordering, writes_back_and_drains_before_a_release)
{
    EXPECT_ATOMICS({"gfx942", STORE "+" WB(16) "+" VM_0 PUT(16, AGENT("release"))},
                   {"gfx950", STORE "+" WB(17) "+" VM_0 PUT(16, AGENT("release"))},
                   {"gfx950", STORE "+" VM_0 PUT(16, AGENT("release")), "BUFFER_WBL2 sc1 is missing"},
                   {"gfx942", STORE "+" WB(16) "+" VM_0 PUT(17, "release"), "BUFFER_WBL2 sc0 sc1 is missing"},
                   {"gfx942", "+" WB(16) STORE "+" VM_0 PUT(16, AGENT("release")), "BUFFER_WBL2 sc1 is missing"},
                   {"gfx942", STORE "+" VM_0 "+" WB(16) PUT(16, AGENT("release")), "vmcnt after the write-back"},
                   {"gfx90a", STORE "+" VM_0 PUT(0, AGENT("release"))},
                   {"gfx90a", STORE "+" VM_1 PUT(0, AGENT("release")), "a wait on vmcnt is missing"},
                   {"gfx90a", LOAD PUT(0, AGENT("release")) "S_NOP 0, implicit v[20]\n", "a wait on vmcnt is missing"},
                   {"gfx90a", WRITE ADD(0, AGENT("release")), "a wait on lgkmcnt is missing"},
                   {"gfx90a", STORE "+" VM_0 PUT(0, "release"), "BUFFER_WBL2 is missing"},
                   {"gfx1100", STORE "+" VS_0 PUT(0, "release")},
                   {"gfx1100", STORE "+" VM_0_GFX11 PUT(0, "release"), "a wait on vscnt is missing"},
                   {"gfx908", STORE PUT(0, "release")});
}

Test(ordering, waits_for_a_write_back_only_where_a_store_needs_it)
{
    EXPECT_ATOMICS(
        {"gfx942", "+" WB(16) PUT(16, AGENT("release"))},
        {"gfx942", PUT(16, AGENT("release")), "BUFFER_WBL2 sc1 is missing"},
        {"gfx942", ADD(0, AGENT("monotonic")) "+" VM_0 "+" WB(16) PUT(16, AGENT("release"))},
        {"gfx942", ADD(0, GROUP("monotonic")) "+" VM_0 "+" WB(16) PUT(16, AGENT("release")), "after the write-back"},
        {"gfx942",
         "GLOBAL_STORE_DWORD v[2:3], v[11], 0, 16" GLOBAL("store") "+" VM_0 "+" WB(16) PUT(16, AGENT("release"))},
        {"gfx942",
         "GLOBAL_STORE_DWORD v[2:3], v[11], 0, 1" GLOBAL("store") "+" VM_0 "+" WB(16) PUT(16, AGENT("release")),
         "after the write-back"});
}

Test(ordering, waits_and_invalidates_after_an_acquire)
{
    EXPECT_ATOMICS({"gfx942", GET(16, AGENT("acquire")) "+" VM_0 "+" INV(16) LOAD},
                   {"gfx942", GET(16, AGENT("acquire")) "+" VM_0 LOAD "+" INV(16) "S_NOP 0, implicit v[20]\n",
                    "BUFFER_INV sc1 is missing"},
                   {"gfx942", GET(17, "acquire") "+" VM_0 "+" INV(16), "BUFFER_INV sc0 sc1 is missing"},
                   {"gfx942", GET(16, AGENT("acquire")) "+" INV(16) "+" VM_0, "a wait on vmcnt"},
                   {"gfx942", GET(16, AGENT("acquire")) STORE "+" VM_0 "+" INV(16), "a wait on vmcnt is missing"},
                   {"gfx90a", GET(1, AGENT("acquire")) "+" VM_0 "+BUFFER_WBINVL1_VOL\n"},
                   {"gfx90a", GET(1, AGENT("acquire")) "+" VM_0 "+BUFFER_WBINVL1\n"},
                   {"gfx90a", GET(1, "acquire") "+" VM_0 "+BUFFER_WBINVL1_VOL\n", "BUFFER_INVL2 is missing"},
                   {"gfx1100", ADD(0, AGENT("acquire")) "+" VS_0 "+" GL1 "+" GL0},
                   {"gfx1100", ADD(0, AGENT("acquire")) "+" VM_0_GFX11 "+" GL1 "+" GL0, "a wait on vscnt"},
                   {"gfx1100", GET(1, AGENT("acquire")) "+" VM_0_GFX11 "+" GL0, "BUFFER_GL1_INV is missing"},
                   {"gfx1100", GET(1, AGENT("acquire")) "+" VM_0_GFX11 "+" GL1, "BUFFER_GL0_INV is missing"});
    EXPECT_ROWS(KERNEL, lowered, {"gfx1100", GET(1, AGENT("acquire")) "+" VM_0_GFX11 "+" GL0 "+" GL1},
                {"gfx1100", GET(1, AGENT("acquire")) "+" VM_0_GFX11 "+" GL0 "+" GL1 LOAD "S_NOP 0, implicit v[20]\n",
                 "BUFFER_GL0_INV after BUFFER_GL1_INV"});
}

Test(ordering, asks_more_of_a_workgroup_that_is_spread)
{
    EXPECT_ATOMICS({"gfx942", STORE PUT(1, GROUP("release")) GET(1, GROUP("acquire"))},
                   {"gfx942+tgsplit", STORE PUT(1, GROUP("release")), "a wait on vmcnt is missing"},
                   {"gfx942+tgsplit", GET(1, GROUP("acquire")) "+" VM_0, "BUFFER_INV sc0 is missing"},
                   {"gfx942+tgsplit", GET(1, GROUP("acquire")) "+" VM_0 "+" INV(16)},
                   {"gfx90a", GET(0, GROUP("monotonic")) "+" VM_0},
                   {"gfx90a+tgsplit", GET(0, GROUP("monotonic")) "+" VM_0, "lacks glc"},
                   {"gfx1100+cumode", STORE PUT(0, GROUP("release")) GET(0, GROUP("acquire"))},
                   {"gfx1100", STORE PUT(0, GROUP("release")), "a wait on vscnt is missing"},
                   {"gfx1100", GET_LDS(GROUP("acquire")) "+" LGKM_0_GFX11, "BUFFER_GL0_INV is missing"});
    EXPECT_ROWS(ONE_WAVE_KERNEL, lowered, {"gfx1100", STORE PUT(0, GROUP("release"))},
                {"gfx1100", STORE PUT(0, AGENT("release")), "a wait on vscnt is missing"});
}

Test(ordering, keeps_the_scope_bits_of_an_atomic)
{
    EXPECT_ATOMICS(
        {"gfx942", PUT(17, AGENT("monotonic"))}, {"gfx942", PUT(1, AGENT("monotonic")), "lacks sc1"},
        {"gfx942", GET(16, "monotonic"), "lacks sc0 sc1"}, {"gfx942", GET(0, GROUP("monotonic")), "lacks sc0"},
        {"gfx942", ADD(0, AGENT("monotonic"))}, {"gfx942", ADD(0, "monotonic"), "lacks sc1"},
        {"gfx942", GET(0, "syncscope(\"wavefront\") monotonic")}, {"gfx1100", GET(0, AGENT("monotonic")), "lacks glc"});
    EXPECT_ROWS(KERNEL, early, {"gfx942", "-" PUT(0, "monotonic") "+" PUT(0, AGENT("monotonic")), "lacks that scope"},
                {"gfx942", "-" PUT(0, AGENT("monotonic")) "+" PUT(0, "monotonic")});
    EXPECT_ROWS(
        KERNEL, final,
        {"gfx942", "-GLOBAL_STORE_DWORD v[4:5], v[11], 0, 16\n+GLOBAL_STORE_DWORD v[4:5], v[11], 0, 0\n", "lacks sc1"},
        {"gfx942", "-" PUT(16, "monotonic") "+" PUT(1, "monotonic"), "lacks sc1"},
        {"gfx942", PUT(16, "monotonic") "+" VM_0});
}

Test(ordering, leaves_lds_to_keep_its_own_order)
{
    EXPECT_ATOMICS({"gfx942", WRITE PUT_LDS("release") GET_LDS("acquire") WRITE},
                   {"gfx942", GET_LDS("acquire") STORE, "a wait on lgkmcnt is missing"},
                   {"gfx942", WRITE PUT(1, GROUP("release")), "a wait on lgkmcnt is missing"},
                   {"gfx942", TO_LDS PUT_LDS(GROUP("release")), "a wait on vmcnt is missing"},
                   {"gfx942", TO_LDS "+" VM_0 PUT_LDS(GROUP("release"))});
    EXPECT_ROWS(KERNEL, legalized, {"gfx942", TO_LDS PUT_LDS(GROUP("release")) "+" LGKM_0});
}

Test(ordering, orders_only_the_spaces_that_are_asked_for)
{
    EXPECT_ATOMICS({"gfx90a", WRITE PUT(0, AGENT_ONE("release")) "+" VM_0},
                   {"gfx90a", STORE PUT(0, AGENT_ONE("release")), "a wait on vmcnt is missing"});
    EXPECT_ROWS(KERNEL, lowered, {"gfx90a", WRITE "-" RELEASE(4) ADD(0, "monotonic")},
                {"gfx90a", WRITE "-" RELEASE(2) ADD(0, "monotonic"), "a wait on lgkmcnt"},
                {"gfx90a", STORE "-ATOMIC_FENCE 5, 2, mmra !0\n" ADD(0, "monotonic")},
                {"gfx90a", WRITE "-ATOMIC_FENCE 5, 2, mmra !0\n" ADD(0, "monotonic"), "a wait on lgkmcnt"},
                {"gfx90a", WRITE "-ATOMIC_FENCE 5, 2, mmra !1\n" ADD(0, "monotonic")},
                {"gfx90a", STORE "-ATOMIC_FENCE 5, 2, mmra !1\n" ADD(0, "monotonic"), "a wait on vmcnt"},
                {"gfx90a", STORE "-ATOMIC_FENCE 5, 2, mmra !2\n" ADD(0, "monotonic"), "a wait on vmcnt"},
                {"gfx90a", STORE "-ATOMIC_FENCE 5, 2, mmra !9\n" ADD(0, "monotonic")});
}

Test(ordering, pairs_a_fence_with_the_atomics_beside_it)
{
    EXPECT_ROWS(
        KERNEL, lowered, {"gfx90a", STORE "-" RELEASE(2) "+" VM_0 WRITE ADD(0, AGENT("monotonic"))},
        {"gfx90a", STORE "-" RELEASE(2) ADD(0, AGENT("monotonic")) "+" VM_0, "a wait on vmcnt"},
        {"gfx90a", STORE "-" RELEASE(2) ADD(0, GROUP("monotonic"))},
        {"gfx90a", STORE "-" RELEASE(5) ADD(0, AGENT("monotonic"))},
        {"gfx90a", "-" RELEASE(2) STORE ADD(0, AGENT("monotonic"))},
        {"gfx90a", STORE "-" RELEASE(2) "+" VM_0 STORE ADD(0, AGENT("monotonic"))},
        {"gfx942", GET(16, AGENT("monotonic")) "-" ACQUIRE(2) "+" VM_0 "+" INV(16)},
        {"gfx942", GET(16, AGENT("monotonic")) "-" ACQUIRE(2) "+" INV(16) "+" VM_0, "before the invalidation"},
        {"gfx942", "-" RELEASE(2), "BUFFER_WBL2 sc1 is missing between the function's start and the function's end"},
        {"gfx1100", "-" ACQUIRE(3)}, {"gfx1100", "-" ACQUIRE(2), "BUFFER_GL1_INV is missing"});
}

Test(ordering, keeps_a_sequentially_consistent_load_after_such_stores)
{
    EXPECT_ROWS(
        KERNEL, lowered,
        {"gfx90a", PUT(0, AGENT("seq_cst")) GET(1, AGENT("seq_cst")) "+" VM_0 "+BUFFER_WBINVL1_VOL\n",
         "a wait on vmcnt"},
        {"gfx90a", STORE GET(1, AGENT("seq_cst")) "+" VM_0 "+BUFFER_WBINVL1_VOL\n"},
        {"gfx90a", STORE "-ATOMIC_FENCE 7, 2\n" GET(1, AGENT("monotonic")) "+BUFFER_WBINVL1_VOL\n", "a wait on vmcnt"},
        {"gfx90a", STORE "-ATOMIC_FENCE 6, 2\n" GET(1, AGENT("monotonic")) "+BUFFER_WBINVL1_VOL\n"});
}

#define UNIFORM_LOAD \
    "s[0] = S_MOV_B32 0\ns[1] = S_MOV_B32 3\nv[30] = V_MOV_B32_e32 0\n" \
    "-v[20] = GLOBAL_LOAD_DWORD_SADDR s[0:1], v[30], 0, 0" GLOBAL( \
        "load") "+s[2] = S_LOAD_DWORD_IMM s[0:1], 0, 0" GLOBAL("load") "+v[20] = V_MOV_B32_e32 s[2]\nS_NOP 0, " \
                                                                       "implicit v[20]\n"

Test(ordering, lets_no_scalar_load_follow_an_acquire)
{
    EXPECT_ROWS(KERNEL, early, {"gfx942", GET(0, AGENT("acquire")) UNIFORM_LOAD, "scalar cache"},
                {"gfx942", GET(0, AGENT("acquire")) "+S_DCACHE_INV\n" UNIFORM_LOAD},
                {"gfx942", GET(0, AGENT("monotonic")) UNIFORM_LOAD}, {"gfx942", BARRIER ACQUIRE(2) UNIFORM_LOAD});
}

Test(ordering, asks_early_code_only_to_keep_its_requests)
{
    EXPECT_ROWS(
        KERNEL, early, {"gfx942", STORE "-" RELEASE(2) "+" RELEASE(1) ADD(0, "monotonic")},
        {"gfx942", STORE "-" RELEASE(2) "+" PUT(0, AGENT("release")) "-" PUT(0, AGENT("monotonic")), "function's end"},
        {"gfx90a", STORE "-" RELEASE(2) "+" PUT(0, AGENT("release")) "-" PUT(0, AGENT("monotonic"))},
        {"gfx90a", STORE "-" RELEASE(2) "+" RELEASE(3) ADD(0, "monotonic"), "a release is missing"},
        {"gfx90a", "+" RELEASE(2) STORE "-" RELEASE(2) ADD(0, "monotonic"), "a release is missing"},
        {"gfx90a", "-" GET(0, AGENT("acquire")) "+" GET(0, AGENT("monotonic")), "an acquire is missing"},
        {"gfx90a", STORE "-" PUT(0, "release") "+GLOBAL_STORE_DWORD v[4:5], v[11], 0, 0\n"});
}

Test(ordering, holds_final_code_to_what_the_original_did)
{
    EXPECT_ROWS(KERNEL, final, {"gfx942", STORE WB(16) "-" VM_0 ADD(0, AGENT("monotonic")), "after the write-back"},
                {"gfx942", STORE WB(16) PUT(16, AGENT("release")) "+" VM_0},
                {"gfx942", STORE "-" WB(16) PUT(16, AGENT("release")), "BUFFER_WBL2 sc1 is missing"},
                {"gfx942", GET(16, AGENT("monotonic")) VM_0 "-" INV(16), "BUFFER_INV sc1 is missing"},
                {"gfx1100", STORE "-" VS_0 PUT(0, AGENT("monotonic")), "a wait on vscnt"},
                {"gfx1100", STORE "-" VS_0 BARRIER PUT(0, AGENT("monotonic"))},
                {"gfx90a", STORE "-" VM_0 "GLOBAL_STORE_DWORD v[4:5], v[11], 0, 0\n", "a wait on vmcnt"},
                {"gfx90a", STORE "-" VM_0 ADD(0, AGENT("monotonic")), "a wait on vmcnt"},
                {"gfx90a", STORE LOAD "-" VM_0 ADD(0, AGENT("monotonic"))},
                {"gfx90a", LOAD STORE VM_1 "-" VM_0 ADD(0, AGENT("monotonic")), "a wait on vmcnt"});
}

Test(ordering, takes_a_caller_to_have_stores_in_flight_and_work_to_do)
{
    EXPECT_ROWS(CALLABLE, lowered,
                {"gfx1100", PUT(0, AGENT("release")), "a wait on vscnt is missing between the function's start"},
                {"gfx1100", "+" VS_0 PUT(0, AGENT("release"))}, {"gfx1100", STORE "-" RELEASE(3), "a wait on vscnt"},
                {"gfx1100", "-" ACQUIRE(3) "+" VS_0, "BUFFER_GL0_INV is missing"},
                {"gfx942", WRITE "-" RELEASE(3) BARRIER, "a wait on lgkmcnt"});
    EXPECT_ROWS(KERNEL, lowered, {"gfx1100", PUT(0, AGENT("release")) "+" VS_0});
    EXPECT_ROWS(CALLABLE, final, {"gfx942", LGKM_0 WRITE "-" LGKM_0 BARRIER, "a wait on lgkmcnt"},
                {"gfx1100", "-" VS_0 STORE "-" VS_0});
}

/* Nothing reads what is loaded here but a wait, so only the search for races can tell. */
#define USED(reg) "v[30] = V_AND_B32_e32 0, v[" #reg "]\nS_NOP 0, implicit v[30]\n"

Test(races, come_of_a_dropped_or_moved_barrier)
{
    EXPECT_ROWS(KERNEL, early, {"gfx942", WRITE "-" BARRIER READ USED(22) STORE, "with no barrier between them"},
                {"gfx900", READ "-" BARRIER WRITE USED(22) STORE, "with no barrier between them"},
                {"gfx942", "+" BARRIER WRITE "-" BARRIER READ USED(22) STORE, "meet at LDS address"},
                {"gfx942", STORE_OWN "-" BARRIER LOAD_OTHERS(0) USED(24), "meet at global address"},
                {"gfx942", WRITE "-" BARRIER READ_OWN USED(22) STORE},
                {"gfx942", WRITE BARRIER "-" BARRIER READ USED(22) STORE},
                {"gfx942", PUT_LDS(GROUP("monotonic")) "-" BARRIER GET_LDS(GROUP("monotonic")) STORE});
    EXPECT_ROWS(CALLABLE, early, {"gfx942", WRITE "-" BARRIER READ USED(22), "passes 1 barrier"},
                {"gfx942", WRITE BARRIER "-" BARRIER READ USED(22)},
                {"gfx942", "-" WRITE BARRIER "+" WRITE, "belongs before the barrier"},
                {"gfx942", "+" READ BARRIER "-" READ USED(22), "belongs after the barrier"},
                {"gfx942", "-" WRITE BARRIER WRITE});
}

Test(races, are_no_news_where_the_original_has_them_or_lacks_the_load)
{
    EXPECT_ROWS(KERNEL, early, {"gfx942", WRITE READ "-" BARRIER READ USED(22) STORE},
                {"gfx942", WRITE "+" READ BARRIER READ USED(22) STORE},
                {"gfx942", WRITE "+" READ BARRIER "-" READ USED(22) STORE, "with no barrier between them"});
    EXPECT_ROWS(KERNEL, lowered, {"gfx942", WRITE BARRIER READ "+" LGKM_0 USED(22) STORE},
                {"gfx942", WRITE "-" RELEASE(3) BARRIER READ USED(22) STORE, "race: "},
                {"gfx942", WRITE "-" LGKM_0 BARRIER READ USED(22) STORE, "race: "});
}

Test(races, need_the_first_access_complete_at_the_barrier)
{
    EXPECT_ROWS(
        KERNEL, final,
        {"gfx942", WRITE "-" LGKM_0 BARRIER READ USED(22) STORE, "a wait on lgkmcnt is missing before the barrier"},
        {"gfx942", READ "-" LGKM_0 BARRIER WRITE USED(22) STORE, "a wait on lgkmcnt is missing before the barrier"},
        {"gfx942", WRITE "-" LGKM_0 BARRIER READ_OWN USED(22) STORE},
        {"gfx942", WRITE "-" LGKM_0 BARRIER LGKM_0 BARRIER READ USED(22) STORE},
        {"gfx942", WRITE "v[25] = DS_BPERMUTE_B32 v[8], v[11], 0\n-" LGKM_0 "+" LGKM_1 BARRIER READ USED(22) STORE},
        {"gfx942", WRITE "-" LGKM_0 "+" LGKM_1 BARRIER READ USED(22) STORE, "a wait on lgkmcnt"},
        {"gfx942", STORE_OWN "-" VM_0 BARRIER LOAD_OTHERS(0) USED(24)},
        {"gfx942+tgsplit", STORE_OWN "-" VM_0 BARRIER INV(1) LOAD_OTHERS(0) USED(24), "a wait on vmcnt"},
        {"gfx1100", STORE_OWN "-" VS_0 BARRIER GL0 LOAD_OTHERS(0) USED(24), "a wait on vscnt"},
        {"gfx1100+cumode", STORE_OWN "-" VS_0 "+" SENT BARRIER LOAD_OTHERS(0) USED(24)},
        {"gfx1100+cumode", STORE_OWN "-" SENT BARRIER LOAD_OTHERS(0) USED(24), "vscnt or vm_vsrc"},
        {"gfx1100+cumode", WRITE "-" LGKM_0_GFX11 "+" SENT BARRIER READ USED(22) STORE},
        {"gfx1100", WRITE "-" LGKM_0_GFX11 "+" SENT BARRIER READ USED(22) STORE, "a wait on lgkmcnt"});
}

/* Each wave fills a place of its own. */
#define FILL "s[0] = V_READFIRSTLANE_B32 v[8]\n$m0 = S_MOV_B32 s[0]\n" TO_LDS

Test(races, count_a_load_into_lds_as_a_store)
{
    EXPECT_ROWS(KERNEL, final, {"gfx942", FILL "-" VM_0 "+" LGKM_0 BARRIER READ USED(22) STORE, "the load into LDS"},
                {"gfx950", FILL LOAD "-" VM_0 "+" VM_1 BARRIER READ USED(22) STORE},
                {"gfx950", LOAD FILL "-" VM_0 "+" VM_1 BARRIER READ USED(22) STORE, "a wait on vmcnt"},
                {"gfx950", READ "-" LGKM_0 BARRIER FILL USED(22) STORE, "a wait on lgkmcnt"});
}

Test(races, need_an_invalidation_where_the_waves_have_two_caches)
{
    EXPECT_ROWS(
        KERNEL, final,
        {"gfx1100", STORE_OWN VS_0 BARRIER "-" GL0 LOAD_OTHERS(0) USED(24),
         "BUFFER_GL0_INV is missing after the barrier"},
        {"gfx1100", STORE_OWN VS_0 "+" GL0 BARRIER "-" GL0 LOAD_OTHERS(0) USED(24), "BUFFER_GL0_INV is missing"},
        {"gfx1100", STORE_OWN VS_0 BARRIER "-" GL0 "-" LOAD_OTHERS(0) "+" LOAD_OTHERS(1) USED(24)},
        {"gfx1100", STORE_OWN VS_0 BARRIER "-" GL0 LOAD USED(20)},
        {"gfx1100+cumode", STORE_OWN VS_0 BARRIER "-" GL0 LOAD_OTHERS(0) USED(24)});
}

#define FLAT_STORE(space) "FLAT_STORE_DWORD v[2:3], v[11], 0, 0 :: (store (s32)" space ")\n"
#define FLAT_ADD(order) "FLAT_ATOMIC_ADD v[4:5], v[11], 0, 0 :: (load store " order " (s32))\n"

Test(ordering, takes_a_flat_access_that_stands_alone_to_reach_either_space)
{
    expect_alone((Row){"gfx90a", FLAT_STORE("") VM_0 PUT(0, AGENT("release")), "a wait on lgkmcnt"});
    expect_alone((Row){"gfx90a", FLAT_STORE("") VM_0 LGKM_0 PUT(0, AGENT("release"))});
    expect_alone((Row){"gfx90a", FLAT_STORE(", addrspace 1") VM_0 PUT(0, AGENT("release"))});
    expect_alone((Row){"gfx1100", FLAT_ADD(AGENT("acquire")) VS_0 GL1 GL0, "a wait on lgkmcnt"});
    expect_alone((Row){"gfx1100", FLAT_ADD(AGENT("acquire")) VS_0 LGKM_0_GFX11 GL1 GL0});
    expect_alone((Row){"gfx1100", FLAT_ADD(AGENT_ONE("acquire")) VS_0 GL1 GL0});
}

Test(ordering, follows_every_path_of_code_that_stands_alone)
{
    static const char loop[] =
        "bb.1:\n%s" PUT(0, AGENT("release")) STORE "S_CBRANCH_SCC1 %%bb.1, implicit undef $scc\nbb.2:\n";

    expect_alone((Row){"gfx90a", TEXT(loop, VM_0)});
    expect_alone((Row){"gfx90a", TEXT(loop, ""), "a wait on vmcnt is missing between it and GLOBAL_STORE_DWORD"});
}
