#include "isa/mir/foreign.h"

#define NOT_MIR(kind, advice) "this is not MIR but " kind ": " advice
#define MAKE_MIR "give it to 'mirsim llc', or make MIR of it with 'llc -stop-after=PASS'"
#define BITCODE NOT_MIR("LLVM bitcode", "turn it into text with llvm-dis, then " MAKE_MIR)
#define UTF_16 NOT_MIR("UTF-16 text", "save it as UTF-8")
#define DUMP NOT_MIR("a dump from -print-after or -debug", "get the MIR at that point with 'llc -stop-after=PASS'")
#define IR NOT_MIR("LLVM IR", MAKE_MIR)
#define LAST_MIR "get the MIR behind it with 'llc -stop-after=branch-relaxation'"
#define ASSEMBLY NOT_MIR("assembly", LAST_MIR)
#define BODY NOT_MIR("a function's body alone", "indent it under the lines 'name: f' and 'body: |'")

typedef struct {
    const char *start, *advice;
} Sign;

static const Sign magic_numbers[] = {
    {"BC\xc0\xde", BITCODE},
    {"\xde\xc0\x17\x0b", BITCODE},
    {"\x1f\x8b", NOT_MIR("gzip data", "unpack it with gunzip")},
    {"\xfd\x37zXZ", NOT_MIR("xz data", "unpack it with unxz")},
    {"\x28\xb5\x2f\xfd", NOT_MIR("zstd data", "unpack it with unzstd")},
    {"PK\3\4", NOT_MIR("a zip archive", "unpack it with unzip")},
    {"\177ELF", NOT_MIR("an object file", LAST_MIR)},
    {"\xff\xfe", UTF_16},
    {"\xfe\xff", UTF_16},
};

/* The starts of lines, most telling first: a dump may hold IR, and both IR and assembly may hold anything. */
static const Sign lines[] = {
    {"# *** IR Dump ", DUMP},
    {"*** IR Dump ", DUMP},
    {"; *** IR Dump ", DUMP},
    {"# Machine code for function ", DUMP},
    {"define ", IR},
    {"declare ", IR},
    {"target triple", IR},
    {"; ModuleID", IR},
    {"bb.0", BODY},
    {".text", ASSEMBLY},
    {".amdgcn_target", ASSEMBLY},
    {".section", ASSEMBLY},
    {"s_endpgm", ASSEMBLY},
    {"s_setpc_b64", ASSEMBLY},
    {"s_waitcnt", ASSEMBLY},
    {"s_mov_b32", ASSEMBLY},
    {"v_mov_b32", ASSEMBLY},
};

const char *foreign_binary(const char *bytes, size_t length)
{
    for (u32 i = 0; i < COUNT(magic_numbers); i++) {
        const size_t size = strlen(magic_numbers[i].start);
        if (length >= size && !memcmp(bytes, magic_numbers[i].start, size))
            return magic_numbers[i].advice;
    }
    return NULL;
}

/* The first line that starts with the words, after its indentation; NULL if there is none. */
static const char *line_starting(const char *text, const char *words)
{
    for (const char *at = strstr(text, words); at; at = strstr(at + 1, words)) {
        const char *start = at;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;
        if (start == text || start[-1] == '\n')
            return at;
    }
    return NULL;
}

const char *foreign_text(const char *text, size_t *at)
{
    if (line_starting(text, "body:") || line_starting(text, "name:") || line_starting(text, "--- |"))
        return NULL;
    for (u32 i = 0; i < COUNT(lines); i++) {
        const char *line = line_starting(text, lines[i].start);
        if (line) {
            *at = (size_t)(line - text);
            return lines[i].advice;
        }
    }
    return NULL;
}
