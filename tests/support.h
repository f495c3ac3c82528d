/* What the suites share. Each test is a process of its own, so its arena lasts as long as it does. */
#pragma once

#include "sim/driver/llc/process.h"
#include "sim/exec/grid.h"
#include "sim/verify/verify.h"
#include "tests/text.h"

Module *parsed(const char *text);
/* `cpu` may go on with attributes, as in "gfx1100+wavefrontsize64". */
Function *function_from(const char *cpu, const char *text);
/* `body` has a line for each instruction or block; lines before "bb.0:" are the document's other keys. A whole document
 * stays as it is. */
const char *document_of(const char *body);
static inline Function *function_of(const char *cpu, const char *body) { return function_from(cpu, document_of(body)); }

/* Half of the time, one at an edge of some type. */
u32 interesting_word(Random *random);

/* Functions of `fuzz --ir`, called f0, f1 and so on. */
const char *generated_ir(const char *cpu, u64 seed, u32 count);

/* A launch on a buffer of BUFFER_WORDS, whose address starts in $sgpr8_sgpr9. $vgpr10 has each lane's number. */
enum { BUFFER_WORDS = 4096, GIVEN_VGPRS = 65, GIVEN_SGPRS = 48 };

typedef struct {
    u32 vgprs[GIVEN_VGPRS][MAX_LANES], sgprs[GIVEN_SGPRS];
} Registers;

typedef struct {
    const char *cpu, *body;
    u64 inputs[3][MAX_LANES]; /* in $vgpr0_vgpr1 and the next two pairs; lane 0's also in the SGPRs of those numbers */
    const struct RowHandlers *rows;
    bool is_watched, may_interleave;
    const u32 *grid, *block; /* three sizes each; NULL for one full wave */
    const char *ir;          /* besides the function itself, or NULL */
    const char *callees;     /* more documents, or NULL */
    Registers *registers;    /* if set, stands for the inputs, and is given what the last instruction names */
    void (*on_instruction)(void *context, const Inst *inst); /* if set, is told of each that runs */
    void *context;

    u64 result[MAX_LANES]; /* the first two words that the last instruction names */
    u32 *buffer;           /* if NULL, one is made that holds 0, 1, 2...; else it needs REGION_PADDING to spare */
    GridResult outcome;
} Execution;

void execute(Execution *execution);
/* Lane 0's result where all lanes have these inputs. The last instruction is added, and names `result`. */
u64 evaluate(const char *cpu, const char *code, const char *result, u64 a, u64 b, u64 c);

/* Files, and running programs. */
const char *file_text(const char *path);
void write_file(const char *path, const char *text);
/* A path in a folder of the test's own. */
const char *scratch(const char *name);

typedef struct {
    int status;
    const char *output, *errors;
} Ran;

Ran run_words(const char *const *words, const char *input);
const char *mirsim_path(void);
/* Puts LLVM 22's tools and this mirsim first in PATH. */
void use_llvm_22(void);
/* A copy with no mirsim-ir beside it, as in a build without LLVM's library. */
const char *mirsim_alone(void);
/* Skips the test in such a build. */
void need_ir_reader(void);
#define RUN(...) run_words((const char *[]){__VA_ARGS__, NULL}, "")
#define MIRSIM(...) RUN(mirsim_path(), __VA_ARGS__)
#define EXPECT_STATUS(ran, wanted) \
    cr_expect_eq((ran).status, wanted, "status %d, not %d:\n%s%s", (ran).status, wanted, (ran).output, (ran).errors)
