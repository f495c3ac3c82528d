/* The reader's errors, and its tables of names. */
#include "isa/mir/reader.h"

void module_error(Module *module, size_t at, const char *message)
{
    enum { SHOWN = 100 };
    const char *text = module->text, *place = text + MIN(at, module->length), *start = text;
    u32 line = 1;

    for (const char *scanned = text; scanned < place; scanned++) {
        if (*scanned == '\n') {
            start = scanned + 1;
            line++;
        }
    }
    const char *shown = place - start > SHOWN ? place - SHOWN : start;
    module->error =
        arena_printf(&module->arena, "%s:%u:%u: error: %s\n%.*s\n%*s^", module->path, line, (u32)(place - start) + 1,
                     message, (int)MIN(strcspn(shown, "\n"), 2U * SHOWN), shown, (int)(place - shown), "");
}

void reader_fail(MirReader *reader, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    module_error(reader->module, at, arena_vprintf(&reader->scratch, format, arguments));
    va_end(arguments);
    longjmp(reader->failed, 1);
}

u32 reader_find_index(const Names *names, const char *key, size_t length)
{
    return (u32)(uintptr_t)names_find(names, key, length);
}

void reader_add_index(MirReader *reader, Names *names, const char *key, size_t length, u32 index)
{
    names_add(&reader->scratch, names, key, length,
              (void *)(uintptr_t)(index + 1)); /* NOLINT(performance-no-int-to-ptr) */
}

/* NULL where the name is no number, or one so large that a table up to it would be out of proportion to the function.
 */
static u32 *numbered_entry(MirReader *reader, const char *name, size_t length, u32 *number)
{
    u64 value = 0;

    for (size_t i = 0; i < length && value <= INT32_MAX; i++)
        value = (u8)(name[i] - '0') <= 9 ? value * 10 + (u8)(name[i] - '0') : UINT32_MAX;
    *number = value <= INT32_MAX ? (u32)value : 0;
    if (value > reader->largest_tabled)
        return NULL;
    while (reader->numbered_vregs.count <= value)
        PUSH(&reader->scratch, reader->numbered_vregs, 0);
    return &reader->numbered_vregs.at[value];
}

u32 reader_vreg(MirReader *reader, const char *name, size_t length)
{
    Function *function = reader->function;
    u32 number, *entry = numbered_entry(reader, name, length, &number);
    const u32 known = entry ? *entry : reader_find_index(&reader->vregs, name, length);

    if (known)
        return known - 1;
    const char *kept = arena_text(&reader->module->arena, name, length);
    function->next_vreg_number = MAX(function->next_vreg_number, number + 1);
    if (entry)
        *entry = function->vregs.count + 1;
    else
        reader_add_index(reader, &reader->vregs, kept, length, function->vregs.count);
    PUSH(&reader->module->arena, function->vregs, {.name = kept});
    return function->vregs.count - 1;
}

void reader_add_stack_object(MirReader *reader, StackObject object)
{
    const char *key = arena_printf(&reader->scratch, "%s.%u", object.is_fixed ? "fixed-stack" : "stack", object.id);

    reader_add_index(reader, &reader->stack_objects, key, strlen(key), reader->function->stack.count);
    PUSH(&reader->module->arena, reader->function->stack, object);
}
