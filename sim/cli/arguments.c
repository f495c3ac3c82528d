#include "sim/cli/arguments.h"

#include "isa/mir/query.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_BLOCK = 1024 };

static const u64 LARGEST_BUFFER = UINT32_MAX - REGION_PADDING;

static bool refuse(const char *subject, const char *why)
{
    fail("%s: %s", subject, why);
    return false;
}

static bool read_sizes(Arena *arena, const char *text, u32 sizes[3])
{
    const char *rest = text;

    for (u32 axis = 0; axis < 3; axis++) {
        const size_t length = rest ? strcspn(rest, ",") : 0;
        u64 size = 1;
        if (rest && (!parse_unsigned(arena_text(arena, rest, length), &size) || !size || size > UINT32_MAX))
            return refuse(text, "a size is X, X,Y or X,Y,Z, each at least 1");
        sizes[axis] = (u32)size;
        rest = rest && rest[length] ? rest + length + 1 : NULL;
    }
    return (!rest || refuse(text, "a size has at most three parts")) &&
           ((double)sizes[0] * sizes[1] * sizes[2] <= UINT32_MAX || refuse(text, "too large"));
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

static Region *add_buffer(Launch *launch, const char *subject, u64 size, const char *output)
{
    void *bytes = size <= LARGEST_BUFFER
                      ? mmap(NULL, size + REGION_PADDING, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;

    if (bytes == MAP_FAILED) {
        refuse(subject, size > LARGEST_BUFFER ? "a buffer must be under 4 GiB" : strerror(errno));
        return NULL;
    }
    madvise(bytes, size, MADV_HUGEPAGE);
    PUSH(&launch->arena, launch->grid.buffers, {bytes, size});
    PUSH(&launch->arena, launch->outputs, output);
    return &LAST(launch->grid.buffers);
}

static bool add_file(Launch *launch, const char *path, const char *output)
{
    FILE *file = fopen(path, "rbe");
    struct stat status;

    if (!file)
        return refuse(path, strerror(errno));
    const bool is_regular =
        (!fstat(fileno(file), &status) && S_ISREG(status.st_mode)) || refuse(path, "not a regular file");
    const Region *buffer = is_regular ? add_buffer(launch, path, (u64)status.st_size, output) : NULL;
    const bool is_read = buffer && (fread(buffer->bytes, 1, buffer->size, file) == buffer->size ||
                                    refuse(path, "could not be read to its end"));
    fclose(file);
    /* Naming one file on both sides of inout is no accident. */
    if (!output || !same_file(path, output))
        PUSH(&launch->arena, launch->inputs, path);
    return is_read;
}

/* Gives the value's size in bytes, or 0 for an error, which it has reported. */
static u32 read_argument(Launch *launch, const char *spec, u64 *value)
{
    static const struct {
        const char *prefix;
        u32 bits;
    } scalars[] = {{"i8:", 8}, {"i16:", 16}, {"i32:", 32}, {"i64:", 64}, {"f32:", 32}, {"f64:", 64}};
    const char *rest = spec, *last_colon = strrchr(spec, ':');
    u64 size;

    for (u32 i = 0; i < COUNT(scalars); i++)
        if (skip_prefix(&rest, scalars[i].prefix))
            return (*spec == 'f' ? read_float : read_integer)(rest, scalars[i].bits, value)
                       ? scalars[i].bits / 8
                       : refuse(spec, "not a value of that type");
    if (launch->grid.buffers.count == MAX_BUFFERS)
        return refuse(spec, "too many buffers");
    *value = buffer_address(launch->grid.buffers.count);
    if (skip_prefix(&rest, "in:"))
        return add_file(launch, rest, NULL) ? sizeof *value : 0;
    if (skip_prefix(&rest, "inout:") && last_colon > rest)
        return add_file(launch, arena_text(&launch->arena, rest, (size_t)(last_colon - rest)), last_colon + 1)
                   ? sizeof *value
                   : 0;
    if (skip_prefix(&rest, "out:") && last_colon > rest && parse_unsigned(last_colon + 1, &size))
        return add_buffer(launch, spec, size, arena_text(&launch->arena, rest, (size_t)(last_colon - rest)))
                   ? sizeof *value
                   : 0;
    return refuse(spec, "expected i32:V, i64:V, f32:V, f64:V, in:PATH, out:PATH:BYTES or inout:IN:OUT");
}

static bool lay_out_arguments(Launch *launch, Strings specs, const Function *function)
{
    const IrSymbol *ir =
        function_is_kernel(function) && function->ir && function->ir->arguments.count ? function->ir : NULL;
    u8 *bytes = NEW(&launch->arena, u8, (ir ? ir->argument_bytes : 0) + (specs.count + 1) * sizeof(u64));
    u32 end = 0;

    if (ir && ir->arguments.count != specs.count)
        return refuse(function->name, arena_printf(&launch->arena, "takes %u arguments, but --arg gives %u",
                                                   ir->arguments.count, specs.count));
    for (u32 i = 0; i < specs.count; i++) {
        u64 value;
        const u32 size = read_argument(launch, specs.at[i], &value),
                  offset = ir ? ir->arguments.at[i].offset : round_up(end, size);
        if (!size)
            return false;
        /* An i32 may stand for a narrower integer, as in a C call. */
        if (ir && ir->arguments.at[i].size != size && (size != 4 || ir->arguments.at[i].size > size))
            return refuse(specs.at[i], arena_printf(&launch->arena, "argument %u of %s has %u bytes", i + 1,
                                                    function->name, ir->arguments.at[i].size));
        memcpy(bytes + offset, &value, ir ? ir->arguments.at[i].size : size);
        end = offset + size;
    }
    launch->grid.arguments = bytes;
    launch->grid.argument_bytes = ir ? ir->argument_bytes : end;
    return true;
}

static bool read_lanes(Launch *launch, const char *text, u32 bits, u32 lanes, u64 *values)
{
    u32 count = 0;

    if (strchr(text, ':'))
        return (count = read_argument(launch, text, values)) &&
               read_lanes(launch, arena_printf(&launch->arena, "%llu", (unsigned long long)*values),
                          MAX(bits, 8 * count), lanes, values);
    for (const char *rest = text; rest; count++) {
        const size_t length = strcspn(rest, ",");
        const char *item = arena_text(&launch->arena, rest, length);
        if (count == lanes || !(read_integer(item, bits, &values[count]) ||
                                (strchr(item, '.') && read_float(item, bits, &values[count]))))
            return refuse(text, count == lanes ? "more values than the register has lanes"
                                               : "not a number that fits the register");
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    for (u32 lane = count; lane < lanes; lane++)
        values[lane] = values[lane % count];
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
    if (block_items(geometry) > LARGEST_BLOCK)
        return refuse(options->block, "a workgroup has at most 1024 work-items");
    EACH(setting, options->settings)
        if (!add_setting(launch, *setting, function->target))
            return false;
    return lay_out_arguments(launch, options->arguments, function);
}

bool launch_write_outputs(const Launch *launch, const Options *options)
{
    bool are_written = true;

    for (u32 i = 0; i < launch->outputs.count; i++) {
        Output output;
        if (!launch->outputs.at[i])
            continue;
        const bool is_open = begin_output(&output, launch->outputs.at[i], options, launch->inputs);
        if (is_open)
            fwrite(launch->grid.buffers.at[i].bytes, 1, launch->grid.buffers.at[i].size, output.stream);
        are_written &= is_open && end_output(&output);
    }
    return are_written;
}

void launch_free(Launch *launch)
{
    EACH(buffer, launch->grid.buffers)
        munmap(buffer->bytes, buffer->size + REGION_PADDING);
    arena_free(&launch->arena);
}
