#include "isa/object/object.h"

#include "isa/mir/read.h"
#include "isa/object/annotate.h"
#include "isa/object/entry.h"
#include "isa/object/instruction.h"

typedef struct {
    Arena arena;
    ObjectOptions options;
    CodeObject object;
    Entries entries;
    Symbols symbols;
} Translation;

static Target own_target(const Translation *t)
{
    Target target = target_default(t->object.processor);

    target.unaligned_access = t->object.os == OS_HSA;
    /* A function runs in the waves of the kernels that call it. */
    target_apply_attributes(&target, t->options.attributes);
    EACH(entry, t->entries)
        if (entry->descriptor)
            target_apply_attributes(&target, entry->descriptor->features);
    target_apply_attributes(&target, t->object.features);
    return target;
}

static const char *choose_targets(Translation *t)
{
    const Target own = own_target(t);

    EACH(entry, t->entries) {
        const Function *peer = t->options.peer ? module_find(t->options.peer, entry->name) : NULL;
        Target *target = &entry->stretch.target;
        entry->peer = peer && peer->target.processor ? peer : NULL;
        *target = entry->peer ? peer->target : own;
        if (target->processor != own.processor && !t->options.is_from_peer)
            return arena_printf(&t->arena, "the object is for %s, and '%s' is compared with code for %s",
                                own.processor->name, entry->name, target->processor->name);
        /* llc mixes the two processors' rules in such a descriptor. */
        if (target->processor != own.processor)
            entry->descriptor = NULL;
        if (entry->descriptor)
            target_apply_attributes(target, entry->descriptor->features);
    }
    return NULL;
}

/* mirsim's launch puts these where code objects 5 and 6 have them. */
static bool has_usual_hidden_arguments(const KernelMetadata *metadata)
{
    static const struct {
        const char *kind;
        u32 offset;
    } usual[] = {
        {"hidden_block_count_x", HIDDEN_BLOCK_COUNT},     {"hidden_block_count_y", HIDDEN_BLOCK_COUNT + 4},
        {"hidden_block_count_z", HIDDEN_BLOCK_COUNT + 8}, {"hidden_group_size_x", HIDDEN_GROUP_SIZE},
        {"hidden_group_size_y", HIDDEN_GROUP_SIZE + 2},   {"hidden_group_size_z", HIDDEN_GROUP_SIZE + 4},
        {"hidden_grid_dims", HIDDEN_GRID_DIMS},           {"hidden_dynamic_lds_size", HIDDEN_DYNAMIC_LDS_SIZE},
        {"hidden_private_base", HIDDEN_PRIVATE_BASE},     {"hidden_shared_base", HIDDEN_SHARED_BASE},
        {"hidden_queue_ptr", HIDDEN_QUEUE_PTR},
    };
    u32 end = 0;

    EACH(argument, metadata->explicit_arguments)
        end = MAX(end, argument->offset + argument->size);
    EACH(argument, metadata->hidden_arguments)
        for (u32 i = 0; i < COUNT(usual); i++)
            if (equals(argument->kind, usual[i].kind) &&
                argument->offset != round_up(end, sizeof(u64)) + usual[i].offset)
                return false;
    return true;
}

/* Such a kernel stops at once, as at any opcode that has no semantics. */
static void refuse_unusual_launch(Arena *arena, Entry *entry)
{
    const char *obstacle = entry->descriptor ? entry->descriptor->obstacle : NULL;

    if (entry->metadata && !has_usual_hidden_arguments(entry->metadata))
        obstacle = "LAUNCH_WITH_MOVED_HIDDEN_ARGUMENTS";
    if (obstacle && entry->code.at[0].inst) {
        entry->code.at[0].inst = inst_named(arena, obstacle);
        entry->code.at[0].successor = 0;
    }
}

