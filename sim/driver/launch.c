#include "sim/driver/launch.h"

#include "isa/mir/query.h"
#include "isa/occupancy.h"
#include "sim/driver/option_text.h"
#include "traces/identity.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define TOO_MANY_VALUES "more values than the register has lanes"

enum { AXES = 3 };

static const u64 LARGEST_BUFFER = UINT32_MAX - REGION_PADDING;

static bool refuse(Launch *launch, const char *subject, const char *why)
{
    launch->error = arena_printf(&launch->arena, "%s: %s", subject, why);
    return false;
}

/* `text` may be NULL. Sizes that it lacks are 1. */
static bool read_sizes(Launch *launch, const char *text, u32 sizes[AXES])
{
    u32 axis = 0;

    sizes[0] = sizes[1] = sizes[2] = 1;
    for (const char *item = text; item; item = next_item(item)) {
        u64 size;
        if (axis == AXES)
            return refuse(launch, text, "a size has at most three parts");
        if (!parse_unsigned(arena_text(&launch->arena, item, strcspn(item, ",")), &size) || !size || size > UINT32_MAX)
            return refuse(launch, text, "a size is X, X,Y or X,Y,Z, each at least 1");
        sizes[axis++] = (u32)size;
    }
    if ((double)sizes[0] * sizes[1] * sizes[2] > UINT32_MAX)
        return refuse(launch, text, "too large");
    return true;
}

/* Takes signed and unsigned numbers alike. */
static bool read_integer(const char *text, u32 bits, u64 *value)
{
    const bool is_negative = *text == '-';

    if (!parse_unsigned(text + is_negative, value) || *value > (is_negative ? 1ULL << (bits - 1) : low_bits(bits)))
        return false;
    *value = (is_negative ? -*value : *value) & low_bits(bits);
    return true;
}

static bool read_float(const char *text, u32 bits, u64 *value)
{
    char *end;
    const float narrow = strtof(text, &end);
    const double wide = strtod(text, &end);

    *value = 0;
    memcpy(value, bits == 32 ? (const void *)&narrow : &wide, bits / 8);
    return end != text && !*end;
}

