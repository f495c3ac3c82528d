/* Writes a code object's functions as a MIR file. What an object does not state is the peer's, where there is one. */
#include "isa/mir/print.h"
#include "isa/mir/query.h"
#include "isa/object/entry.h"
#include "isa/object/frame.h"

#include <inttypes.h>

static void write_quoted(FILE *out, const char *text)
{
    fputc('\'', out);
    for (; *text; text++)
        fprintf(out, "%s%c", *text == '\'' ? "'" : "", *text);
    fputc('\'', out);
}

/* Less the variables whose values the object gives. */
static void write_peers_ir(FILE *out, const Symbols *symbols, const Module *peer)
{
    const char *line = peer->text + peer->ir_start, *end = peer->text + peer->ir_end;

    while (line < end) {
        const char *next = MIN(strchrnul(line, '\n'), end), *start = line + strspn(line, " "), *name = start + 1;
        if (start < next && (*start != '@' || !symbols_define(symbols, ir_read_name(symbols->arena, &name))))
            fprintf(out, "  %.*s\n", (int)(next - start), start);
        line = next + 1;
    }
}

static void write_module_facts(FILE *out, const CodeObject *object)
{
    static const char *const systems[] = {
        [OS_HSA] = "amdhsa", [OS_PAL] = "amdpal", [OS_MESA] = "mesa3d", [OS_NONE] = "unknown"};

    fprintf(out, "  target triple = \"amdgcn-amd-%s\"\n", systems[object->os]);
    if (object->version)
        fprintf(out, "  !llvm.module.flags = !{!0}\n  !0 = !{i32 1, !\"amdhsa_code_object_version\", i32 %u}\n",
                object->version);
}

/* A type that lands at the argument's offset, after one that ends at `end`. */
static void write_argument(FILE *out, const KernelArgument *argument, u32 end)
{
    const u32 size = argument->size;
    const bool is_scalar =
        size <= sizeof(u64) && size == round_up_to_power(size) && round_up(end, size) == argument->offset;
    u32 align = 1;

    while (round_up(end, align) < argument->offset && align <= argument->offset)
        align *= 2;
    if (!is_scalar)
        fprintf(out, "ptr addrspace(4) byref([%u x i8]) align %u", size, align);
    else if (equals(argument->kind, "global_buffer") && size == sizeof(u64))
        fputs("ptr addrspace(1)", out);
    else if (equals(argument->kind, "dynamic_shared_pointer") && size == sizeof(u32))
        fputs("ptr addrspace(3)", out);
    else
        fprintf(out, "i%u", size * 8);
}

static void write_definition(FILE *out, Arena *arena, const Entry *entry, u32 node)
{
    const KernelMetadata *metadata = entry->metadata ?: &(KernelMetadata){0};
    const u32 *block = metadata->required_block;
    u32 end = 0;

    fprintf(out, "  define %svoid %s(", is_launched(entry) ? "amdgpu_kernel " : "", ir_spelling(arena, entry->name));
    EACH(argument, metadata->explicit_arguments) {
        fputs(argument == metadata->explicit_arguments.at ? "" : ", ", out);
        write_argument(out, argument, end);
        end = argument->offset + argument->size;
    }
    fprintf(out, ") \"target-cpu\"=\"%s\" \"target-features\"=\"%s\"", entry->stretch.target.processor->name,
            target_attributes(arena, entry->stretch.target));
    if (entry->descriptor && entry->descriptor->declines_group_z)
        fprintf(out, " \"%s\"", launch_argument(ARG_GROUP_Z)->waiver);
    if (metadata->most_items)
        fprintf(out, " \"amdgpu-flat-work-group-size\"=\"1,%u\"", metadata->most_items);
    if (block[0])
        fprintf(out, " !reqd_work_group_size !%u", node);
    fputs(" {\n    ret void\n  }\n", out);
    if (block[0])
        fprintf(out, "  !%u = !{i32 %u, i32 %u, i32 %u}\n", node, block[0], block[1], block[2]);
}

static void write_ir(FILE *out, Entries entries, const Symbols *symbols, const Module *peer)
{
    enum { FIRST_FREE_NODE = 1 << 30 };

    fputs("--- |\n", out);
    if (peer && peer->ir_end > peer->ir_start)
        write_peers_ir(out, symbols, peer);
    else
        write_module_facts(out, symbols->object);
    write_data(out, symbols);
    for (u32 i = 0; i < entries.count; i++)
        if (!ir_find(symbols->source, entries.at[i].name))
            write_definition(out, symbols->arena, &entries.at[i], FIRST_FREE_NODE + i);
    fputs("...\n", out);
}

