#include "isa/mir/pressure.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/cli/registers.h"
#include "sim/cli/show.h"
#include "sim/cli/show_profile.h"
#include "sim/cli/tracer.h"
#include "sim/driver/measure.h"
#include "sim/hazards/breaches.h"
#include "sim/lower/program.h"
#include "sim/step/print.h"
#include "traces/text.h"

#include <inttypes.h>

/* The registers that the first wave's last instruction names. */
typedef struct {
    Arena *arena;
    const char *text;
    json_t *json;
} Registers;

static void keep_registers(void *context, Wave *wave, const Step *step)
{
    Registers *registers = context;
    char *buffer;
    size_t size;

    if (step->event->kind != EVENT_EXIT)
        return;
    json_decref(registers->json);
    registers->json = registers_json(wave, step);
    FILE *out = open_memstream(&buffer, &size);
    print_registers(out, wave, step, wave_exec(wave));
    registers->text = arena_adopt_stream(registers->arena, out, &buffer);
}

static void print_outcome(const Options *options, const Registers *registers, u64 instructions, const Cycles *cycles,
                          const Profile *profile)
{
    if (options->json) {
        json_t *object = json_pack("{sO sI}", "registers", registers->json, "instructions", (json_int_t)instructions);
        if (options->timing) {
            json_object_update_new(object, json_pack("{sI so}", "cycles", (json_int_t)cycles->total, "cycle_split",
                                                     cycle_split_json(cycles)));
            add_profile_json(object, profile);
        }
        print_json_line(stdout, object);
        return;
    }
    if (*registers->text)
        puts(registers->text);
    printf("%" PRIu64 " instructions executed\n", instructions);
    if (!options->timing)
        return;
    printf("%" PRIu64 " cycles on one compute unit; summed over its waves: %s\n", cycles->total,
           cycle_split_text((char[SPLIT_TEXT_SIZE]){0}, cycles));
    show_profile(stdout, profile);
}

/* The files that no output may replace. */
static Strings inputs_of(Launch *launch, const Function *function)
{
    Strings inputs = {0};

    PUSH(&launch->arena, inputs, function->module->path);
    EACH(files, launch->files) {
        /* Naming one file on both sides of inout is no accident. */
        if (files->input && !(files->output && same_file(files->input, files->output)))
            PUSH(&launch->arena, inputs, files->input);
    }
    return inputs;
}

static bool write_outputs(const Options *options, const Launch *launch, Strings inputs)
{
    bool are_written = true;

    for (u32 i = 0; i < launch->files.count; i++) {
        Output output;
        if (!launch->files.at[i].output)
            continue;
        if (!begin_output(&output, launch->files.at[i].output, options, inputs)) {
            are_written = false;
            continue;
        }
        fwrite(launch->grid.buffers.at[i].bytes, 1, launch->grid.buffers.at[i].size, output.stream);
        are_written &= end_output(&output);
    }
    return are_written;
}

static Status report_breaches(const Options *options, const Function *function)
{
    Arena arena = {0};
    const Findings breaches = find_breaches(&arena, function, options->is_final ? OWES_ALL : duties_shown(function));

    EACH(breach, breaches)
        report_error(arena_printf(&arena, "%s:%u: error: %s [%s]", function->module->path, breach->inst->line,
                                  finding_message(&arena, function, *breach), rule_name(breach->rule)));
    arena_free(&arena);
    return breaches.count ? STATUS_ALARM : STATUS_OK;
}

/* Of the function and its callees. The run itself goes on as if every result came in time. */
static Status check_final_code(const Options *options, Arena *arena, const Program *program)
{
    Names seen = {0};
    Status status = STATUS_OK;

    EACH(source, program->sources) {
        if (!source->inst || names_get(&seen, source->function->name))
            continue;
        names_add(arena, &seen, source->function->name, strlen(source->function->name), source);
        status = worse_status(status, report_breaches(options, source->function));
    }
    return status;
}

static Status execute(const Options *options, const Function *function, Launch *launch, Grid *grid, Tracer *tracer)
{
    Timer *timer = options->timing || options->traces.count ? timer_new(options->timing) : NULL;
    Program *program = lower_alone(function);
    Arena text = {0};
    Registers registers = {&text, "", json_object()};
    Cycles cycles = {0};
    Profile profile = {&text};

    if (options->traces.count)
        tracer_observe(tracer, timer, &grid->observers);
    else if (timer)
        observers_add(&grid->observers, timer_observer(timer));
    if (options->timing) {
        timer_fill_profile(timer, &profile);
        run_on_one_unit(grid, function, timer);
    }
    grid->threads = (u32)options->threads;
    grid->may_interleave = true;
    grid->host = (Host){&registers, keep_registers};
    const GridResult result = grid_run(&launch->arena, program, grid);
    if (timer) {
        cycles = timer_finish(timer);
        timer_free(timer);
    }
    Status status = tracer_end(tracer) ? STATUS_OK : STATUS_ERROR;
    status = worse_status(status, check_final_code(options, &text, program));
    if (result.error) {
        report_error(result.error);
        status = worse_status(status, result.is_unsupported ? STATUS_UNDECIDED : STATUS_ALARM);
    } else if (write_outputs(options, launch, inputs_of(launch, function))) {
        print_outcome(options, &registers, result.instructions, &cycles, &profile);
    } else {
        status = STATUS_ERROR;
    }
    json_decref(registers.json);
    arena_free(&text);
    program_free(program);
    return status;
}

static Status run_launch(const Options *options, const Function *function, Launch *launch)
{
    Grid grid;
    Tracer tracer;

    if (!launch_read(launch, &options->launch))
        return fail("%s", launch->error);
    const char *misfit = launch_grid(&launch->arena, launch, function, &grid);
    if (misfit)
        return fail("%s", misfit);
    if (!tracer_begin(&tracer, options, options->traces, inputs_of(launch, function)))
        return STATUS_ERROR;
    return execute(options, function, launch, &grid, &tracer);
}

static Status print_steps(const Function *function)
{
    Program *program = lower_alone(function);
    FILE *out = visible_stream(stdout);

    program_print(out, program);
    fclose(out);
    program_free(program);
    return STATUS_OK;
}

static Status run(const Options *options)
{
    Module *module = load_module(options, options->operands.at[0]);
    const Function *function = chosen_function(options, module);
    Launch launch = {0};
    Status status = STATUS_ERROR;

    if (function)
        status = options->prints_steps ? print_steps(function) : run_launch(options, function, &launch);
    launch_free(&launch);
    module_free(module);
    return status;
}

const Command command_run = {"run",
                             "FILE",
                             "Execute one function or kernel launch on given data",
                             "mirsim run scale.mir --grid 4 --block 64 --arg inout:x.bin:y.bin --arg f32:2",
                             WITH_TARGET | WITH_FUNCTION | WITH_THREADS | WITH_JSON | WITH_LAUNCH | WITH_RUNNING |
                                 WITH_TRACE | WITH_DATABASE | WITH_LABEL | WITH_FINAL,
                             1,
                             1,
                             run};
