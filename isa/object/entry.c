/* Finds a code object's functions, and their descriptors. */
#include "isa/object/entry.h"

#define DESCRIPTOR_SUFFIX ".kd"

typedef struct {
    const char *name;
    Descriptor descriptor;
    const KernelMetadata *metadata;
} Kernel;

typedef struct {
    Arena *arena;
    const CodeObject *object;
    const IrModule *source;
    Names kernels; /* by the bytes of their address */
    Names names;
    Entries *entries;
} Finder;

static const char *add_kernel(Finder *finder, const ObjectSymbol *symbol, const Names *metadata)
{
    Arena *arena = finder->arena;
    const CodeObject *object = finder->object;
    const Section *section = section_at(object, symbol->address);
    const char *name = arena_text(arena, symbol->name, strlen(symbol->name) - strlen(DESCRIPTOR_SUFFIX));

    if (!section || !section->bytes || section->address + section->size - symbol->address < DESCRIPTOR_BYTES)
        return arena_printf(arena, "the descriptor of '%s' is cut short", name);
    Kernel *kernel = NEW(arena, Kernel, 1);
    *kernel =
        (Kernel){name, descriptor_read(arena, section->bytes + (symbol->address - section->address), object->processor),
                 names_get(metadata, symbol->name)};

    const u64 field = symbol->address + DESCRIPTOR_ENTRY_FIELD;
    const ObjectRelocation *relocation = relocation_at(object->relocations, field);
    u64 *entry = NEW(arena, u64, 1);
    *entry = symbol->address + (u64)kernel->descriptor.entry_offset;
    if (relocation)
        *entry = relocation->symbol.address + (u64)relocation->addend - DESCRIPTOR_ENTRY_FIELD;
    const u32 place = first_symbol_from(object, *entry);
    section = section_at(object, *entry);
    if (!section || !section->is_code || place == object->symbols.count || object->symbols.at[place].address != *entry)
        return arena_printf(arena, "the descriptor of '%s' points at no function", name);
    if (names_find(&finder->kernels, (const char *)entry, sizeof *entry))
        return arena_printf(arena, "the descriptor of '%s' points at another kernel's code", name);
    names_add(arena, &finder->kernels, (const char *)entry, sizeof *entry, kernel);
    return NULL;
}

static bool is_alias(const IrModule *source, const char *name)
{
    const IrSymbol *symbol = names_get(&source->by_name, name);
    return symbol && symbol->aliasee;
}

static void add_entry(Finder *finder, const Section *section, const ObjectSymbol *symbol, const Kernel *kernel)
{
    Entries *entries = finder->entries;
    const char *name = kernel ? kernel->name : symbol_ir_name(symbol);
    const u64 room = section->address + section->size - symbol->address;
    const u64 size = symbol->size ? MIN(symbol->size, room) : room;
    const bool has_header = symbol->has_header || (kernel && kernel->descriptor.preloaded_sgprs);
    const u64 skipped = has_header ? MIN(size, ENTRY_HEADER_BYTES) : 0, start = symbol->address + skipped;

    /* One without a size ends where the next starts. */
    if (entries->count && !LAST(*entries).has_size) {
        Stretch *last = &LAST(*entries).stretch;
        last->size = MIN(last->size, MAX(symbol->address, last->address) - last->address);
    }
    if (names_get(&finder->names, name) || !*name)
        name = arena_printf(finder->arena, "%s.%u", name, entries->count);
    names_add(finder->arena, &finder->names, name, strlen(name), entries);
    PUSH(finder->arena, *entries,
         {name, symbol->address, symbol->size, kernel ? &kernel->descriptor : NULL, kernel ? kernel->metadata : NULL,
          .stretch = {.bytes = section->bytes + (start - section->address), .address = start, .size = size - skipped}});
}

static void add_functions(Finder *finder)
{
    const CodeObject *object = finder->object;

    EACH(symbol, object->symbols) {
        const Section *section = section_at(object, symbol->address);
        const Kernel *kernel = names_find(&finder->kernels, (const char *)&symbol->address, sizeof symbol->address);
        const bool is_repeated = finder->entries->count && LAST(*finder->entries).address == symbol->address;
        if (section && section->is_code && (kernel || symbol->kind == SYMBOL_FUNCTION) && !is_repeated &&
            !is_alias(finder->source, symbol->name))
            add_entry(finder, section, symbol, kernel);
    }
}

/* Code that declares no function is one, named for its first label. */
static void add_bare_code(Finder *finder)
{
    const CodeObject *object = finder->object;

    EACH(section, object->sections) {
        const u32 place = first_symbol_from(object, section->address);
        const bool has_label = place < object->symbols.count && object->symbols.at[place].address == section->address;
        if (section->is_code)
            add_entry(finder, section,
                      &(ObjectSymbol){has_label ? object->symbols.at[place].name : "code", .address = section->address},
                      NULL);
    }
}

const char *find_entries(Arena *arena, const CodeObject *object, const IrModule *source, Entries *entries)
{
    Finder finder = {arena, object, source, .entries = entries};
    Names metadata = {0};
    const char *error = metadata_read(arena, object, &metadata);

    EACH(symbol, object->symbols)
        if (!error && object->os == OS_HSA && symbol->kind == SYMBOL_DATA && ends_with(symbol->name, DESCRIPTOR_SUFFIX))
            error = add_kernel(&finder, symbol, &metadata);
    if (error)
        return error;
    add_functions(&finder);
    if (!entries->count)
        add_bare_code(&finder);
    return NULL;
}
