#include "sim/cli/explain.h"

#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "sim/cli/show.h"
#include "sim/driver/measure.h"
#include "sim/hazards/duties.h"
#include "sim/hazards/waits.h"

#include <stdlib.h>

enum { REGISTER_FILES = 3, MOST_LINES_SHOWN = 4 };

/* Where most registers of one file are live. */
typedef struct {
    const Inst *inst;
    u32 registers;
    u64 *live;
} Peak;

typedef struct {
    const Liveness *liveness;
    Peak peaks[REGISTER_FILES];
} Peaks;

static void note_peaks(void *context, const Inst *inst, Pressure pressure, const u64 *live)
{
    Peaks *found = context;
    const u32 registers[] = {pressure.sgprs, pressure.vgprs, pressure.agprs};

    for (u32 i = 0; i < COUNT(registers); i++) {
        if (registers[i] <= found->peaks[i].registers)
            continue;
        found->peaks[i] = (Peak){inst, registers[i], found->peaks[i].live};
        memcpy(found->peaks[i].live, live, (found->liveness->word_count + 63) / 64 * sizeof *live);
    }
}

static u8 counted_file(const VirtualReg *vreg)
{
    const u8 files = vreg_files(vreg);
    return files == FILE_SGPR || files == FILE_AGPR ? files : FILE_VGPR;
}

/* A copy hands on its source's maker. Of a phi's or a tuple's sources, the last that has one speaks for all. */
static const Inst *maker_of(const Liveness *liveness, const Inst *inst, const Inst *const *makers)
{
    const Inst *maker = NULL;

    if (!(inst->opcode->traits & FORWARDS) || inst_is(inst, OP_G_SELECT))
        return inst;
    EACH_OPERAND(operand, inst) {
        const WordRange words = operand_reads(operand) ? words_named(liveness, operand) : (WordRange){0};
        if (words.count && !(operand->flags & IS_IMPLICIT))
            maker = makers[words.first] ?: maker;
    }
    return maker;
}

/* For each word, the instruction whose result it holds after `end`; NULL for what the function was given. The walk goes
 * round once first, for the values that a loop brings back. */
static const Inst **find_makers(Arena *arena, const Liveness *liveness, const Inst *end)
{
    const Inst **makers = NEW(arena, const Inst *, liveness->word_count);

    for (u32 round = 0; round < 2; round++) {
        if (round)
            memset(makers, 0, UNIT_COUNT * sizeof(const Inst *));
        EACH_INST(inst, liveness->function) {
            const Inst *maker = maker_of(liveness, inst, makers);
            EACH_OPERAND(operand, inst) {
                const WordRange words = operand_defines(operand) ? words_named(liveness, operand) : (WordRange){0};
                for (u32 i = 0; i < words.count && !(inst->opcode->traits & META); i++)
                    makers[words.first + i] = maker;
            }
            if (round && inst == end)
                return makers;
        }
    }
    return makers;
}

/* The live values that one operation made. */
typedef struct {
    const char *operation;
    u32 words;
    Indexes lines;
    Strings values;
} Group;

typedef VEC(Group) Groups;

static void add_value(Arena *arena, Groups *groups, const Inst *maker, const char *name, u32 words)
{
    const char *operation = maker ? inst_name(maker) : "the caller or the launch";
    u32 place = 0;

    while (place < groups->count && !equals(groups->at[place].operation, operation))
        place++;
    if (place == groups->count)
        PUSH(arena, *groups, {operation});

    Group *group = &groups->at[place];
    bool is_new_line = maker;
    EACH(line, group->lines)
        is_new_line &= maker && *line != maker->line;
    if (is_new_line)
        PUSH(arena, group->lines, maker->line);
    PUSH(arena, group->values, name);
    group->words += words;
}

