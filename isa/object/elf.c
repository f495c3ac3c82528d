#include "isa/object/elf.h"

#include <ctype.h>
#include <gelf.h>
#include <stdlib.h>

/* AMDGPUUsage, ELF Code Object. */
enum { ABI_HSA = 64, ABI_PAL, ABI_MESA };
enum { MACHINE_MASK = 0xff, XNACK_SHIFT = 8, SRAM_ECC_SHIFT = 10, FEATURE_MASK = 3, FEATURE_OFF = 2 };
enum { NOTE_METADATA = 32, SECTION_OF_LDS = 0xff00, TYPE_KERNEL_WITH_HEADER = 10 };
enum { ABI_VERSION_4 = 2, LARGEST_SECTION = 1 << 30 };

static const char *const machines[MACHINE_MASK + 1] = {
    [0x28] = "gfx801",       [0x29] = "gfx802",          [0x2a] = "gfx803",          [0x2b] = "gfx810",
    [0x2c] = "gfx900",       [0x2d] = "gfx902",          [0x2e] = "gfx904",          [0x2f] = "gfx906",
    [0x30] = "gfx908",       [0x31] = "gfx909",          [0x32] = "gfx90c",          [0x33] = "gfx1010",
    [0x34] = "gfx1011",      [0x35] = "gfx1012",         [0x36] = "gfx1030",         [0x37] = "gfx1031",
    [0x38] = "gfx1032",      [0x39] = "gfx1033",         [0x3c] = "gfx805",          [0x3d] = "gfx1035",
    [0x3e] = "gfx1034",      [0x3f] = "gfx90a",          [0x40] = "gfx940",          [0x41] = "gfx1100",
    [0x42] = "gfx1013",      [0x43] = "gfx1150",         [0x44] = "gfx1103",         [0x45] = "gfx1036",
    [0x46] = "gfx1101",      [0x47] = "gfx1102",         [0x48] = "gfx1200",         [0x4a] = "gfx1151",
    [0x4b] = "gfx941",       [0x4c] = "gfx942",          [0x4e] = "gfx1201",         [0x4f] = "gfx950",
    [0x51] = "gfx9-generic", [0x52] = "gfx10-1-generic", [0x53] = "gfx10-3-generic", [0x54] = "gfx11-generic",
    [0x55] = "gfx1152",      [0x58] = "gfx1153",         [0x59] = "gfx12-generic",   [0x5f] = "gfx9-4-generic"};

typedef struct {
    Arena *arena;
    Elf *elf;
    CodeObject *object;
    size_t section_count;
    const Section **loaded; /* by a section's number */
} ElfReader;

static const char *broken(const ElfReader *reader, const char *part)
{
    const int error = elf_errno();

    return arena_printf(reader->arena, "the object is broken or truncated: cannot read %s%s%s", part, error ? ": " : "",
                        error ? elf_errmsg(error) : "");
}

static const char *printable(Arena *arena, const char *name)
{
    char *copy = arena_text(arena, name, strlen(name));

    for (char *at = copy; *at; at++)
        if (iscntrl((u8)*at))
            *at = '?';
    return copy;
}

static const char *read_header(ElfReader *reader, const GElf_Ehdr *header)
{
    static const Os systems[] = {[ABI_HSA] = OS_HSA, [ABI_PAL] = OS_PAL, [ABI_MESA] = OS_MESA};
    CodeObject *object = reader->object;
    const u32 machine = header->e_flags & MACHINE_MASK, abi = header->e_ident[EI_OSABI];
    const u32 version = header->e_ident[EI_ABIVERSION];

    if (header->e_machine != EM_AMDGPU || header->e_ident[EI_CLASS] != ELFCLASS64)
        return "this object is not for AMDGPU; a host's may embed one, which 'llvm-objdump --offloading' extracts";
    if (header->e_type != ET_REL && header->e_type != ET_DYN)
        return "a code object is relocatable or shared, and this is neither";
    object->is_linked = header->e_type == ET_DYN;
    object->os = abi >= ABI_HSA && abi <= ABI_MESA ? systems[abi] : OS_NONE;
    object->processor = machines[machine] ? processor_find(machines[machine]) : NULL;
    if (!object->processor)
        return arena_printf(reader->arena, "mirsim has no target for this object's processor, number %#x", machine);
    object->features = "";
    if (object->os != OS_HSA)
        return NULL;
    if (version < ABI_VERSION_4)
        return "mirsim reads code objects of version 4 and later";
    object->version = (version - ABI_VERSION_4 + 4) * 100;
    object->features = arena_printf(
        reader->arena, "%s%s", (header->e_flags >> XNACK_SHIFT & FEATURE_MASK) == FEATURE_OFF ? ",-xnack" : "",
        (header->e_flags >> SRAM_ECC_SHIFT & FEATURE_MASK) == FEATURE_OFF ? ",-sramecc" : "");
    return NULL;
}

