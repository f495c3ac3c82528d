#include "sim/cli/arguments.h"

#include "isa/mir/query.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { AXES = 3 };

static const u64 LARGEST_BUFFER = UINT32_MAX - REGION_PADDING;

static bool refuse(const char *subject, const char *why)
{
    fail("%s: %s", subject, why);
    return false;
}

/* `text` may be NULL. Sizes that it lacks are 1. */
static bool read_sizes(Arena *arena, const char *text, u32 sizes[AXES])
{
    u32 axis = 0;

    sizes[0] = sizes[1] = sizes[2] = 1;
    for (const char *item = text; item; item = next_item(item)) {
        u64 size;
        if (axis == AXES)
            return refuse(text, "a size has at most three parts");
        if (!parse_unsigned(arena_text(arena, item, strcspn(item, ",")), &size) || !size || size > UINT32_MAX)
            return refuse(text, "a size is X, X,Y or X,Y,Z, each at least 1");
        sizes[axis++] = (u32)size;
    }
    if ((double)sizes[0] * sizes[1] * sizes[2] > UINT32_MAX)
        return refuse(text, "too large");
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

/* The new buffer is the launch's last. */
static bool add_buffer(Launch *launch, const char *subject, u64 size, const char *output)
{
    if (size > LARGEST_BUFFER)
        return refuse(subject, "a buffer must be under 4 GiB");
    void *bytes = mmap(NULL, size + REGION_PADDING, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return refuse(subject, strerror(errno));
    madvise(bytes, size, MADV_HUGEPAGE);
    PUSH(&launch->arena, launch->grid.buffers, {bytes, size});
    PUSH(&launch->arena, launch->outputs, output);
    return true;
}

static bool read_into_buffer(Launch *launch, FILE *file, const char *path, const char *output)
{
    struct stat status;

    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
        return refuse(path, "not a regular file");
    if (!add_buffer(launch, path, (u64)status.st_size, output))
        return false;
    const Region buffer = LAST(launch->grid.buffers);
    if (fread(buffer.bytes, 1, buffer.size, file) != buffer.size)
        return refuse(path, "could not be read to its end");
    return true;
}

static bool add_file(Launch *launch, const char *path, const char *output)
{
    FILE *file = fopen(path, "rbe");

    if (!file)
        return refuse(path, strerror(errno));
    const bool is_read = read_into_buffer(launch, file, path, output);
    fclose(file);
    /* Naming one file on both sides of inout is no accident. */
    if (!output || !same_file(path, output))
        PUSH(&launch->arena, launch->inputs, path);
    return is_read;
}

static bool add_specified_buffer(Launch *launch, const char *spec)
{
    const char *rest = spec, *last_colon = strrchr(spec, ':');
    u64 size;

    if (launch->grid.buffers.count == MAX_BUFFERS)
        return refuse(spec, "too many buffers");
    if (skip_prefix(&rest, "in:"))
        return add_file(launch, rest, NULL);
    if (skip_prefix(&rest, "inout:") && last_colon > rest)
        return add_file(launch, arena_text(&launch->arena, rest, (size_t)(last_colon - rest)), last_colon + 1);
    if (skip_prefix(&rest, "out:") && last_colon > rest && parse_unsigned(last_colon + 1, &size))
        return add_buffer(launch, spec, size, arena_text(&launch->arena, rest, (size_t)(last_colon - rest)));
    return refuse(spec, "expected i32:V, i64:V, f32:V, f64:V, in:PATH, out:PATH:BYTES or inout:IN:OUT");
}

/* A number, or the address of a new buffer. */
typedef struct {
    u64 value;
    u32 bytes;
} ArgumentValue;

static bool read_argument(Launch *launch, const char *spec, ArgumentValue *argument)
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
        argument->bytes = scalars[i].bits / 8;
        if (!scalars[i].read(rest, scalars[i].bits, &argument->value))
            return refuse(spec, "not a value of that type");
        return true;
    }
    *argument = (ArgumentValue){buffer_address(launch->grid.buffers.count), sizeof(u64)};
    return add_specified_buffer(launch, spec);
}

/* As the kernel's IR has them. */
static bool place_declared_arguments(Launch *launch, Strings specs, const Function *kernel)
{
    const IrSymbol *ir = kernel->ir;
    u8 *bytes = NEW(&launch->arena, u8, ir->argument_bytes + (specs.count + 1) * sizeof(u64));

    if (ir->arguments.count != specs.count)
        return refuse(kernel->name, arena_printf(&launch->arena, "takes %u arguments, but --arg gives %u",
                                                 ir->arguments.count, specs.count));
    for (u32 i = 0; i < specs.count; i++) {
        const u32 size = ir->arguments.at[i].size;
        ArgumentValue given;
        if (!read_argument(launch, specs.at[i], &given))
            return false;
        /* An i32 may stand for a narrower integer, as in a C call. */
        const bool is_promoted = given.bytes == sizeof(u32) && size < given.bytes;
        if (given.bytes != size && !is_promoted)
            return refuse(specs.at[i],
                          arena_printf(&launch->arena, "argument %u of %s has %u bytes", i + 1, kernel->name, size));
        memcpy(bytes + ir->arguments.at[i].offset, &given.value, size);
    }
    launch->grid.arguments = bytes;
    launch->grid.argument_bytes = ir->argument_bytes;
    return true;
}