static const char *translate(Translation *t, const char *bytes, size_t length)
{
    Arena *arena = &t->arena;
    const IrModule *source = t->options.peer ? &t->options.peer->ir : NEW(arena, IrModule, 1);
    const char *error = code_object_read(arena, bytes, length, &t->object) ?: find_entries(arena, &t->object, source, &t->entries) ?: choose_targets(t);
    Stretch **stretches = NEW(arena, Stretch *, t->entries.count);

    if (error)
        return error;
    if (!t->entries.count && !t->options.is_from_peer)
        return "it holds no code";
    t->symbols = (Symbols){arena, &t->object, source};
    for (u32 i = 0; i < t->entries.count; i++) {
        Entry *entry = &t->entries.at[i];
        stretches[i] = &entry->stretch;
        symbols_add_function(&t->symbols, entry->address, entry->name);
    }
    error = decode_stretches(arena, t->options.mc, stretches, t->entries.count);
    if (error)
        return error;
    EACH(entry, t->entries) {
        entry->code = code_translate(&t->symbols, &entry->stretch, entry->has_size);
        refuse_unusual_launch(arena, entry);
    }
    return NULL;
}

static u32 line_of(const CodeObject *object, u64 address)
{
    const ObjectRelocations marks = object->line_marks;
    const u32 after = first_relocation_from(marks, address + 1);

    if (!marks.count)
        return (u32)address;
    /* Of several marks at one address, the largest comes first, and is the line that made the bytes. */
    return (u32)relocation_at(marks, marks.at[after ? after - 1 : 0].address)->addend;
}

/* The runtime puts each argument where the metadata says. */
static const char *misplaced_argument(Arena *arena, const KernelMetadata *metadata, const IrSymbol *ir)
{
    for (u32 i = 0; i < MIN(metadata->explicit_arguments.count, ir->arguments.count); i++) {
        const u32 stated = metadata->explicit_arguments.at[i].offset, meant = ir->arguments.at[i].offset;
        if (stated != meant)
            return arena_printf(arena, "the metadata puts argument %u at offset %u, and its IR at %u", i + 1, stated,
                                meant);
    }
    return NULL;
}

static void finish_function(const Translation *t, const Entry *entry, Function *function)
{
    Arena *arena = &function->module->arena;
    Emission *emission = NEW(arena, Emission, 1);
    const CodeLine *line = entry->code.at;

    function->emission = emission;
    function->target = entry->stretch.target;
    function->line = line_of(&t->object, entry->stretch.address);
    EACH(block, function->blocks) {
        (*block)->line = line_of(&t->object, line->address);
        for (Inst *inst = (*block)->first; inst; inst = inst->next)
            inst->line = line_of(&t->object, line++->address);
    }
    if (entry->descriptor) {
        emission->allotment = arena_copy(arena, &entry->descriptor->allotment, sizeof(Allotment));
        function->mode = entry->descriptor->mode;
    }
    if (entry->metadata && function->ir) {
        const char *misplaced = misplaced_argument(arena, entry->metadata, function->ir);
        if (entry->peer && entry->peer->ir)
            emission->misplaced_argument = misplaced;
        else if (misplaced)
            function->module->error =
                arena_printf(arena, "%s: error: the arguments of '%s' overlap, or have gaps that no alignment explains",
                             function->module->path, function->name);
    }
    annotate(function, emission, entry->peer, t->options.is_from_peer);
    if (t->symbols.has_unnamed_variables && t->options.peer)
        emission->obstacle = "a variable whose name the object has lost";
    if (function->target.processor != t->object.processor)
        emission->obstacle = "code for another processor than its object's";
}

static Module *build_module(Translation *t, const char *path)
{
    const char *text = entries_text(&t->arena, t->entries, &t->symbols, t->options.peer);
    Module *module = module_parse(path, text, strlen(text));

    if (module->error || module->functions.count != t->entries.count) {
        const char *why = module->error ? strstr(module->error, "error: ") : NULL;
        Module *refusal =
            module_refused(path, arena_printf(&t->arena, "mirsim cannot make MIR of this code: %s",
                                              why ? why + strlen("error: ") : "it names a function oddly"));
        module_free(module);
        return refusal;
    }
    for (u32 i = 0; i < t->entries.count; i++)
        finish_function(t, &t->entries.at[i], module->functions.at[i]);
    return module;
}

Module *object_module(const char *path, const char *bytes, size_t length, ObjectOptions options)
{
    Translation t = {.options = options};
    const char *error = translate(&t, bytes, length);
    Module *module = error ? module_refused(path, error) : build_module(&t, path);

    arena_free(&t.arena);
    return module;
}
