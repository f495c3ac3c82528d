#include "isa/mir/pressure.h"
#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/cli/arguments.h"
#include "sim/cli/registers.h"
#include "sim/cli/show.h"
#include "sim/cli/tracer.h"
#include "sim/lower/program.h"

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

static void print_outcome(const Options *options, const Registers *registers, u64 instructions, const Cycles *cycles)
{
    if (options->json) {
        json_t *object = json_pack("{sO sI}", "registers", registers->json, "instructions", (json_int_t)instructions);
        if (options->timing)
            json_object_update_new(object, json_pack("{sI so}", "cycles", (json_int_t)cycles->total, "cycle_split",
                                                     cycle_split_json(cycles)));
        print_json_line(stdout, object);
        return;
    }
    if (*registers->text)
        puts(registers->text);
    printf("%" PRIu64 " instructions executed\n", instructions);
    if (options->timing)
        printf("%" PRIu64 " cycles on one compute unit; summed over its waves: %s\n", cycles->total,
               cycle_split_text((char[SPLIT_TEXT_SIZE]){0}, cycles));
}

static Status execute(const Options *options, const Function *function, Launch *launch, Tracer *tracer)
{
    Timer *timer = options->timing || options->traces.count ? timer_new(options->timing) : NULL;
    Program *program = lower_alone(function);
    Arena text = {0};
    Registers registers = {&text, "", json_object()};
    Grid *grid = &launch->grid;
    Cycles cycles = {0};

    if (options->traces.count)
        tracer_observe(tracer, timer, &grid->observers);
    else if (timer)
        observers_add(&grid->observers, timer_observer(timer));
    if (options->timing) {
        grid->runner = timer_run_groups;
        grid->runner_context = timer;
        grid->resident_groups =
            resident_groups(function->target, launch_resources(function, grid->dynamic_lds).occupancy.waves,
                            block_items(&grid->geometry));
    }
    grid->host = (Host){&registers, keep_registers};
    const GridResult result = grid_run(&launch->arena, program, grid);
    if (timer) {
        cycles = timer_finish(timer);
        timer_free(timer);
    }
    Status status = tracer_end(tracer) ? STATUS_OK : STATUS_ERROR;
    if (result.error) {
        report_error(result.error);
        status = worse_status(status, result.is_unsupported ? STATUS_UNDECIDED : STATUS_ALARM);
    } else if (launch_write_outputs(launch, options)) {
        print_outcome(options, &registers, result.instructions, &cycles);
    } else {
        status = STATUS_ERROR;
    }
    json_decref(registers.json);
    arena_free(&text);
    program_free(program);
    return status;
}

static Status run(const Options *options)
{
    Module *module = load_module(options, options->operands.at[0]);
    const Function *function = chosen_function(options, module);
    Launch launch = {0};
    Tracer tracer;
    const bool is_ready = function && launch_prepare(&launch, options, function) &&
                          tracer_begin(&tracer, options, options->traces, launch.inputs);
    const Status status = is_ready ? execute(options, function, &launch, &tracer) : STATUS_ERROR;

    launch_free(&launch);
    module_free(module);
    return status;
}

const Command command_run = {"run",
                             "FILE",
                             "Execute one function or kernel launch on given data",
                             "mirsim run scale.mir --grid 4 --block 64 --arg inout:x.bin:y.bin --arg f32:2",
                             WITH_TARGET | WITH_FUNCTION | WITH_THREADS | WITH_JSON | WITH_LAUNCH | WITH_TRACE |
                                 WITH_DATABASE | WITH_LABEL,
                             1,
                             1,
                             run};
