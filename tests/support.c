#include "tests/support.h"

#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/driver/supply.h"
#include "sim/lower/program.h"

#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    Arena arena;
    VEC(Module *) modules;
    const char *folder;
} Belongings;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void release(int status, void *context)
{
    Belongings *owned = context;

    (void)status;
    if (owned->folder)
        nftw(owned->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    EACH(module, owned->modules)
        module_free(*module);
    arena_free(&owned->arena);
}

static Belongings *belongings(void)
{
    static Belongings owned;

    if (!owned.arena.chunk) {
        arena_alloc(&owned.arena, 1);
        on_exit(release, &owned);
    }
    return &owned;
}

Arena *test_arena(void) { return &belongings()->arena; }

const char *repeated(const char *text, u32 times)
{
    const size_t length = strlen(text);
    char *all = NEW(test_arena(), char, length *times + 1), *end = all;

    while (times--)
        end = mempcpy(end, text, length);
    return all;
}

const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);

    cr_assert(at, "no '%s' in:\n%s", old, text);
    return TEXT("%.*s%s%s", (int)(at - text), text, new, at ? at + strlen(old) : "");
}

const char *all_replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    return at ? TEXT("%.*s%s%s", (int)(at - text), text, new, all_replaced(at + strlen(old), old, new)) : text;
}

u32 occurrences(const char *text, const char *part)
{
    u32 count = 0;

    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

Module *parsed(const char *text)
{
    PUSH(test_arena(), belongings()->modules, module_parse("test.mir", text, strlen(text)));
    return LAST(belongings()->modules);
}

Function *function_from(const char *cpu, const char *text)
{
    Module *module = parsed(text);

    cr_assert(!module->error && module_set_targets(module, TEXT("%.*s", (int)strcspn(cpu, "+"), cpu), strchr(cpu, '+')),
              "%s", module->error);
    return module->functions.at[0];
}

const char *document_of(const char *body)
{
    if (strstr(body, "\nbody: |\n"))
        return body;
    const char *first_block = strstr(body, "bb.0:"), *code = first_block ? first_block : body;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    fprintf(out, "---\nname: f\n%.*sbody: |\n%s", (int)(code - body), body, first_block ? "" : "  bb.0:\n");
    for (size_t length; *code; code += length + (code[length] != '\0'))
        fprintf(out, "%s%.*s\n", starts_with(code, "bb.") ? "  " : "    ", (int)(length = strcspn(code, "\n")), code);
    fputs("...\n", out);
    return arena_adopt_stream(test_arena(), out, &buffer);
}

u32 interesting_word(Random *random)
{
    static const u32 special[] = {0,          1,          ~0U,        31,         32,         64,         0x7f800000,
                                  0xffc00001, 0x7fa00000, 0x80000000, 0x7c00,     0xfe01,     0x7ff00000, 0x3f800000,
                                  0x4f000000, 0x3f000000, 0x3800,     0x3fe00000, 0x0c0b0a09, 0x7bff,     0x40200000};
    return one_in(random, 2) ? PICK(random, special) : (u32)random_bits(random);
}

static void keep_registers(Registers *registers, const Wave *wave, const Event *event)
{
    EACH(word, event->words) {
        const u32 vgpr = word->unit - 1U - UNIT_VGPR, sgpr = word->unit - 1U - UNIT_SGPR;
        if (vgpr < GIVEN_VGPRS)
            for (u32 lane = 0; lane < wave->lanes; lane++)
                registers->vgprs[vgpr][lane] = wave_word(wave, word->place, lane);
        if (sgpr < GIVEN_SGPRS)
            registers->sgprs[sgpr] = wave_word(wave, word->place, 0);
    }
}

static void keep_result(void *context, Wave *wave, const Step *step)
{
    Execution *execution = context;
    const Event *event = step->event;

    memset(execution->result, 0, sizeof execution->result);
    for (u32 i = 0; i < MIN(event->words.count, 2U); i++)
        for (u32 lane = 0; lane < wave->lanes; lane++)
            execution->result[lane] |= (u64)(wave_word(wave, event->words.at[i].place, lane) & event->words.at[i].valid)
                                       << 32 * i;
    if (execution->registers)
        keep_registers(execution->registers, wave, event);
}

static void tell_of_instruction(void *context, const Wave *wave, const Step *step)
{
    const Execution *execution = context;
    execution->on_instruction(execution->context, program_source(wave->program, step).inst);
}

static void set_pair(Arena *arena, Grid *grid, u32 unit, const u64 *values)
{
    for (u32 word = 0; word < 2; word++) {
        Setting setting = {unit + word};
        for (u32 lane = 0; lane < MAX_LANES; lane++)
            setting.values[lane] = (u32)(values[lane] >> 32 * word);
        PUSH(arena, grid->settings, setting);
    }
}

static void set_inputs(Arena *arena, Grid *grid, const Execution *execution)
{
    u64 numbers[MAX_LANES];

    for (u32 i = 0; i < 3; i++) {
        set_pair(arena, grid, UNIT_VGPR + 2 * i, execution->inputs[i]);
        set_pair(arena, grid, UNIT_SGPR + 2 * i, execution->inputs[i]);
    }
    for (u32 lane = 0; lane < MAX_LANES; lane++)
        numbers[lane] = lane;
    set_pair(arena, grid, UNIT_VGPR + 10, numbers);
    set_pair(arena, grid, UNIT_SGPR + 8, (const u64[MAX_LANES]){buffer_address(0)});
}

static void set_registers(Arena *arena, Grid *grid, const Registers *registers)
{
    for (u32 i = 0; i < GIVEN_VGPRS; i++) {
        PUSH(arena, grid->settings, {UNIT_VGPR + i});
        memcpy(LAST(grid->settings).values, registers->vgprs[i], sizeof registers->vgprs[i]);
    }
    for (u32 i = 0; i < GIVEN_SGPRS; i++)
        PUSH(arena, grid->settings, {UNIT_SGPR + i, {registers->sgprs[i]}});
}

static u32 *counting_buffer(void)
{
    u32 *buffer = NEW(test_arena(), u32, BUFFER_WORDS + REGION_PADDING);

    for (u32 i = 0; i < BUFFER_WORDS; i++)
        buffer[i] = i;
    return buffer;
}

static void ignore_instruction(void *context, const Wave *wave, const Step *retire)
{
    (void)context, (void)wave, (void)retire;
}
static void ignore_access(void *context, const Wave *wave, const WaveAccess *made)
{
    (void)context, (void)wave, (void)made;
}

void execute(Execution *execution)
{
    Arena arena = {0};
    const char *ir = execution->ir ? TEXT("--- |\n  %s\n  define void @f() { ret void }\n...\n", execution->ir) : "";
    const Function *function =
        function_from(execution->cpu, TEXT("%s%s%s", ir, document_of(execution->body), execution->callees ?: ""));
    Program *program = lower_alone(function);
    Grid grid = {{{1, 1, 1}, {function->target.lanes, 1, 1}},
                 .dynamic_lds = 4096,
                 .threads = 1,
                 .step_limit = 100000,
                 .host = {execution, keep_result},
                 .rows = execution->rows,
                 .may_interleave = execution->may_interleave};

    if (execution->grid)
        memcpy(grid.geometry.grid, execution->grid, sizeof grid.geometry.grid);
    if (execution->block)
        memcpy(grid.geometry.block, execution->block, sizeof grid.geometry.block);
    execution->buffer = execution->buffer ?: counting_buffer();
    PUSH(&arena, grid.buffers, {(u8 *)execution->buffer, BUFFER_WORDS * sizeof(u32)});
    if (execution->registers)
        set_registers(&arena, &grid, execution->registers);
    else
        set_inputs(&arena, &grid, execution);
    if (execution->is_watched)
        observers_add(&grid.observers, (Observer){.instruction = ignore_instruction, .access = ignore_access});
    if (execution->on_instruction)
        observers_add(&grid.observers, (Observer){execution, .instruction = tell_of_instruction});
    execution->outcome = grid_run(&arena, program, &grid);
    if (execution->outcome.error)
        execution->outcome.error = TEXT("%s", execution->outcome.error);

    /* A test may run thousands of functions, too many to keep until it ends. */
    program_free(program);
    module_free(belongings()->modules.at[--belongings()->modules.count]);
    arena_free(&arena);
}

u64 evaluate(const char *cpu, const char *code, const char *result, u64 a, u64 b, u64 c)
{
    Execution execution = {cpu, TEXT("%s\nS_ENDPGM 0, implicit %s", code, result)};

    for (u32 lane = 0; lane < MAX_LANES; lane++) {
        execution.inputs[0][lane] = a;
        execution.inputs[1][lane] = b;
        execution.inputs[2][lane] = c;
    }
    execute(&execution);
    cr_expect_null(execution.outcome.error, "%s", execution.outcome.error);
    return execution.result[0];
}

const char *file_text(const char *path)
{
    const char *failure;
    size_t length;
    char *bytes = read_input_file(path, &length, &failure);
    const char *text = arena_text(test_arena(), bytes ? bytes : "", bytes ? length : 0);

    free(bytes);
    cr_assert_null(failure, "%s: %s", path, failure);
    return text;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && !fclose(file), "cannot write %s", path);
}

