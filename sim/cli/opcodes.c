#include "sim/cli/cli.h"
#include "traces/record.h"

static void print_operation(const Options *options, const Operation *row)
{
    static const char *const families[] = {[FAMILY_VALU] = "vector",     [FAMILY_DUAL] = "dual",
                                           [FAMILY_SALU] = "scalar",     [FAMILY_VMEM] = "vector-memory",
                                           [FAMILY_DS] = "lds",          [FAMILY_SMEM] = "scalar-memory",
                                           [FAMILY_MATRIX] = "matrix",   [FAMILY_CONVERSION] = "vector",
                                           [FAMILY_SPECIAL] = "special", [FAMILY_GENERIC] = "generic"};
    json_t *targets = json_array();

    for (u32 i = 0; processor_at(i); i++) {
        const Processor *processor = processor_at(i);
        const bool is_asked_for = options->cpu ? equals(options->cpu, processor->name) : !processor->is_sibling;
        if (is_asked_for && target_has(target_default(processor), row->feature))
            json_array_append_new(targets, json_string(processor->name));
    }
    if (json_array_size(targets) && options->json) {
        print_json_line(
            stdout, json_pack("{ss ss sO}", "opcode", row->name, "family", families[row->family], "targets", targets));
    } else if (json_array_size(targets)) {
        printf("%-44s %-13s", row->name, families[row->family]);
        for (size_t i = 0; i < json_array_size(targets); i++)
            printf(" %s", json_string_value(json_array_get(targets, i)));
        putchar('\n');
    }
    json_decref(targets);
}

static Status run(const Options *options)
{
    for (OperationId id = 0; id < OP_UNKNOWN; id++)
        print_operation(options, operation(id));
    return STATUS_OK;
}

const Command command_opcodes = {"opcodes",
                                 "",
                                 "List the operations that each target supports",
                                 "mirsim opcodes --mcpu gfx942",
                                 WITH_TARGET | WITH_JSON,
                                 0,
                                 0,
                                 run};
