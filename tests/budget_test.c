/* The passes that work toward a register budget, on generated code as llc's coalescer leaves it: registers that are
 * written in parts and more than once, memory that overlaps, and a loop that lanes leave one by one. */
#include "isa/mir/allocation.h"
#include "isa/mir/edit.h"
#include "isa/mir/print.h"
#include "opt/pipeline.h"
#include "sim/verify/verify.h"
#include "tests/support.h"

enum { MOST_VALUES = 256, OBSERVED = 6 };

typedef struct {
    const char *at[MOST_VALUES];
    u32 count;
} Pool;

typedef struct {
    Random random;
    FILE *out;
    u32 next;
    Pool vectors, scalars;
} Writer;

#define LINE(w, format, ...) fprintf((w)->out, "    " format "\n", ##__VA_ARGS__)
#define MASKED ", implicit $exec"
#define DEAD_SCC ", implicit-def dead $scc"

static const char *pick(Writer *w, const Pool *pool) { return pool->at[random_below(&w->random, pool->count)]; }

static void offer(Pool *pool, const char *name)
{
    if (pool->count < MOST_VALUES)
        pool->at[pool->count++] = name;
}

static const char *fresh(Writer *w) { return TEXT("%%%u", w->next++); }

static void write_vector(Writer *w)
{
    const char *result = fresh(w), *first = pick(w, one_in(&w->random, 3) ? &w->scalars : &w->vectors);

    LINE(w, "%s:vgpr_32 = V_ADD_U32_e32 %s, %s" MASKED, result, first, pick(w, &w->vectors));
    if (one_in(&w->random, 4))
        LINE(w, "%s:vgpr_32 = V_XOR_B32_e32 %s, %s" MASKED, result, pick(w, &w->scalars), result);
    offer(&w->vectors, result);
}

static void write_constant(Writer *w)
{
    const char *result = fresh(w);

    LINE(w, "%s:vgpr_32 = V_MOV_B32_e32 %u" MASKED, result, random_below(&w->random, 1000));
    offer(&w->vectors, result);
}

static void write_scalar(Writer *w)
{
    const char *result = fresh(w), *first = pick(w, &w->scalars), *second = pick(w, &w->scalars);

    if (one_in(&w->random, 2)) {
        LINE(w, "%s:sreg_32 = S_ADD_I32 %s, %s" DEAD_SCC, result, first, second);
    } else {
        LINE(w, "S_CMP_LT_I32 %s, %s, implicit-def $scc", first, second);
        write_vector(w);
        LINE(w, "%s:sreg_32 = S_CSELECT_B32 %s, 5, implicit $scc", result, first);
    }
    offer(&w->scalars, result);
}

static void write_pair(Writer *w)
{
    const char *pair = fresh(w), *carry = fresh(w), *first = pick(w, &w->vectors), *second = pick(w, &w->vectors);

    LINE(w, "undef %s.sub0:vreg_64_align2, %s:sreg_64_xexec = V_ADD_CO_U32_e64 %s, %s, 0" MASKED, pair, carry, first,
         second);
    offer(&w->vectors, TEXT("%s.sub0", pair));
    while (one_in(&w->random, 2))
        write_vector(w);
    if (one_in(&w->random, 2))
        LINE(w, "%s.sub1:vreg_64_align2, dead %s:sreg_64_xexec = V_ADDC_U32_e64 0, %s, %s, 0" MASKED, pair, fresh(w),
             second, carry);
    else
        LINE(w, "%s.sub1:vreg_64_align2 = V_NOT_B32_e32 %s" MASKED, pair, pick(w, &w->vectors));
    offer(&w->vectors, TEXT("%s.sub1", pair));
}

static void overwrite(Writer *w)
{
    const char *result = pick(w, &w->vectors);
    LINE(w, "%s = V_SUB_U32_e32 %s, %s" MASKED, result, pick(w, &w->vectors), result);
}

/* Each lane has four words of its own. */
static void access_lds(Writer *w)
{
    const u32 offset = 4 * random_below(&w->random, 3);
    const char *pair = fresh(w);

    if (one_in(&w->random, 2)) {
        LINE(w, "DS_WRITE_B32_gfx9 %%at, %s, %u, 0" MASKED " :: (store (s32), addrspace 3)", pick(w, &w->vectors),
             offset);
        return;
    }
    LINE(w, "%s:vreg_64_align2 = DS_READ_B64_gfx9 %%at, %u, 0" MASKED " :: (load (s64), addrspace 3)", pair,
         offset / 8 * 8);
    offer(&w->vectors, TEXT("%s.sub0", pair));
    offer(&w->vectors, TEXT("%s.sub1", pair));
}

static void write_run(Writer *w)
{
    static void (*const kinds[])(Writer * w) = {write_vector, write_vector, write_vector, write_constant, write_scalar,
                                                write_pair,   overwrite,    access_lds,   access_lds};

    for (u32 left = 6 + random_below(&w->random, 12); left; left--)
        PICK(&w->random, kinds)(w);
}

