/* Whatever makes new code from an original. Judging, blame, reduction and fuzzing know an optimizer by this alone.
 *
 * An Optimizer opens a file as a Compilation, and each function of that is one Transformation. An implementation
 * extends the first two by making them the first member of a struct of its own. */
#pragma once

#include "isa/mir/mir.h"
#include "sim/driver/input_file.h"
#include "sim/hazards/duties.h"
#include "traces/record.h"

#include <pthread.h>

typedef struct Optimizer Optimizer;

/* One file under an optimizer. Once it is prepared, several threads may transform its functions. */
typedef struct {
    Arena arena;
    const Optimizer *optimizer;
    const char *path;
    const char *error;   /* with its place; nothing can be transformed */
    const char *refusal; /* where the error is that the optimizer refuses its settings: why */
    const char *warning;
    const Module *source; /* NULL where the file is not MIR */
    const char *ir_text;  /* else this */
    Strings functions;
    Strings unlisted; /* functions that preparing brought to light */

    pthread_mutex_t lock;
    struct HashedIr *hashed; /* for compilation_ir */
} Compilation;

typedef enum {
    FAILURE_NONE,
    FAILURE_NO_CODE, /* and nobody is at fault */
    FAILURE_REFUSED, /* the input or the settings are at fault */
    FAILURE_CRASHED,
    FAILURE_HUNG,
} FailureKind;

/* Why there is no new code. */
typedef struct {
    FailureKind kind;
    const char *reason;
    const char *error;      /* of a refusal, with its place */
    const char *signature;  /* of a crash or hang: the reason, less what depends on the function */
    bool needs_no_function; /* it happens even to a file that has none */
} Failure;

static inline bool failure_is_crash(Failure failure)
{
    return failure.kind == FAILURE_CRASHED || failure.kind == FAILURE_HUNG;
}

/* One function under an optimizer, on one thread. */
typedef struct {
    Compilation *compilation;
    const char *name;
    Arena *arena; /* the caller's, for text and lists */
    bool wants_changes;

    const Function *result; /* NULL after a failure */
    Failure failure;
    TargetName target;            /* after a failure, where the source lacks the function */
    VEC(PassChange) changes;      /* where they are wanted and the optimizer can tell them */
    const char *note;             /* what came of the optimizer's goal, if it had one */
    VEC(Function *) clones;       /* freed at the end */
    const Function *emitted_from; /* see transformation_emit */
} Transformation;

#define IR_REFERENCE "ir"

/* Code that can stand for the original. */
typedef struct {
    const Function *function;
    const char *name;    /* NULL for the original itself */
    const char *absence; /* why there is no function */
} Reference;

/* A point on the way from the original to the result, at which the code can be had. */
typedef struct {
    const char *pass; /* that ends here; NULL if it has no name */
    bool selects;     /* it makes machine code from IR */
    Duties starts;
    bool is_on_ir; /* its code is mirsim's translation of the IR that it leaves */
} Stage;

typedef VEC(Stage) Stages;

typedef struct {
    /* Lists the functions, and leaves costly work for later. Starts with compilation_new. */
    Compilation *(*open)(const Optimizer *optimizer, InputFile file);
    /* Optional. Does the work that all functions share, and may set `error` and `unlisted`. */
    void (*prepare)(Compilation *compilation);
    /* Frees what is not in the compilation's arena. */
    void (*close)(Compilation *compilation);

    /* Sets `result` or `failure`. What follows is asked only where there is a result. */
    void (*transform)(Transformation *transformation);
    /* The most faithful comes first, and there is at least one. Returns false past the last. */
    bool (*reference)(Transformation *transformation, u32 index, Reference *reference);
    /* In order. The code after the last does what the result does. */
    Stages (*stages)(Transformation *transformation);
    /* NULL where it cannot be had. */
    const Function *(*code_after)(Transformation *transformation, u32 stage);
    /* Optional, where no stage starts a duty. `original` may be NULL. */
    Owed (*owed)(Transformation *transformation, const Function *original);
    /* Optional. Replaces `result` by its assembly or object code, or sets `failure`. False where none is asked for. */
    bool (*emit)(Transformation *transformation);
} OptimizerMethods;

struct Optimizer {
    const OptimizerMethods *methods;
    const char *flags; /* as results record them; may be NULL */
    bool reads_ir;
    bool keeps_placeholders; /* it leaves each IMPLICIT_DEF as it is, so that its value can be an input */
};

/* Check `error`. */
Compilation *compilation_open(const Optimizer *optimizer, InputFile file);
/* Without this, a fault of the whole file shows as a failure of each function. */
void compilation_prepare(Compilation *compilation);
/* Takes NULL too. */
void compilation_close(Compilation *compilation);
/* The IR that one of the compilation's modules embeds, hashed once for all its functions. */
Content compilation_ir(Compilation *compilation, const Module *module);

/* End it to free its code. Its text lasts while both the arena and the compilation do. */
Transformation transformation_run(Arena *arena, Compilation *compilation, const char *name, bool wants_changes);
void transformation_end(Transformation *transformation);
bool transformation_reference(Transformation *transformation, u32 index, Reference *reference);
Stages transformation_stages(Transformation *transformation);
const Function *transformation_code_after(Transformation *transformation, u32 stage);
Owed transformation_owed(Transformation *transformation, const Function *original);
/* The step that follows, if there is one: from the result to its assembly or object code. End only one of the two. */
bool transformation_emit(const Transformation *transformation, Transformation *emission);

/* For implementations. `size` is that of the struct which starts with the Compilation. */
void *compilation_new(const Optimizer *optimizer, const char *path, size_t size);
void compilation_list_functions(Compilation *compilation, const Module *module);
/* A copy to change, which lasts as long as the transformation. */
Function *transformation_clone(Transformation *transformation, const Function *function);
