/* Editing LLVM IR, for reduction and mutation. Each edit works on a module of its own, around one function. */
#pragma once

#include "isa/ir/translator.h"

typedef VEC(LLVMValueRef) Values;

typedef struct {
    Arena arena;
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMValueRef function;
} Editor;

#define EACH_BLOCK_OF(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))

/* editor.c */
/* On a copy of the module, which must define the function. */
Editor editor_open(LLVMModuleRef module, const char *function);
void editor_close(Editor *e);
void add_instructions(Arena *arena, Values *list, LLVMValueRef function);
/* Of all the module's functions, the editor's first. */
Values all_instructions(Editor *e);
/* Whatever still uses it gets poison. */
void erase(LLVMValueRef instruction);
bool is_kernel(LLVMValueRef function);
/* Whether a parameter or a result can have its type. */
bool is_plain_value(LLVMValueRef value);
void set_inreg(Editor *e, u32 parameter, bool is_set);
/* Each makes the function anew. A new type of result leaves the returns to the caller. */
LLVMValueRef add_parameter(Editor *e, LLVMTypeRef type);
void set_result_type(Editor *e, LLVMTypeRef type);
void drop_unused_parameters(Editor *e);
void run_passes(Editor *e, const char *passes);

/* tidy.c */
/* Those that the function does not lead to. */
void drop_unused_globals(Editor *e);
/* Mends phis after edges have gone, and drops blocks and instructions that no longer matter. */
void drop_dead_code(Editor *e);
void rename_values(Editor *e);

/* specimen.c. A specimen is four texts, each ended by a zero byte: a size that every cut lowers, the function's name,
 * a word for each of its operations, and the module. */
u64 specimen_size(Editor *e);
bool is_valid(const Editor *e);
void print_specimen(Editor *e);
void print_module(LLVMModuleRef module);

/* cuts.c: specimens that are smaller than the module. Past the last page it prints nothing, and else at least a zero
 * byte first. */
void print_cuts(LLVMModuleRef module, const char *function, u64 page);
/* mutate.c: `count` specimens, or none where the module defines no function. */
void print_mutants(LLVMModuleRef module, u64 seed, u32 count);
/* verbs.c: the words are "extract FUNCTION", "cut FUNCTION PAGE", "mutate SEED COUNT" or "join". */
void run_edit(const char *path, Strings words, const char *bytes, size_t length);
