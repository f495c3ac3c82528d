/* Holds the legality rules against llc's verifier, on generated instructions with their operands scrambled.
 * Usage: lint_agreement LLC */
#include "isa/mir/legality.h"
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "isa/mir/read.h"
#include "sim/driver/llc/process.h"
#include "sim/fuzz/generate.h"

#include <stdlib.h>

enum { COMBINATIONS = 10000, PER_FUNCTION = 250 };

/* What llc's verifier lets through although it has no encoding. docs/passes.md has an example of each. */
static const char *const lax_in_llc[] = {"a literal holds 32 bits", "the second source of a DPP instruction is a VGPR"};

static u32 random_unit(Random *random, u8 files, u32 bits)
{
    static const u32 special[] = {UNIT_VCC, UNIT_VCC, UNIT_EXEC, UNIT_M0};
    const u32 number = random_below(random, 2) * 4 + (files != FILE_SGPR && one_in(random, 8));

    if (files == FILE_SGPR && one_in(random, 6))
        return special[random_below(random, bits == 32 ? 4 : 3)];
    return (files == FILE_SGPR ? UNIT_SGPR : files == FILE_AGPR ? UNIT_AGPR : UNIT_VGPR) + number;
}

static Operand random_operand(Random *random, const Function *function, const OperandSpec *spec, bool is_result)
{
    static const i64 constants[] = {0, 64, -16, 65, 65, 4660, 0x3c00, 0x3f800000, 0x41200000};
    static const u8 any_file[] = {FILE_VGPR, FILE_SGPR, FILE_SGPR, FILE_AGPR};
    const u32 own_bits = spec->type == T_MASK ? function->target.lanes : MAX(spec->class.bits, 32U),
              bits = one_in(random, 40) ? 96 - own_bits : own_bits;
    const u8 own_file = spec->class.files & FILE_VGPR ? FILE_VGPR : FILE_SGPR;
    const bool is_flexible = spec->takes == TAKES_INLINE || spec->takes == TAKES_LITERAL;

    if (!is_result && one_in(random, is_flexible ? 3 : 20))
        return immediate(PICK(random, constants));
    const u8 files = one_in(random, is_flexible ? 2 : 12)
                         ? any_file[random_below(random, target_has(function->target, HAS_MAI) ? 4 : 3)]
                         : own_file;
    return physical(phys_reg(random_unit(random, files, bits), bits), is_result ? IS_DEF : 0);
}

static void scramble_operands(Random *random, const Function *function, Inst *inst)
{
    for (u32 i = 0; i < inst->explicit_count; i++) {
        const OperandSpec *spec = &inst->opcode->operands[i];
        if (spec->takes == TAKES_IMMEDIATE || spec->takes == TAKES_KIMM)
            continue;
        inst->operands[i] = random_operand(random, function, spec, i < inst->results);
        if (spec->tied && (!one_in(random, 8) || !operand_is_register(&inst->operands[i])))
            inst->operands[i] = physical(inst->operands[0].phys, 0);
    }
}

typedef struct {
    const char *text;
    Finding finding;
    bool has_scalar_constant; /* of S_FMAAK or S_FMAMK, which the verifier does not count as a literal */
} Case;

static void fill_cases(Arena *arena, Random *random, Target target, Case *cases)
{
    for (u32 count = 0; count < PER_FUNCTION;) {
        const char *text = generate_function(arena, "f", target, random_bits(random));
        Module *module = module_parse("generated", text, strlen(text));
        Function *function = module->functions.at[0];
        function->target = target;
        EACH_INST(inst, function) {
            const u8 family = inst->opcode->row->family;
            if (count == PER_FUNCTION || (family != FAMILY_VALU && family != FAMILY_SALU) || inst_writes_exec(inst))
                continue;
            scramble_operands(random, function, inst);
            cases[count++] = (Case){inst_text(arena, function, inst), legality_of(function, inst),
                                    family == FAMILY_SALU && inst->opcode->traits & (LITERAL_ADDEND | LITERAL_FACTOR)};
        }
        module_free(module);
    }
}

/* Each case is a block of its own, since that is how the verifier's messages are told apart. */
static Process run_verifier(Arena *arena, const char *llc, Target target, const Case *cases)
{
    const char *words[] = {llc,
                           "-x",
                           "mir",
                           "-mtriple=amdgcn-amd-amdhsa",
                           arena_printf(arena, "-mcpu=%s", target.processor->name),
                           "-run-pass=none",
                           "-verify-machineinstrs",
                           "-disable-symbolication",
                           "-o",
                           "-"};
    const char *text = "name: f\nbody: |\n";

    for (u32 i = 0; i < PER_FUNCTION; i++)
        text = arena_printf(arena, "%s  bb.%u:\n    %s\n", text, i, cases[i].text);
    return process_run(arena, (Strings){words, COUNT(words)}, text, strlen(text), 60);
}

static bool is_known_laxity(Finding finding)
{
    for (u32 i = 0; finding.rule && i < COUNT(lax_in_llc); i++)
        if (equals(finding.why, lax_in_llc[i]))
            return true;
    return false;
}

typedef struct {
    u32 legal, illegal, lax, disagreements;
} Tally;

static void compare_batch(const char *llc, Random *random, Target target, Tally *tally)
{
    Arena arena = {0};
    Case cases[PER_FUNCTION];

    fill_cases(&arena, random, target, cases);
    const Process verifier = run_verifier(&arena, llc, target, cases);
    if (verifier.failure && !strstr(verifier.errors, "machine code errors")) {
        fprintf(stderr, "%s %s\n%.600s\n", llc, verifier.failure, verifier.errors);
        exit(2);
    }
    for (u32 i = 0; i < PER_FUNCTION; i++) {
        const char *complaint = strstr(verifier.errors, arena_printf(&arena, "- basic block: %%bb.%u ", i));
        const Finding finding = cases[i].finding;
        if (!complaint == !finding.rule) {
            ++*(complaint ? &tally->illegal : &tally->legal);
        } else if (is_known_laxity(finding) || (finding.rule == RULE_LITERAL && cases[i].has_scalar_constant)) {
            tally->lax++;
        } else {
            while (complaint && !starts_with(complaint, "*** Bad"))
                complaint--;
            tally->disagreements++;
            printf("%s: only %s: %.*s\n    %s\n", target.processor->name, complaint ? "llc" : "lint",
                   (int)strcspn(complaint ? complaint : finding.why, "\n"), complaint ? complaint : finding.why,
                   cases[i].text);
        }
    }
    arena_free(&arena);
}

int main(int argc, char **argv)
{
    static const char *const cpus[] = {"gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1200"};
    u32 disagreements = 0;

    for (u32 i = 0; i < COUNT(cpus); i++) {
        Random random = {i + 1};
        Tally tally = {0};
        for (u32 done = 0; done < COMBINATIONS; done += PER_FUNCTION)
            compare_batch(argc > 1 ? argv[1] : "llc", &random, target_default(processor_find(cpus[i])), &tally);
        printf("%s: both accept %u, both refuse %u, llc is known to be too lax on %u, they disagree on %u\n", cpus[i],
               tally.legal, tally.illegal, tally.lax, tally.disagreements);
        disagreements += tally.disagreements;
    }
    return disagreements != 0;
}