const char *scratch(const char *name)
{
    Belongings *owned = belongings();

    if (!owned->folder)
        owned->folder = mkdtemp(TEXT("%s/mirsim-test-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
    cr_assert(owned->folder);
    return TEXT("%s/%s", owned->folder, name);
}

Ran run_words(const char *const *words, const char *input)
{
    const char *program = *words;
    Strings list = {0};

    for (; *words; words++)
        PUSH(test_arena(), list, *words);
    const Process process = process_run(test_arena(), list, input, strlen(input), 600);
    const char *status = process.failure;
    cr_assert_not(process.never_started, "%s %s", program, process.failure);
    return (Ran){!status                                       ? 0
                 : skip_prefix(&status, "failed with status ") ? (int)strtol(status, NULL, 10)
                                                               : -1,
                 process.output, process.errors};
}

const char *mirsim_path(void) { return getenv("MIRSIM") ?: "build/mirsim"; }

const char *mirsim_alone(void)
{
    if (access(scratch("mirsim"), X_OK))
        cr_assert_eq(RUN("cp", mirsim_path(), scratch("mirsim")).status, 0);
    return scratch("mirsim");
}

void need_ir_reader(void)
{
    if (access(TEXT("%s-ir", mirsim_path()), X_OK))
        cr_skip_test("this build has no mirsim-ir");
}

void use_llvm_22(void)
{
    setenv("PATH", TEXT("%s:/usr/lib/llvm-22/bin:%s", dirname(TEXT("%s", mirsim_path())), getenv("PATH")), 1);
    unsetenv("LLC");
}

const char *generated_ir(const char *cpu, u64 seed, u32 count)
{
    Order order = {.seed = seed,
                   .target = target_default(processor_find(cpu)),
                   .steering = supply_of_ir.new_steering(test_arena()),
                   .choices = NEW(test_arena(), Indexes, count)};

    for (u32 i = 0; i < count; i++)
        PUSH(test_arena(), order.names, TEXT("f%u", i));
    return supply_of_ir.write(test_arena(), &order, NULL).text;
}
