#include "isa/mir/print.h"
#include "isa/mir/read.h"
#include "sim/cli/arguments.h"
#include "sim/cli/show.h"
#include "sim/cli/tracer.h"
#include "sim/driver/measure.h"
#include "sim/lower/program.h"

#include <inttypes.h>

/* The registers that the first wave's last instruction names. */
typedef struct {
    Arena *arena;
    const char *text;
    json_t *json;
} Registers;

static json_t *value_json(const Wave *wave, const ObservedWord *words, u32 count, u64 lane)
{
    json_t *parts = count > 2 ? json_array() : NULL;
    u64 value = 0;

    for (u32 i = 0; i < count; i++) {
        const u32 word = wave_word(wave, words[i].place, lane) & words[i].valid;
        if (parts)
            json_array_append_new(parts, json_integer(word));
        else
            value |= (u64)word << 32 * i;
    }
    return parts ? parts : json_integer((json_int_t)value);
}

static void keep_registers(void *context, Wave *wave, const Step *step)
{
    Registers *registers = context;
    const Event *event = step->event;
    char *buffer;
    size_t size;

    if (event->kind != EVENT_EXIT)
        return;
    json_object_clear(registers->json);
    for (u32 first = 0, end; first < event->words.count; first = end) {
        const ObservedWord *words = &event->words.at[first];
        for (end = first + 1; end < event->words.count && event->words.at[end].operand == words->operand;)
            end++;
        if (!words->operand)
            continue;
        json_t *value = words->place.is_row ? json_array() : value_json(wave, words, end - first, 0);
        for (u32 lane = 0; words->place.is_row && lane < wave->lanes; lane++)
            json_array_append_new(value, value_json(wave, words, end - first, lane));
        json_object_set_new(
            registers->json,
            operand_text(registers->arena, program_source(wave->program, step).function, words->operand), value);
    }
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
