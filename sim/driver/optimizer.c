#include "sim/driver/optimizer.h"

#include "isa/mir/edit.h"
#include "isa/mir/print.h"

typedef struct HashedIr {
    const Module *module;
    Content content;
    struct HashedIr *next;
} HashedIr;

void *compilation_new(const Optimizer *optimizer, const char *path, size_t size)
{
    Arena arena = {0};
    Compilation *compilation = arena_alloc(&arena, size);

    *compilation = (Compilation){arena, optimizer, path, .lock = PTHREAD_MUTEX_INITIALIZER};
    return compilation;
}

void compilation_list_functions(Compilation *compilation, const Module *module)
{
    EACH(function, module->functions)
        PUSH(&compilation->arena, compilation->functions, (*function)->name);
}

Compilation *compilation_open(const Optimizer *optimizer, InputFile file)
{
    return optimizer->methods->open(optimizer, file);
}

static const OptimizerMethods *methods_of(const Compilation *compilation) { return compilation->optimizer->methods; }

void compilation_prepare(Compilation *compilation)
{
    if (methods_of(compilation)->prepare)
        methods_of(compilation)->prepare(compilation);
}

void compilation_close(Compilation *compilation)
{
    if (!compilation)
        return;
    methods_of(compilation)->close(compilation);
    Arena arena = compilation->arena;
    arena_free(&arena);
}

Content compilation_ir(Compilation *compilation, const Module *module)
{
    pthread_mutex_lock(&compilation->lock);
    HashedIr *hashed = compilation->hashed;
    while (hashed && hashed->module != module)
        hashed = hashed->next;
    if (!hashed) {
        hashed = NEW(&compilation->arena, HashedIr, 1);
        *hashed = (HashedIr){module, content_of(module_ir_text(&compilation->arena, module)), compilation->hashed};
        compilation->hashed = hashed;
    }
    pthread_mutex_unlock(&compilation->lock);
    return hashed->content;
}

Transformation transformation_run(Arena *arena, Compilation *compilation, const char *name, bool wants_changes)
{
    Transformation transformation = {compilation, name, arena, wants_changes};

    methods_of(compilation)->transform(&transformation);
    return transformation;
}

void transformation_end(Transformation *transformation)
{
    EACH(clone, transformation->clones)
        function_free(*clone);
}

bool transformation_reference(Transformation *transformation, u32 index, Reference *reference)
{
    if (!transformation->emitted_from)
        return methods_of(transformation->compilation)->reference(transformation, index, reference);
    *reference = (Reference){transformation->emitted_from, "final MIR"};
    return index == 0;
}

Stages transformation_stages(Transformation *transformation)
{
    Stages only = {0};

    if (!transformation->emitted_from)
        return methods_of(transformation->compilation)->stages(transformation);
    PUSH(transformation->arena, only, {"asm-printer"});
    return only;
}

const Function *transformation_code_after(Transformation *transformation, u32 stage)
{
    if (transformation->emitted_from)
        return transformation->result;
    return methods_of(transformation->compilation)->code_after(transformation, stage);
}

Owed transformation_owed(Transformation *transformation, const Function *original)
{
    const OptimizerMethods *methods = methods_of(transformation->compilation);

    if (transformation->emitted_from)
        return owed_by_appearance(original, transformation->result);
    if (methods->owed)
        return methods->owed(transformation, original);
    return owed_after_passes(original, transformation->result, 0);
}

bool transformation_emit(const Transformation *transformation, Transformation *emission)
{
    const OptimizerMethods *methods = methods_of(transformation->compilation);

    if (!methods->emit || !transformation->result || transformation->result->failed_isel)
        return false;
    *emission = *transformation;
    emission->emitted_from = transformation->result;
    return methods->emit(emission);
}

Function *transformation_clone(Transformation *transformation, const Function *function)
{
    PUSH(transformation->arena, transformation->clones, function_clone(function));
    return LAST(transformation->clones);
}
