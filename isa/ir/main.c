/* mirsim-ir, the one program that is linked with LLVM. mirsim runs it with IR on standard input, and gets MIR. */
#include "isa/ir/edit/edit.h"
#include "isa/ir/source.h"

#include <getopt.h>
#include <stdlib.h>

static Target target_of(Unit *unit, const char *path, LLVMValueRef function)
{
    const char *cpu = text_attribute(&unit->arena, function, "target-cpu");

    if (!cpu || !*cpu)
        source_error(path, "1:1: error: nothing names the target of '%s': give --mcpu", name_of(function));
    if (!processor_find(cpu))
        source_error(path, "1:1: error: mirsim has no target '%s', which '%s' is for", cpu, name_of(function));
    Target target = target_default(processor_find(cpu));
    target_apply_attributes(&target, text_attribute(&unit->arena, function, "target-features"));
    return target;
}

static void print_ir(const Unit *unit, const char *indent)
{
    char *text = LLVMPrintModuleToString(unit->module);

    for (char *rest = text; rest;)
        printf("%s%s\n", indent, strsep(&rest, "\n"));
    EACH(line, unit->added_nodes)
        printf("%s%s\n", indent, *line);
    LLVMDisposeMessage(text);
}

static void print_mir(Unit *unit, const char *path)
{
    char *functions;
    size_t size;
    FILE *out = open_memstream(&functions, &size);

    unit->folder = LLVMCreateBuilderInContext(unit->context);
    lay_out_lds(unit);
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage)
            translate_function(unit, function, target_of(unit, path, function), out);
    fclose(out);
    puts("--- |");
    print_ir(unit, "  ");
    printf("...\n%s", functions);
    free(functions);
    LLVMDisposeBuilder(unit->folder);
}

static const char *read_all(Arena *arena, const char *path, size_t *length)
{
    LLVMMemoryBufferRef buffer;
    char *message;

    if (LLVMCreateMemoryBufferWithSTDIN(&buffer, &message))
        source_error(path, " error: %s", message);
    *length = LLVMGetBufferSize(buffer);
    const char *bytes = arena_text(arena, LLVMGetBufferStart(buffer), *length);
    LLVMDisposeMemoryBuffer(buffer);
    return bytes;
}

int main(int count, char **words)
{
    static const struct option known[] = {{"path", required_argument, NULL, 'p'},
                                          {"triple", required_argument, NULL, 't'},
                                          {"cpu", required_argument, NULL, 'c'},
                                          {"features", required_argument, NULL, 'f'},
                                          {"attribute", required_argument, NULL, 'a'},
                                          {"release", required_argument, NULL, 'r'},
                                          {"text", no_argument, NULL, 'x'},
                                          {"edit", required_argument, NULL, 'e'},
                                          {0}};
    SourceOptions options = {"<stdin>"};
    Unit unit = {0};
    Strings edit = {0};
    bool wants_text = false;
    size_t length;

    for (int key = 0; key != -1; key = getopt_long(count, words, "", known, NULL)) {
        switch (key) {
        case 'p':
            options.path = optarg;
            break;
        case 't':
            options.triple = optarg;
            break;
        case 'c':
            options.cpu = optarg;
            break;
        case 'f':
            options.features = optarg;
            break;
        case 'a':
            PUSH(&unit.arena, options.attributes, optarg);
            break;
        case 'r':
            unit.release = (Release)strtoul(optarg, NULL, 10);
            break;
        case 'x':
            wants_text = true;
            break;
        case 'e':
            PUSH(&unit.arena, edit, optarg);
            break;
        case '?':
            source_error("mirsim-ir", " error: this program is for mirsim to run");
        }
    }
    const char *bytes = read_all(&unit.arena, options.path, &length);
    if (!edit.count)
        read_source(&unit, &options, bytes, length);
    if (edit.count)
        run_edit(options.path, edit, bytes, length);
    else if (wants_text)
        print_ir(&unit, "");
    else
        print_mir(&unit, options.path);
    const bool has_failed = fflush(stdout) || ferror(stdout);
    /* Taking the module apart would only cost time. */
    _Exit(has_failed);
}