static void write_stack(FILE *out, const Function *peer, bool is_fixed)
{
    bool is_first = true;

    EACH(object, peer->stack) {
        if (object->is_fixed != is_fixed)
            continue;
        if (is_first)
            fputs(is_fixed ? "fixedStack:\n" : "stack:\n", out);
        is_first = false;
        const char *sized = object->is_variable ? "variable-sized" : "default";
        fprintf(out, "  - { id: %u, type: %s, offset: %" PRId64 ", size: %u, alignment: %u, stack-id: %s, name: ",
                object->id, object->is_spill ? "spill-slot" : sized, object->offset, object->size, object->align,
                object->in_registers ? "sgpr-spill" : "default");
        write_quoted(out, object->name);
        fputs(" }\n", out);
    }
}

static const char *truth(u32 value) { return value ? "true" : "false"; }

static void write_mode(FILE *out, u32 mode)
{
    fprintf(out,
            "  mode: { ieee: %s, dx10-clamp: %s, fp32-input-denormals: %s, fp32-output-denormals: %s,\n"
            "          fp64-fp16-input-denormals: %s, fp64-fp16-output-denormals: %s }\n",
            truth(mode >> MODE_IEEE & 1), truth(mode >> MODE_DX10_CLAMP & 1),
            truth(mode >> MODE_DENORM_F32 & DENORM_KEEPS_INPUTS), truth(mode >> MODE_DENORM_F32 & DENORM_KEEPS_OUTPUTS),
            truth(mode >> MODE_DENORM_F64 & DENORM_KEEPS_INPUTS),
            truth(mode >> MODE_DENORM_F64 & DENORM_KEEPS_OUTPUTS));
}

static void write_arguments(FILE *out, Arena *arena, const ArgumentPlace *places)
{
    fputs("  argumentInfo: {", out);
    for (Argument argument = 0; argument < ARG_COUNT; argument++)
        if (places[argument].reg.bits)
            fprintf(out, "\n    %s: { reg: '%s', mask: %u },", launch_argument(argument)->key,
                    phys_text(arena, places[argument].reg), places[argument].mask);
    fputs(" }\n", out);
}

static void write_launch(FILE *out, Arena *arena, const Entry *entry)
{
    const Descriptor *descriptor = entry->descriptor;
    const Function *peer = entry->peer;

    if (!descriptor && !peer)
        return;
    fprintf(out, "  ldsSize: %u\n  numKernargPreloadSGPRs: %u\n",
            descriptor ? MIN(descriptor->allotment.lds_bytes, (u32)INT32_MAX) : peer->lds_size,
            descriptor ? descriptor->preloaded_sgprs : peer->preloaded_sgprs);
    write_arguments(out, arena, descriptor ? descriptor->arguments : peer->arguments);
    write_mode(out, descriptor ? descriptor->mode : peer->mode);
}

static void write_function(FILE *out, Arena *arena, const Entry *entry)
{
    const Function *peer = entry->peer, *frame = peer && function_frame_is_lowered(peer) ? peer : NULL;

    fputs("---\nname: ", out);
    write_quoted(out, entry->name);
    fprintf(out, "\nisSSA: false\nframeInfo: { stackSize: %u, maxCallFrameSize: 0 }\n",
            MIN(evident_frame_size(entry), (u32)INT32_MAX));
    if (frame) {
        write_stack(out, frame, true);
        write_stack(out, frame, false);
    }
    fprintf(out, "machineFunctionInfo:\n  isEntryFunction: %s\n  scratchRSrcReg: '%s'\n  stackPtrOffsetReg: '%s'\n",
            truth(is_launched(entry)),
            phys_text(arena, frame && !entry->descriptor ? frame->scratch_rsrc : scratch_descriptor(entry)),
            phys_text(arena, frame ? frame->stack_pointer : phys_reg(UNIT_STACK_POINTER, 32)));
    if (peer)
        fprintf(out, "  explicitKernArgSize: %u\n  highBitsOf32BitAddress: %u\n", peer->explicit_kernarg_size,
                peer->high_address_bits);
    write_launch(out, arena, entry);
    fputs("body: |\n", out);
    code_print(out, entry->code);
    fputs("...\n", out);
}

const char *entries_text(Arena *arena, Entries entries, const Symbols *symbols, const Module *peer)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    write_ir(out, entries, symbols, peer);
    EACH(entry, entries)
        write_function(out, arena, entry);
    return arena_adopt_stream(arena, out, &buffer);
}