static bool holds_program(const GElf_Shdr *header)
{
    return header->sh_flags & SHF_ALLOC && (header->sh_type == SHT_PROGBITS || header->sh_type == SHT_NOBITS ||
                                            header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY);
}

static const char *read_section(ElfReader *reader, Elf_Scn *from, const GElf_Shdr *header, size_t names)
{
    CodeObject *object = reader->object;
    const size_t number = elf_ndxscn(from);
    const char *name = elf_strptr(reader->elf, names, header->sh_name);
    const bool has_bytes = header->sh_type != SHT_NOBITS && header->sh_size;
    const Elf_Data *data = has_bytes ? elf_rawdata(from, NULL) : NULL;

    if (!name || (has_bytes && (!data || !data->d_buf || data->d_size != header->sh_size)))
        return broken(reader, "a section");
    if (header->sh_size > LARGEST_SECTION || header->sh_addr > INT64_MAX)
        return "a section is larger than the limit of 1 GiB, or lies outside memory";
    Section *section = &object->sections.at[object->sections.count++];
    *section = (Section){printable(reader->arena, name),
                         object->is_linked ? header->sh_addr : (u64)number << 32,
                         header->sh_size,
                         data ? data->d_buf : NULL,
                         header->sh_flags & SHF_EXECINSTR && data,
                         header->sh_flags & SHF_WRITE && !starts_with(name, ".data.rel.ro")};
    reader->loaded[number] = section;
    return NULL;
}

static SymbolKind kind_of_type(u32 type)
{
    if (type == STT_FUNC || type == TYPE_KERNEL_WITH_HEADER)
        return SYMBOL_FUNCTION;
    return type == STT_OBJECT ? SYMBOL_DATA : SYMBOL_LABEL;
}

/* llc gives a dso_local symbol a twin, .Lname$local, which stands for it. */
static const char *symbol_name(Arena *arena, const char *name)
{
    static const char twin[] = "$local";

    if (ends_with(name, twin) && skip_prefix(&name, ".L"))
        name = arena_text(arena, name, strlen(name) - strlen(twin));
    return printable(arena, name);
}

/* One that lies in nothing that is loaded counts as undefined. */
static bool read_symbol(const ElfReader *reader, Elf_Scn *table, size_t index, ObjectSymbol *symbol)
{
    GElf_Shdr header;
    GElf_Sym entry;

    if (!table || index > INT32_MAX || !gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)index, &entry))
        return false;
    const char *name = elf_strptr(reader->elf, header.sh_link, entry.st_name);
    const Section *section = entry.st_shndx < reader->section_count ? reader->loaded[entry.st_shndx] : NULL;
    if (!name)
        return false;
    *symbol = (ObjectSymbol){symbol_name(reader->arena, name), SYMBOL_UNDEFINED, .size = entry.st_size};
    if (entry.st_shndx == SECTION_OF_LDS)
        symbol->kind = SYMBOL_LDS;
    if (!section)
        return true;
    symbol->kind = kind_of_type(GELF_ST_TYPE(entry.st_info));
    symbol->has_header = GELF_ST_TYPE(entry.st_info) == TYPE_KERNEL_WITH_HEADER;
    symbol->address = entry.st_value + (reader->object->is_linked ? 0 : section->address);

    const u64 offset = symbol->address - section->address;
    return symbol->kind == SYMBOL_LABEL || (offset <= section->size && symbol->size <= section->size - offset);
}

static const char *read_symbols(ElfReader *reader, Elf_Scn *table, const GElf_Shdr *header)
{
    ObjectSymbol symbol;

    for (size_t i = 1; i < header->sh_size / sizeof(Elf64_Sym); i++) {
        if (!read_symbol(reader, table, i, &symbol))
            return broken(reader, "a symbol");
        if (*symbol.name && symbol.kind <= SYMBOL_DATA)
            PUSH(reader->arena, reader->object->symbols, symbol);
    }
    return NULL;
}