/* One after another, each aligned to its size. */
static bool pack_arguments(Launch *launch, Strings specs)
{
    u8 *bytes = NEW(&launch->arena, u8, (specs.count + 1) * sizeof(u64));
    u32 end = 0;

    EACH(spec, specs) {
        ArgumentValue given;
        if (!read_argument(launch, *spec, &given))
            return false;
        const u32 offset = round_up(end, given.bytes);
        memcpy(bytes + offset, &given.value, given.bytes);
        end = offset + given.bytes;
    }
    launch->grid.arguments = bytes;
    launch->grid.argument_bytes = end;
    return true;
}

static bool read_number(const char *text, u32 bits, u64 *value)
{
    return read_integer(text, bits, value) || (strchr(text, '.') && read_float(text, bits, value));
}

/* Fewer values than lanes repeat. */
static bool read_lanes(Launch *launch, const char *text, u32 bits, u32 lanes, u64 *values)
{
    u32 count = 0;

    if (strchr(text, ':')) {
        ArgumentValue given;
        if (!read_argument(launch, text, &given))
            return false;
        values[count++] = given.value;
    } else {
        for (const char *item = text; item; item = next_item(item)) {
            if (count == lanes)
                return refuse(text, "more values than the register has lanes");
            if (!read_number(arena_text(&launch->arena, item, strcspn(item, ",")), bits, &values[count]))
                return refuse(text, "not a number that fits the register");
            count++;
        }
    }
    for (u32 lane = count; lane < lanes; lane++)
        values[lane] = values[lane - count];
    return true;
}

static bool add_setting(Launch *launch, const char *text, Target target)
{
    const char *name = text + (*text == '$'), *value = strchr(name, '=');
    u64 values[MAX_LANES] = {0};
    PhysReg reg;

    if (!value || !phys_parse(name, (size_t)(value - name), &reg) || reg.bits > 64 || reg.offset)
        return refuse(text, "--set takes REG=VALUE, with a physical register of 32 or 64 bits");
    if (!read_lanes(launch, value + 1, MAX(reg.bits, 32), unit_file(reg.unit) == FILE_SGPR ? 1 : target.lanes, values))
        return false;
    for (u32 word = 0; word < words_for(reg.bits); word++) {
        Setting setting = {reg.unit + word};
        for (u32 lane = 0; lane < MAX_LANES; lane++)
            setting.values[lane] = (u32)(values[lane] >> 32 * word);
        PUSH(&launch->arena, launch->grid.settings, setting);
    }
    return true;
}

bool launch_prepare(Launch *launch, const Options *options, const Function *function)
{
    Geometry *geometry = &launch->grid.geometry;

    *launch = (Launch){.grid = {.dynamic_lds = (u32)options->lds_bytes,
                                .threads = (u32)options->threads,
                                .step_limit = options->step_limit}};
    PUSH(&launch->arena, launch->inputs, function->module->path);
    if (!read_sizes(&launch->arena, options->grid, geometry->grid) ||
        !read_sizes(&launch->arena, options->block, geometry->block))
        return false;
    if (!options->block && !function_is_kernel(function))
        geometry->block[0] = function->target.lanes;
    if (block_items(geometry) > LARGEST_WORKGROUP)
        return refuse(options->block, "a workgroup has at most 1024 work-items");
    EACH(setting, options->settings)
        if (!add_setting(launch, *setting, function->target))
            return false;
    if (function_is_kernel(function) && function->ir && function->ir->arguments.count)
        return place_declared_arguments(launch, options->arguments, function);
    return pack_arguments(launch, options->arguments);
}

bool launch_write_outputs(const Launch *launch, const Options *options)
{
    bool are_written = true;

    for (u32 i = 0; i < launch->outputs.count; i++) {
        Output output;
        if (!launch->outputs.at[i])
            continue;
        if (!begin_output(&output, launch->outputs.at[i], options, launch->inputs)) {
            are_written = false;
            continue;
        }
        fwrite(launch->grid.buffers.at[i].bytes, 1, launch->grid.buffers.at[i].size, output.stream);
        are_written &= end_output(&output);
    }
    return are_written;
}

void launch_free(Launch *launch)
{
    EACH(buffer, launch->grid.buffers)
        munmap(buffer->bytes, buffer->size + REGION_PADDING);
    arena_free(&launch->arena);
}
