/* mirsim's own passes. A pass only transforms: its caller verifies, measures and records. */
#pragma once

#include "isa/mir/legality.h"
#include "isa/mir/pressure.h"

enum { DEFAULT_VGPR_LIMIT = 256, MOST_REMARKS = 8 };

typedef struct {
    u32 line;
    const char *text;
} Remark;

typedef struct {
    u32 vgpr_limit;
    Arena scratch; /* emptied after each pass */

    /* What the last pass did. Text lives in the function's arena. */
    u32 changes;
    VEC(Remark) remarks; /* the first few */
    const char *error;   /* with file and line */
} PassContext;

typedef struct {
    const char *name, *summary;
    bool (*suits)(const Function *function); /* whether the default pipeline runs it */
    void (*run)(Function *function, PassContext *context);
} Pass;

extern const Pass pass_regbank_legalize, pass_fold_operands, pass_frame_index_to_valu, pass_av_constants,
    pass_unpack_pk, pass_dce, pass_expand_pseudos;

void pass_run(const Pass *pass, Function *function, PassContext *context);

/* For the passes themselves. */
void pass_remark(PassContext *context, Function *function, const Inst *inst, const char *text);
bool has_virtual_registers(const Function *function);

typedef struct {
    Inst *inst;
    Operand *operand;
} Mention;

/* Where one virtual register appears. Debug instructions are among the mentions but count as neither kind. */
typedef struct {
    VEC(Mention) mentions;
    Inst *def; /* its only definition, if it has just one and that writes all of it */
    u32 defs, uses;
} Mentions;

Mentions *find_mentions(Arena *arena, const Function *function);
void clear_kills(const Mentions *mentions);
/* The register's class if the operand is virtual, has a class and no generic type; else NULL. */
const RegClass *plain_class(const Function *function, const Operand *operand);
/* Whether a new instruction may go right before this one. */
bool can_insert_before(const Inst *inst);