static Groups group_values(Arena *arena, const Liveness *liveness, Peak peak, u8 file)
{
    const Function *function = liveness->function;
    const Inst **makers = find_makers(arena, liveness, peak.inst);
    Groups groups = {0};

    for (u32 unit = 0; unit < UNIT_COUNT; unit++)
        if (bit_test(peak.live, unit) && unit_file(unit) == file && unit_is_numbered(unit))
            add_value(arena, &groups, makers[unit], phys_text(arena, phys_reg(unit, 32)), 1);
    for (u32 vreg = 0; vreg < function->vregs.count; vreg++) {
        const u32 first = liveness->first_word[vreg], words = liveness->first_word[vreg + 1] - first;
        const char *name = function->vregs.at[vreg].name;
        const Inst *maker = NULL;
        u32 live = 0;
        for (u32 word = first; word < first + words; word++) {
            live += bit_test(peak.live, word);
            maker = bit_test(peak.live, word) ? makers[word] : maker;
        }
        if (live && counted_file(&function->vregs.at[vreg]) == file)
            add_value(arena, &groups, maker,
                      words > 1 ? arena_printf(arena, "%%%s(%u of %u)", name, live, words)
                                : arena_printf(arena, "%%%s", name),
                      live);
    }
    return groups;
}

static int largest_first(const void *a, const void *b)
{
    const Group *first = a, *second = b;

    return first->words == second->words ? strcmp(first->operation, second->operation)
                                         : (int)second->words - (int)first->words;
}

static void print_group(FILE *out, const Group *group)
{
    fprintf(out, "  %5u from %s", group->words, group->operation);
    if (group->lines.count)
        fprintf(out, " on line%s", plural(group->lines.count));
    for (u32 i = 0; i < MIN(group->lines.count, (u32)MOST_LINES_SHOWN); i++)
        fprintf(out, "%s %u", i ? "," : "", group->lines.at[i]);
    fputs(group->lines.count > MOST_LINES_SHOWN ? "...:" : ":", out);
    EACH(value, group->values)
        fprintf(out, " %s", *value);
    fputc('\n', out);
}

static void explain_peak(FILE *out, Arena *arena, const Liveness *liveness, Peak peak, u8 file, const char *name)
{
    const Groups groups = group_values(arena, liveness, peak, file);

    fprintf(out, "  %s peak at %u on line %u, after which are live:\n", name, peak.registers, peak.inst->line);
    if (groups.count)
        qsort(groups.at, groups.count, sizeof *groups.at, largest_first);
    EACH(group, groups)
        print_group(out, group);
}

void explain_pressure(FILE *out, Arena *arena, const Function *function)
{
    static const char *const names[] = {"sgprs", "vgprs", "agprs"};
    static const u8 files[] = {FILE_SGPR, FILE_VGPR, FILE_AGPR};
    const Liveness liveness = liveness_compute(arena, function);
    Peaks found = {&liveness};
    u32 count;
    const Pressure *at = pressure_profile(arena, function, &count);

    for (u32 i = 0; i < COUNT(names); i++)
        found.peaks[i].live = NEW(arena, u64, liveness.word_count / 64 + 1);
    pressure_walk(&liveness, note_peaks, &found);
    for (u32 i = 0; i < COUNT(names); i++)
        if (found.peaks[i].inst)
            explain_peak(out, arena, &liveness, found.peaks[i], files[i], names[i]);
    fputs("  sgprs vgprs agprs  line\n", out);
    EACH_INST(inst, function) {
        fprintf(out, "  %5u %5u %5u %5u  %s\n", at->sgprs, at->vgprs, at->agprs, inst->line,
                inst_text(arena, function, inst));
        at++;
    }
}

void explain_waits(FILE *out, Arena *arena, const Function *function)
{
    if (!(duties_shown(function) & OWES_WAITS))
        return;
    const StrongWaits waits = find_strong_waits(arena, function);
    EACH(wait, waits) {
        const char *name = counter_name(wait->counter, function->target);
        fprintf(out, "  line %u waits for %s(%u), ", wait->inst->line, name, wait->written);
        if (wait->enough == ANY_COUNT)
            fputs("which nothing needs there\n", out);
        else
            fprintf(out, "where %s(%u) would do\n", name, wait->enough);
    }
}
