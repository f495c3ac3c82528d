/* Scalar loads and stores, through a pointer or a descriptor. */
#include "tests/operations/accesses.h"

#include <stdlib.h>

enum { DATA = 16 };

static void check_access(Check *c, const char *name, const char *form)
{
    const char *count = strrchr(name, 'X');
    const u32 words = count ? (u32)strtoul(count + 1, NULL, 10) : 1;
    const u32 immediate = strstr(form, "IMM") ? draw(c, 256) * 4 : 0,
              offset = strstr(form, "SGPR") ? draw(c, 256) * 4 : 0;
    const u32 start = immediate + offset;
    /* What lies past a descriptor's end reads as 0. */
    const u32 inside = strstr(name, "BUFFER") && draw(c, 2) ? draw(c, words) : words;
    const char *operands[ROLE_COUNT] = {
        [ROLE_DST] = registers('s', DATA, words * 32),      [ROLE_DATA0] = registers('s', DATA, words * 32),
        [ROLE_SADDR] = registers('s', DESCRIPTOR, 64),      [ROLE_RSRC] = registers('s', DESCRIPTOR, 128),
        [ROLE_SOFFSET] = registers('s', SCALAR_OFFSET, 32), [ROLE_OFFSET0] = number(immediate)};
    const char *code = instruction(opcode_named("%s%s", name, form), operands);

    begin(c, "gfx942");
    give_descriptor(c, 0, start + inside * 4);
    give_scalar(c, SCALAR_OFFSET, 32, offset);
    if (strstr(name, "BUFFER_STORE")) {
        run_to_error(c, "unsupported", code);
        return;
    }
    for (u32 i = 0; i < words; i++) {
        if (strstr(name, "STORE"))
            expect_memory(c, start + i * 4, 4, scalar(c, DATA + i, 32));
        else
            expect_scalar(c, DATA + i, 32, i < inside ? memory(c, start + i * 4, 4) : 0);
    }
    run(c, "%s", code);
}

/* Unlike words, these may start at any multiple of their size. */
static void check_narrow_load(Check *c, const char *name)
{
    const u32 bytes = ends_with(name, "8") ? 1 : 2, immediate = draw(c, 256) * bytes, offset = draw(c, 256) * bytes;

    begin(c, "gfx1200");
    give_descriptor(c, 0, immediate + offset + bytes);
    give_scalar(c, SCALAR_OFFSET, 32, offset);
    const Integer value = memory(c, immediate + offset, bytes);
    expect_scalar(c, DATA, 32, strstr(name, "_I") ? signed_field(value, 0, bytes * 8) : value);
    run(c, "s[16] = %s_SGPR_IMM %s, s[2], %u, 0", name, strstr(name, "BUFFER") ? "s[4:7]" : "s[4:5]", immediate);
}

void check_scalar_memory(Check *c)
{
    static const char *const forms[] = {"_IMM", "_SGPR", "_SGPR_IMM"};

    EACH_ROW(id, c, "S_(BUFFER_)?(LOAD|STORE)_DWORD.*")
        for (u32 form = 0; form < COUNT(forms); form++)
            check_access(c, operation(*id)->name, forms[form]);
    EACH_ROW(id, c, "S_(BUFFER_)?LOAD_[IU](8|16)")
        for (u32 round = 0; round < 4; round++)
            check_narrow_load(c, operation(*id)->name);
}
