#include "sim/driver/input_file.h"

#include "isa/mir/read.h"
#include "sim/driver/ir_program.h"
#include "sim/driver/object_program.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A kind of file that holds a program. */
typedef struct {
    const char *suffix;
    const char *magic; /* the bytes that it starts with, whatever its name; may be NULL */
    /* Gets the file's bytes. Returns a module to free, whose functions need have no targets yet. */
    Module *(*load)(InputFile file, TargetName target);
} ProgramKind;

static Module *load_mir(InputFile file, TargetName target)
{
    (void)target;
    return module_parse(file.path, file.text, file.length);
}

/* The first is also that of a file which fits none. */
static const ProgramKind kinds[] = {
    {".mir", NULL, load_mir},         {".ll", NULL, load_ir},         {".bc", "BC\xc0\xde", load_ir},
    {".s", NULL, load_assembly},      {".S", NULL, load_assembly},    {".asm", NULL, load_assembly},
    {".amdgcn", NULL, load_assembly}, {".o", "\177ELF", load_object}, {".hsaco", NULL, load_object},
    {".co", NULL, load_object},
};

static const ProgramKind *kind_of(InputFile file)
{
    for (const ProgramKind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (kind->magic && file.length >= strlen(kind->magic) && !memcmp(file.text, kind->magic, strlen(kind->magic)))
            return kind;
    for (const ProgramKind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (ends_with(file.path, kind->suffix))
            return kind;
    return kinds;
}

Module *read_program(InputFile file, TargetName expected)
{
    const char *failure = NULL;
    char *bytes = NULL;

    if (!file.text)
        file.text = bytes = read_input_file(file.path, &file.length, &failure);
    Module *module = file.text ? kind_of(file)->load(file, expected) : module_refused(file.path, failure);
    free(bytes);
    return module;
}

TargetName target_of_first(Arena *arena, const Module *module, TargetName otherwise)
{
    if (module->error || !module->functions.count || !module->functions.at[0]->target.processor)
        return otherwise;
    const Target target = module->functions.at[0]->target;
    return (TargetName){target.processor->name, target_attributes(arena, target)};
}

Module *load_program(InputFile file, TargetName target)
{
    Module *module = read_program(file, target);

    if (!module->error)
        module_set_targets(module, target.cpu, target.attributes);
    if (!module->error)
        load_inline_assembly(module);
    return module;
}

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

/* What cannot be read is an input too, so that it ends in an error. */
static bool is_input(const FTSENT *entry, bool with_ir)
{
    const bool is_ir = ends_with(entry->fts_name, ".ll") || ends_with(entry->fts_name, ".bc");
    const bool is_wanted = ends_with(entry->fts_name, ".mir") || (with_ir && is_ir);
    const bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS;

    return (is_wanted && is_file) || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR;
}

static void search_folder(Arena *arena, Strings *found, const char *folder, bool with_ir)
{
    char *roots[] = {arena_text(arena, folder, strlen(folder)), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);

    if (!walk)
        return;
    for (const FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk))
        if (is_input(entry, with_ir))
            PUSH(arena, *found, arena_text(arena, entry->fts_path, entry->fts_pathlen));
    fts_close(walk);
}

static bool is_folder(const char *path)
{
    struct stat kind;
    return !stat(path, &kind) && S_ISDIR(kind.st_mode);
}

Strings find_inputs(Arena *arena, Strings paths, bool with_ir)
{
    Strings found = {0};

    EACH(path, paths) {
        const u32 earlier = found.count;
        if (is_folder(*path))
            search_folder(arena, &found, *path, with_ir);
        if (found.count == earlier)
            PUSH(arena, found, *path);
    }
    return found;
}

const char *folder_error(Arena *arena, const char *path)
{
    if (equals(path, "-") || !is_folder(path))
        return NULL;
    if (access(path, R_OK | X_OK))
        return arena_printf(arena, "%s: error: cannot read the folder: %s", path, strerror(errno));
    return arena_printf(arena, "%s: error: the folder holds no .mir file, or .ll file for llc", path);
}
