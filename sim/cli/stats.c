#include "sim/cli/console.h"
#include "sim/cli/explain.h"
#include "sim/driver/measure.h"

#include <inttypes.h>

typedef struct {
    Resources resources;
    const char *obstacle; /* why there are no cycles */
    Cycles cycles;
    bool is_launched;
    LoopCounts loops;
} Measures;

static void print_basis(FILE *out, const Measures *measures)
{
    if (measures->is_launched) {
        fputs("  for the launch on one compute unit, with the split summed over its waves\n", out);
        return;
    }
    EACH(loop, measures->loops)
        fprintf(out, "  with the loop at line %u (bb.%u) run %.4g times, on average over generated inputs\n",
                loop->header->line, loop->header->number, loop->trips);
    if (measures->loops.count)
        fputs("  give a launch with --arg or --set to choose the trip counts\n", out);
}

static void print_stats(FILE *out, Arena *arena, const char *path, const Function *function, const Measures *measures)
{
    const Resources resources = measures->resources;

    fprintf(out, "%s: %s (%s): %u instructions, %u sgprs, %u vgprs, %u agprs, %u spills, %u bytes of scratch\n",
            shown_name(arena, path), shown_name(arena, function->name), function->target.processor->name,
            resources.instructions, resources.registers.sgprs, resources.registers.vgprs, resources.registers.agprs,
            resources.spills, resources.scratch_bytes);
    fprintf(out, "  occupancy %u, limited by %s", resources.occupancy.waves, resources.occupancy.limit);
    if (resources.occupancy.excess)
        fprintf(out, ": %u %sfewer would gain a wave", resources.occupancy.excess,
                equals(resources.occupancy.limit, "lds") ? "bytes " : "");
    if (measures->obstacle) {
        fprintf(out, "\n  cycles unknown: %s\n", measures->obstacle);
        return;
    }
    fprintf(out, "\n  cycles %" PRIu64 ": %s\n", measures->cycles.total,
            cycle_split_text((char[SPLIT_TEXT_SIZE]){0}, &measures->cycles));
    print_basis(out, measures);
}

static json_t *stats_json(const char *path, const Function *function, const Measures *measures)
{
    const Occupancy occupancy = measures->resources.occupancy;
    Metrics metrics = metrics_of(measures->resources);
    json_t *object = json_pack("{so so ss}", "file", text_json(path), "function", text_json(function->name), "mcpu",
                               function->target.processor->name);
    json_t *loops = json_array();

    EACH(loop, measures->loops)
        json_array_append_new(loops,
                              json_pack("{sI sf}", "line", (json_int_t)loop->header->line, "trips", loop->trips));
    metrics.values[METRIC_CYCLES] = measures->obstacle ? UNMEASURED : (i64)measures->cycles.total;
    json_object_update_new(object, metrics_json(&metrics));
    json_object_update_new(object, json_pack("{ss sI so so}", "limit", occupancy.limit, "excess",
                                             (json_int_t)occupancy.excess, "cycle_split",
                                             measures->obstacle ? json_null() : cycle_split_json(&measures->cycles),
                                             "loops", loops));
    return object;
}

/* Returns why the launch does not fit the function, or NULL. */
static const char *measure(const Options *options, const Function *function, Task *task, Measures *measures)
{
    Profile profile = {&task->arena};
    Grid grid = {.dynamic_lds = (u32)options->launch.lds_bytes};
    const char *misfit = options->given_launch ? launch_grid(&task->arena, options->given_launch, function, &grid)
                                               : lds_misfit(&task->arena, function, grid.dynamic_lds);

    if (misfit)
        return misfit;
    measures->is_launched = options->given_launch;
    if (measures->is_launched) {
        measures->resources = launch_resources(function, grid.dynamic_lds, block_items(&grid.geometry));
        measures->obstacle = time_launch(function, &grid, &measures->cycles, &profile);
        task->status = measures->obstacle ? STATUS_UNDECIDED : STATUS_OK;
    } else {
        measures->resources = launch_resources(function, grid.dynamic_lds, 0);
        measures->obstacle = time_alone(function, options->seed, &measures->cycles, &profile);
    }
    if (!measures->obstacle)
        measures->loops = profile_loops(&profile, function);
    return NULL;
}

static void describe(FILE *out, const Options *options, const char *path, const Function *function, Task *task)
{
    Measures measures = {0};
    const char *misfit = measure(options, function, task, &measures);

    if (misfit) {
        task->error = arena_printf(&task->arena, "%s:%u: error: %s", path, function->line, misfit);
    } else if (options->json) {
        print_json_line(out, stats_json(path, function, &measures));
    } else {
        print_stats(out, &task->arena, path, function, &measures);
        if (options->explains) {
            explain_waits(out, &task->arena, function);
            explain_pressure(out, &task->arena, function);
        }
    }
}

static Status run(const Options *options)
{
    const LaunchOptions *given = &options->launch;
    Options with_launch = *options;
    Launch launch;

    /* Dynamic LDS alone makes no launch. */
    if (!given->grid && !given->block && !given->arguments.count && !given->settings.count)
        return print_each_function(options, describe);
    with_launch.given_launch = &launch;
    const Status status =
        launch_read(&launch, given) ? print_each_function(&with_launch, describe) : fail("%s", launch.error);
    launch_free(&launch);
    return status;
}

const Command command_stats = {"stats",
                               "PATH...",
                               "Measure register pressure, occupancy and cycles",
                               "mirsim stats kernel.mir --mcpu gfx942 --explain",
                               FOR_FUNCTIONS | WITH_SEED | WITH_EXPLAIN | WITH_LAUNCH,
                               1,
                               UINT32_MAX,
                               run};