/* A mark's addend becomes its line. Any other relocation of no type means nothing. */
static void add_relocation(ElfReader *reader, ObjectRelocation relocation)
{
    const char *line = relocation.symbol.name;

    if (relocation.type != RELOCATION_NONE) {
        PUSH(reader->arena, reader->object->relocations, relocation);
    } else if (skip_prefix(&line, LINE_MARK)) {
        relocation.addend = strtol(line, NULL, 10);
        PUSH(reader->arena, reader->object->line_marks, relocation);
    }
}

static const char *read_relocations(ElfReader *reader, Elf_Scn *table, const GElf_Shdr *header)
{
    CodeObject *object = reader->object;
    const Section *patched = header->sh_info < reader->section_count ? reader->loaded[header->sh_info] : NULL;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Rela entry;

    /* A linker has applied all but those that are loaded. */
    if (object->is_linked ? !(header->sh_flags & SHF_ALLOC) : !patched)
        return NULL;
    const u64 base = patched && !object->is_linked ? patched->address : 0;
    for (size_t i = 0; i < header->sh_size / sizeof(Elf64_Rela); i++) {
        if (!gelf_getrela(data, (int)i, &entry))
            return broken(reader, "a relocation");
        ObjectRelocation relocation = {entry.r_offset + base, (u32)GELF_R_TYPE(entry.r_info), {""}, entry.r_addend};
        if (GELF_R_SYM(entry.r_info) && !read_symbol(reader, elf_getscn(reader->elf, header->sh_link),
                                                     GELF_R_SYM(entry.r_info), &relocation.symbol))
            return broken(reader, "a relocation's symbol");
        add_relocation(reader, relocation);
    }
    return NULL;
}

/* Outside HSA, an addend lies in the word that is patched. */
static const char *read_bare_relocations(ElfReader *reader, Elf_Scn *table, const GElf_Shdr *header)
{
    const Section *patched = header->sh_info < reader->section_count ? reader->loaded[header->sh_info] : NULL;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Rel entry;

    if (reader->object->is_linked)
        return "mirsim reads a linked object only if its relocations state their addends";
    for (size_t i = 0; patched && i < header->sh_size / sizeof(Elf64_Rel); i++) {
        if (!gelf_getrel(data, (int)i, &entry))
            return broken(reader, "a relocation");
        ObjectRelocation relocation = {entry.r_offset + patched->address, (u32)GELF_R_TYPE(entry.r_info)};
        i32 addend = 0;
        const bool has_word =
            patched->bytes && patched->size >= sizeof addend && entry.r_offset <= patched->size - sizeof addend;
        if ((!has_word && relocation.type != RELOCATION_NONE) ||
            !read_symbol(reader, elf_getscn(reader->elf, header->sh_link), GELF_R_SYM(entry.r_info),
                         &relocation.symbol))
            return broken(reader, "a relocation");
        if (has_word)
            memcpy(&addend, patched->bytes + entry.r_offset, sizeof addend);
        relocation.addend = addend;
        add_relocation(reader, relocation);
    }
    return NULL;
}

static const char *read_notes(ElfReader *reader, Elf_Scn *section)
{
    static const char owner[] = "AMDGPU";
    Elf_Data *data = elf_getdata(section, NULL);
    size_t at = 0, name, contents;
    GElf_Nhdr note;

    if (!data)
        return broken(reader, "a note");
    while (at < data->d_size) {
        const u8 *bytes = data->d_buf;
        at = gelf_getnote(data, at, &note, &name, &contents);
        if (!at)
            return broken(reader, "a note");
        if (note.n_type != NOTE_METADATA || note.n_namesz != sizeof owner ||
            memcmp(bytes + name, owner, sizeof owner) != 0)
            continue;
        /* A linker puts the notes of its inputs one after another. */
        CodeObject *object = reader->object;
        u8 *all = arena_alloc(reader->arena, object->metadata_size + note.n_descsz);
        if (object->metadata)
            memcpy(all, object->metadata, object->metadata_size);
        memcpy(all + object->metadata_size, bytes + contents, note.n_descsz);
        object->metadata = all;
        object->metadata_size += note.n_descsz;
    }
    return NULL;
}

static const char *read_table(ElfReader *reader, Elf_Scn *section, const GElf_Shdr *header, u32 symbol_table)
{
    if (header->sh_type == symbol_table)
        return read_symbols(reader, section, header);
    if (header->sh_type == SHT_RELA)
        return read_relocations(reader, section, header);
    if (header->sh_type == SHT_REL)
        return read_bare_relocations(reader, section, header);
    return header->sh_type == SHT_NOTE ? read_notes(reader, section) : NULL;
}