/* The kernel starts a mapping on a huge page only if it is a whole number of them. */
static size_t mapped_bytes(u64 size)
{
    return size < HUGE_PAGE ? size + REGION_PADDING : (size + REGION_PADDING + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* The new buffer is the launch's last. */
static bool add_buffer(Launch *launch, const char *subject, u64 size, BufferFiles files)
{
    if (size > LARGEST_BUFFER)
        return refuse(launch, subject, "a buffer must be under 4 GiB");
    void *bytes = mmap(NULL, mapped_bytes(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return refuse(launch, subject, strerror(errno));
    madvise(bytes, size, MADV_HUGEPAGE);
    PUSH(&launch->arena, launch->grid.buffers, {bytes, size});
    PUSH(&launch->arena, launch->files, files);
    return true;
}

static bool read_into_buffer(Launch *launch, FILE *file, const char *path, const char *output)
{
    struct stat status;

    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
        return refuse(launch, path, "not a regular file");
    if (!add_buffer(launch, path, (u64)status.st_size, (BufferFiles){path, output}))
        return false;
    const Region buffer = LAST(launch->grid.buffers);
    if (fread(buffer.bytes, 1, buffer.size, file) != buffer.size)
        return refuse(launch, path, "could not be read to its end");
    return true;
}

static bool add_file(Launch *launch, const char *path, const char *output)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        return refuse(launch, path, strerror(errno));
    const bool is_read = read_into_buffer(launch, file, path, output);
    fclose(file);
    return is_read;
}

static bool add_specified_buffer(Launch *launch, const char *spec)
{
    const char *rest = spec, *last_colon = strrchr(spec, ':');
    u64 size;

    if (launch->grid.buffers.count == MAX_BUFFERS)
        return refuse(launch, spec, "too many buffers");
    if (skip_prefix(&rest, "in:"))
        return add_file(launch, rest, NULL);
    if (skip_prefix(&rest, "inout:") && last_colon > rest)
        return add_file(launch, arena_text(&launch->arena, rest, (size_t)(last_colon - rest)), last_colon + 1);
    if (skip_prefix(&rest, "out:") && last_colon > rest && parse_unsigned(last_colon + 1, &size))
        return add_buffer(launch, spec, size,
                          (BufferFiles){.output = arena_text(&launch->arena, rest, (size_t)(last_colon - rest))});
    return refuse(launch, spec, "expected i32:V, i64:V, f32:V, f64:V, in:PATH, out:PATH:BYTES or inout:IN:OUT");
}

/* The last buffer, with only what its contents depend on. */
static const char *buffer_spec(Launch *launch)
{
    if (!LAST(launch->files).input)
        return arena_printf(&launch->arena, "out:%" PRIu64, LAST(launch->grid.buffers).size);
    char *path = plain_path(LAST(launch->files).input);
    const char *spec = arena_printf(&launch->arena, "in:%s", path);
    free(path);
    return spec;
}

/* `owner` says in messages whose buffer it is. */
static bool read_argument(Launch *launch, const char *spec, const char *owner, ArgumentValue *argument)
{
    static const struct {
        const char *prefix;
        u32 bits;
        bool (*read)(const char *text, u32 bits, u64 *value);
    } scalars[] = {{"i8:", 8, read_integer},   {"i16:", 16, read_integer}, {"i32:", 32, read_integer},
                   {"i64:", 64, read_integer}, {"f32:", 32, read_float},   {"f64:", 64, read_float}};
    const char *rest = spec;

    for (u32 i = 0; i < COUNT(scalars); i++) {
        if (!skip_prefix(&rest, scalars[i].prefix))
            continue;
        *argument = (ArgumentValue){spec, spec, .bytes = scalars[i].bits / 8};
        if (!scalars[i].read(rest, scalars[i].bits, &argument->value))
            return refuse(launch, spec, "not a value of that type");
        return true;
    }
    *argument = (ArgumentValue){spec, .value = buffer_address(launch->grid.buffers.count), sizeof(u64)};
    if (!add_specified_buffer(launch, spec))
        return false;
    PUSH(&launch->arena, launch->buffer_names, arena_printf(&launch->arena, "%s (%s)", owner, spec));
    argument->recorded = buffer_spec(launch);
    return true;
}

static bool read_number(const char *text, u32 bits, u64 *value)
{
    return read_integer(text, bits, value) || (strchr(text, '.') && read_float(text, bits, value));
}

/* Fewer values than lanes repeat. */
static bool read_lanes(Launch *launch, const char *text, u32 bits, u32 lanes, u64 values[MAX_LANES])
{
    u32 count = 0;

    for (const char *item = text; item; item = next_item(item)) {
        if (count == lanes)
            return refuse(launch, text, TOO_MANY_VALUES);
        if (!read_number(arena_text(&launch->arena, item, strcspn(item, ",")), bits, &values[count]))
            return refuse(launch, text, "not a number that fits the register");
        count++;
    }
    for (u32 lane = count; lane < lanes; lane++)
        values[lane] = values[lane - count];
    if (count > launch->longest_list_lanes) {
        launch->longest_list = text;
        launch->longest_list_lanes = count;
    }
    return true;
}

static void add_flag(Launch *launch, const char *name, const char *value)
{
    launch->flags = arena_printf(&launch->arena, "%s --%s=%s", launch->flags, name, value);
}

static bool add_setting(Launch *launch, const char *text)
{
    Arena *arena = &launch->arena;
    const char *name = text + (*text == '$'), *sign = strchr(name, '=');
    u64 values[MAX_LANES] = {0};
    PhysReg reg;

    if (!sign || !phys_parse(name, (size_t)(sign - name), &reg) || reg.bits > 64 || reg.offset)
        return refuse(launch, text, "--set takes REG=VALUE, with a physical register of 32 or 64 bits");
    const u32 lanes = unit_file(reg.unit) == FILE_SGPR ? 1 : MAX_LANES;
    const char *register_name = arena_text(arena, name, (size_t)(sign - name)), *value = sign + 1;
    if (strchr(value, ':')) {
        ArgumentValue given;
        if (!read_argument(launch, value, arena_printf(arena, "$%s", register_name), &given))
            return false;
        for (u32 lane = 0; lane < lanes; lane++)
            values[lane] = given.value;
        value = given.recorded;
    } else if (!read_lanes(launch, value, MAX(reg.bits, 32), lanes, values)) {
        return false;
    }
    for (u32 word = 0; word < words_for(reg.bits); word++) {
        Setting setting = {reg.unit + word};
        for (u32 lane = 0; lane < MAX_LANES; lane++)
            setting.values[lane] = (u32)(values[lane] >> 32 * word);
        PUSH(arena, launch->grid.settings, setting);
    }
    add_flag(launch, "set", arena_printf(arena, "%s=%s", register_name, value));
    return true;
}

static bool add_argument(Launch *launch, const char *spec)
{
    ArgumentValue given;

    if (!read_argument(launch, spec, arena_printf(&launch->arena, "argument %u", launch->arguments.count + 1), &given))
        return false;
    PUSH(&launch->arena, launch->arguments, given);
    add_flag(launch, "arg", given.recorded);
    return true;
}

/* Without the ones at the end. */
static const char *sizes_text(Arena *arena, const u32 sizes[AXES])
{
    if (sizes[2] > 1)
        return arena_printf(arena, "%u,%u,%u", sizes[0], sizes[1], sizes[2]);
    return sizes[1] > 1 ? arena_printf(arena, "%u,%u", sizes[0], sizes[1]) : arena_printf(arena, "%u", sizes[0]);
}

bool launch_read(Launch *launch, const LaunchOptions *options)
{
    Arena *arena = &launch->arena;
    Geometry *geometry = &launch->grid.geometry;

    *launch =
        (Launch){.grid = {.dynamic_lds = (u32)options->lds_bytes, .threads = 1, .step_limit = options->step_limit},
                 .has_block = options->block != NULL};
    if (!read_sizes(launch, options->grid, geometry->grid) || !read_sizes(launch, options->block, geometry->block))
        return false;
    if (block_items(geometry) > LARGEST_WORKGROUP)
        return refuse(launch, options->block, "a workgroup has at most 1024 work-items");
    launch->flags = arena_printf(arena, LAUNCH_FLAGS_START "%s", sizes_text(arena, geometry->grid));
    if (options->block)
        add_flag(launch, "block", sizes_text(arena, geometry->block));
    if (options->lds_bytes)
        add_flag(launch, "lds", arena_printf(arena, "%" PRIu64, options->lds_bytes));
    if (options->step_limit != DEFAULT_STEP_LIMIT)
        add_flag(launch, "step-limit", arena_printf(arena, "%" PRIu64, options->step_limit));
    EACH(setting, options->settings)
        if (!add_setting(launch, *setting))
            return false;
    EACH(spec, options->arguments)
        if (!add_argument(launch, *spec))
            return false;
    return true;
}

/* As the kernel's IR has them. */
static const char *place_declared_arguments(Arena *arena, const Launch *launch, const Function *kernel, Grid *grid)
{
    const IrSymbol *ir = kernel->ir;
    const u32 count = launch->arguments.count;
    u8 *bytes = NEW(arena, u8, ir->argument_bytes + (count + 1) * sizeof(u64));

    if (ir->arguments.count != count)
        return arena_printf(arena, "%s: takes %u arguments, but --arg gives %u", kernel->name, ir->arguments.count,
                            count);
    for (u32 i = 0; i < count; i++) {
        const u32 size = ir->arguments.at[i].size;
        const ArgumentValue *given = &launch->arguments.at[i];
        /* An i32 may stand for a narrower integer, as in a C call. */
        const bool is_promoted = given->bytes == sizeof(u32) && size < given->bytes;
        if (given->bytes != size && !is_promoted)
            return arena_printf(arena, "%s: argument %u of %s has %u bytes", given->spec, i + 1, kernel->name, size);
        memcpy(bytes + ir->arguments.at[i].offset, &given->value, size);
    }
    grid->arguments = bytes;
    grid->argument_bytes = ir->argument_bytes;
    return NULL;
}

/* One after another, each aligned to its size. */
static void pack_arguments(Arena *arena, const Launch *launch, Grid *grid)
{
    u8 *bytes = NEW(arena, u8, (launch->arguments.count + 1) * sizeof(u64));
    u32 end = 0;

    EACH(given, launch->arguments) {
        const u32 offset = round_up(end, given->bytes);
        memcpy(bytes + offset, &given->value, given->bytes);
        end = offset + given->bytes;
    }
    grid->arguments = bytes;
    grid->argument_bytes = end;
}

const char *lds_misfit(Arena *arena, const Function *function, u32 dynamic_lds)
{
    const u32 most = workgroup_lds_limit(function->target);

    if ((u64)function->lds_size + dynamic_lds <= most)
        return NULL;
    return arena_printf(arena, "%s: %u bytes of its own LDS and %u dynamic are more than the %u of a workgroup on %s",
                        function->name, function->lds_size, dynamic_lds, most, function->target.processor->name);
}

const char *launch_grid(Arena *arena, const Launch *launch, const Function *function, Grid *grid)
{
    const char *misfit = lds_misfit(arena, function, launch->grid.dynamic_lds);

    *grid = launch->grid;
    if (misfit)
        return misfit;
    if (!launch->has_block && !function_is_kernel(function))
        grid->geometry.block[0] = function->target.lanes;
    if (launch->longest_list_lanes > function->target.lanes)
        return arena_printf(arena, "%s: " TOO_MANY_VALUES, launch->longest_list);
    if (function_is_kernel(function) && function->ir && function->ir->arguments.count)
        return place_declared_arguments(arena, launch, function, grid);
    pack_arguments(arena, launch, grid);
    return NULL;
}

void launch_free(Launch *launch)
{
    EACH(buffer, launch->grid.buffers)
        munmap(buffer->bytes, mapped_bytes(buffer->size));
    arena_free(&launch->arena);
}