static const char *generated_kernel(u64 seed)
{
    char *buffer;
    size_t size;
    Writer w = {{seed}, open_memstream(&buffer, &size), 0, {{"%x"}, 1}, {{"%s"}, 1}};

    fputs("name: f\nbody: |\n  bb.0:\n", w.out);
    LINE(&w, "%%x:vgpr_32 = COPY $vgpr0");
    LINE(&w, "%%rounds:vgpr_32 = V_AND_B32_e32 3, $vgpr1" MASKED);
    LINE(&w, "%%s:sreg_32 = COPY $sgpr4");
    LINE(&w, "%%low:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0" MASKED);
    LINE(&w, "%%lane:vgpr_32 = V_MBCNT_HI_U32_B32_e64 -1, %%low" MASKED);
    LINE(&w, "%%at:vgpr_32 = V_LSHLREV_B32_e32 4, %%lane" MASKED);
    LINE(&w, "%%count:sreg_32 = S_MOV_B32 0");
    LINE(&w, "%%all:sreg_64 = COPY $exec");
    write_run(&w);
    fputs("  bb.1:\n", w.out);
    LINE(&w, "%%count:sreg_32 = S_ADD_I32 %%count, 1" DEAD_SCC);
    LINE(&w, "%%round:sreg_32 = S_MUL_I32 %%count, 3");
    offer(&w.scalars, "%round");
    write_run(&w);
    LINE(&w, "%%stay:sreg_64 = V_CMP_LE_U32_e64 %%count, %%rounds" MASKED);
    LINE(&w, "$exec = S_AND_B64 $exec, %%stay" DEAD_SCC);
    LINE(&w, "S_CBRANCH_EXECNZ %%bb.1" MASKED);
    fputs("  bb.2:\n", w.out);
    LINE(&w, "$exec = S_MOV_B64 %%all");
    write_run(&w);
    fputs("    S_ENDPGM 0", w.out);
    for (u32 i = 0; i < OBSERVED; i++)
        fprintf(w.out, ", implicit %s", pick(&w, &w.vectors));
    fputs("\n", w.out);
    return arena_adopt_stream(test_arena(), w.out, &buffer);
}

typedef struct {
    u32 scheduled, recomputed;
} Tally;

static bool count_pass(void *context, const Pass *pass, const Function *function, const PassContext *done)
{
    Tally *tally = context;

    (void)function, (void)done;
    tally->scheduled += pass == &pass_schedule;
    tally->recomputed += pass == &pass_rematerialize;
    return true;
}

static Function *optimized(const Function *original, u32 vgpr_limit, Tally *tally)
{
    const Pass *passes[] = {&pass_schedule, &pass_rematerialize, &pass_schedule};
    const Pipeline pipeline = {true, {passes, COUNT(passes)}, {.has_vgpr_limit = true, .vgpr_limit = vgpr_limit}};
    Function *function = function_clone(original);

    pipeline_run(&pipeline, function, count_pass, tally);
    return function;
}

static bool reads_what_nothing_wrote(const Function *function)
{
    const Liveness liveness = liveness_compute(test_arena(), function);
    return liveness.live_in[0].count && LAST(liveness.live_in[0]) >= UNIT_COUNT;
}

Test(budget, generated_kernels_stay_equal_when_squeezed)
{
    enum { KERNELS = 150 };
    Tally tally = {0};

    for (u32 seed = 0; seed < KERNELS; seed++) {
        const char *text = generated_kernel(seed);
        const Function *original = function_from("gfx90a", text);
        Function *function = optimized(original, 0, &tally);
        const Judgement judgement = verify(test_arena(), original, function, (VerifyOptions){seed, 16});
        cr_assert_eq(judgement.verdict, VERDICT_MATCH, "%s\n%s", judgement.reason, text);
        cr_assert(!reads_what_nothing_wrote(function), "%s", text);
        function_free(function);
    }
    cr_expect_gt(tally.scheduled, KERNELS);
    cr_expect_gt(tally.recomputed, KERNELS / 2);
}

Test(budget, a_limit_is_kept_or_the_code_is_left_alone)
{
    enum { KERNELS = 100 };
    u32 kept = 0;

    for (u32 seed = 0; seed < KERNELS; seed++) {
        const Function *original = function_from("gfx90a", generated_kernel(seed));
        const u32 limit = allocation_estimate(original).vgprs - 1 - seed % 8;
        Function *function = optimized(original, limit, &(Tally){0});
        if (allocation_estimate(function).vgprs <= limit)
            kept++;
        else
            cr_assert_str_eq(body_text(test_arena(), function), body_text(test_arena(), original));
        function_free(function);
    }
    cr_expect(kept > KERNELS / 2 && kept < KERNELS, "%u kept their limit", kept);
}