static const char *read_sections(ElfReader *reader)
{
    const char *error = NULL;
    u32 symbol_table = SHT_DYNSYM;
    GElf_Shdr header;
    size_t names;

    if (elf_getshdrnum(reader->elf, &reader->section_count) || !reader->section_count ||
        elf_getshdrstrndx(reader->elf, &names))
        return broken(reader, "its list of sections");
    reader->loaded = NEW(reader->arena, const Section *, reader->section_count);
    reader->object->sections.at = NEW(reader->arena, Section, reader->section_count);
    for (size_t i = 1; i < reader->section_count && !error; i++) {
        Elf_Scn *section = elf_getscn(reader->elf, i);
        if (!gelf_getshdr(section, &header))
            return broken(reader, "its list of sections");
        if (header.sh_type == SHT_SYMTAB)
            symbol_table = SHT_SYMTAB;
        if (holds_program(&header))
            error = read_section(reader, section, &header, names);
    }
    for (size_t i = 1; i < reader->section_count && !error; i++) {
        Elf_Scn *section = elf_getscn(reader->elf, i);
        error = read_table(reader, section, gelf_getshdr(section, &header), symbol_table);
    }
    return error;
}

static int order(u64 a, u64 b) { return (a > b) - (a < b); }

static int symbols_by_address(const void *a, const void *b)
{
    const ObjectSymbol *first = a, *second = b;
    return order(first->address, second->address) ?: strcmp(first->name, second->name);
}

static int relocations_by_address(const void *a, const void *b)
{
    const ObjectRelocation *first = a, *second = b;
    return order(first->address, second->address) ?: order((u64)second->addend, (u64)first->addend);
}

static void sort_relocations(ObjectRelocations list)
{
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, relocations_by_address);
}

/* As hipcc writes them, plain or compressed. */
static bool is_bundle(const char *bytes, size_t length)
{
    static const char *const magics[] = {"__CLANG_OFFLOAD_BUNDLE__", "CCOB"};

    for (u32 i = 0; i < COUNT(magics); i++)
        if (length >= strlen(magics[i]) && !memcmp(bytes, magics[i], strlen(magics[i])))
            return true;
    return false;
}

const char *code_object_read(Arena *arena, const char *bytes, size_t length, CodeObject *object)
{
    GElf_Ehdr header;

    *object = (CodeObject){0};
    if (is_bundle(bytes, length))
        return "this is a bundle of code objects: take one out with 'clang-offload-bundler --unbundle'";
    if (!is_elf(bytes, length))
        return "this is no code object: it does not start as an ELF file does";
    elf_version(EV_CURRENT);
    elf_errno();
    ElfReader reader = {arena, elf_memory(arena_copy(arena, bytes, length), length), object};
    const char *error = reader.elf && gelf_getehdr(reader.elf, &header)
                            ? read_header(&reader, &header) ?: read_sections(&reader)
                            : broken(&reader, "its header");
    EACH(section, object->sections)
        if (section->bytes)
            section->bytes = arena_copy(arena, section->bytes, section->size);
    elf_end(reader.elf);
    if (object->symbols.count)
        qsort(object->symbols.at, object->symbols.count, sizeof(ObjectSymbol), symbols_by_address);
    sort_relocations(object->relocations);
    sort_relocations(object->line_marks);
    return error;
}

const Section *section_at(const CodeObject *object, u64 address)
{
    const Section *ending = NULL;

    EACH(section, object->sections) {
        if (address - section->address < section->size)
            return section;
        if (address == section->address + section->size)
            ending = section;
    }
    return ending;
}

#define RETURN_FIRST_FROM(list, wanted) \
    u32 low = 0, high = (list).count; \
    while (low < high) { \
        const u32 middle = (low + high) / 2; \
        if ((list).at[middle].address < (wanted)) \
            low = middle + 1; \
        else \
            high = middle; \
    } \
    return low

u32 first_symbol_from(const CodeObject *object, u64 address) { RETURN_FIRST_FROM(object->symbols, address); }
u32 first_relocation_from(ObjectRelocations relocations, u64 address) { RETURN_FIRST_FROM(relocations, address); }

const ObjectRelocation *relocation_at(ObjectRelocations relocations, u64 address)
{
    const u32 place = first_relocation_from(relocations, address);
    return place < relocations.count && relocations.at[place].address == address ? &relocations.at[place] : NULL;
}
