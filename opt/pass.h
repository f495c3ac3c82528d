/* mirsim's own passes. A pass only transforms: its caller verifies, measures and records. */
#pragma once

#include "isa/mir/legality.h"
#include "opt/load.h"

enum { MOST_REMARKS = 8, NO_VGPR_LIMIT = UINT32_MAX };

typedef struct {
    u32 line;
    const char *text;
} Remark;

/* The register budget, as a limit on pressure. */
typedef struct {
    Load load;
    bool is_set;      /* else there is nothing to win */
    bool settles;     /* for as near as can be had */
    bool may_unpack;  /* where that lowers the peak */
    u32 unpack_above; /* VGPRs past which unpack-pk acts whatever it gains, or NO_VGPR_LIMIT */
} Limits;

typedef struct {
    Limits limits;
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
    bool uses_budget;
} Pass;

extern const Pass pass_regbank_legalize, pass_fold_operands, pass_frame_index_to_valu, pass_av_constants,
    pass_unpack_pk, pass_dce, pass_schedule, pass_rematerialize, pass_expand_pseudos;

void pass_run(const Pass *pass, Function *function, PassContext *context);

/* For the passes themselves. */
void pass_remark(PassContext *context, Function *function, const Inst *inst, const char *text);
bool has_virtual_registers(const Function *function);
/* Whether it has virtual registers, and selection has given each a class. */
bool has_register_classes(const Function *function);
/* Whether each virtual register is written once at most, and whole. */
bool is_in_ssa_form(const Function *function);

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
