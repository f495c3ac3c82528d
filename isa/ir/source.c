#include "isa/ir/source.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>
#include <stdlib.h>

enum { STATUS_BAD_INPUT = 2 };

#define DEFAULT_TRIPLE "amdgcn-amd-amdhsa"
#define BUFFER_NAME "ir"

void source_error(const char *path, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fprintf(stderr, "%s:", path);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(STATUS_BAD_INPUT);
}

static LLVMTargetDataRef amdgpu_layout(const char *path)
{
    LLVMTargetRef target;
    char *message;

    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    if (LLVMGetTargetFromTriple(DEFAULT_TRIPLE, &target, &message))
        source_error(path, " error: %s", message);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, DEFAULT_TRIPLE, "", "", LLVMCodeGenLevelNone,
                                                           LLVMRelocDefault, LLVMCodeModelDefault);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMDisposeTargetMachine(machine);
    return layout;
}

/* llc replaces a file's data layout before it parses the rest, whose default alignments follow from that. The C API
 * cannot, so the text gets a first line that states the layout, and its own becomes a comment. */
static const char *with_layout(Unit *unit, const char *text)
{
    static const char key[] = "target datalayout";
    char *layout = LLVMCopyStringRepOfTargetData(unit->layout);

    skip_prefix(&text, "\xef\xbb\xbf");
    char *whole = arena_printf(&unit->arena, "%s = \"%s\"\n%s", key, layout, text);
    for (char *line = strchr(whole, '\n'); line; line = strchr(line + 1, '\n')) {
        char *word = line + 1 + strspn(line + 1, " \t");
        if (starts_with(word, key))
            *word = ';';
    }
    LLVMDisposeMessage(layout);
    return whole;
}

/* LLVM's message is "ir:LINE:COLUMN: error: ..." for text, with the line that with_layout added, and has no place for
 * bitcode. */
static _Noreturn void parse_error(const char *path, char *message)
{
    const char *rest = message;
    char *after_line;

    for (size_t end = strlen(message); end && message[end - 1] == '\n'; end--)
        message[end - 1] = '\0';
    skip_prefix(&rest, BUFFER_NAME ":");
    const unsigned long line = strtoul(rest, &after_line, 10);
    if (line)
        source_error(path, "%lu%s", MAX(line - 1, 1UL), after_line);
    source_error(path, "1:1: error: LLVM %d cannot read this bitcode: %s", LLVM_VERSION_MAJOR,
                 strstr(rest, "error: ") ? strstr(rest, "error: ") + strlen("error: ") : rest);
}

/* The verifier knows no places, but quotes what is at fault on its next line. The longest start of that line which the
 * text has gives the place. */
static _Noreturn void verifier_error(const char *path, const char *text, const char *message)
{
    enum { SHORTEST_QUOTE = 4 };
    const int said = (int)strcspn(message, "\n");
    const char *quote = message + said + strspn(message + said, "\n "), *place = NULL, *line_start = text;
    const size_t quoted = strcspn(quote, "\n");
    u32 line = 1;

    for (size_t length = quoted; length >= SHORTEST_QUOTE; length--)
        place = place ?: memmem(text, strlen(text), quote, length);
    for (const char *at = text; place && at < place; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    source_error(path, "%u:%u: error: invalid IR: %.*s\n%.*s", line, place ? (u32)(place - line_start) + 1 : 1, said,
                 message, (int)quoted, quote);
}

static void set_attribute(Unit *unit, LLVMValueRef function, const char *name, const char *value)
{
    LLVMAddAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(unit->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

static void apply_options(Unit *unit, const SourceOptions *options, LLVMValueRef function)
{
    const char *features = text_attribute(&unit->arena, function, "target-features") ?: "";

    if (options->cpu && !*(text_attribute(&unit->arena, function, "target-cpu") ?: ""))
        set_attribute(unit, function, "target-cpu", options->cpu);
    if (options->features && *options->features)
        set_attribute(unit, function, "target-features",
                      arena_printf(&unit->arena, "%s%s%s", features, *features ? "," : "", options->features));
    EACH(attribute, options->attributes) {
        const char *name = arena_text(&unit->arena, *attribute, strcspn(*attribute, "=")),
                   *value = *attribute + strlen(name);
        skip_prefix(&value, "=");
        if (!text_attribute(&unit->arena, function, name))
            set_attribute(unit, function, name, value);
    }
}

static void name_if_unnamed(Unit *unit, LLVMValueRef global, u32 *next_number)
{
    if (*name_of(global))
        return;
    const char *name = arena_printf(&unit->arena, "%u", (*next_number)++);
    LLVMSetValueName2(global, name, strlen(name));
}

/* MIR finds a function by its name, so each gets the number that LLVM prints for it. */
static void name_globals(Unit *unit)
{
    u32 next_number = 0;

    for (LLVMValueRef global = LLVMGetFirstGlobal(unit->module); global; global = LLVMGetNextGlobal(global))
        name_if_unnamed(unit, global, &next_number);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(unit->module); alias; alias = LLVMGetNextGlobalAlias(alias))
        name_if_unnamed(unit, alias, &next_number);
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function; function = LLVMGetNextFunction(function))
        name_if_unnamed(unit, function, &next_number);
}

static bool has_graphics(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        const Convention convention = convention_of(LLVMGetFunctionCallConv(function));
        if (!LLVMIsDeclaration(function) && convention != CONVENTION_C && convention != CONVENTION_KERNEL)
            return true;
    }
    return false;
}

static void set_triple(Unit *unit, const SourceOptions *options)
{
    const char *triple = options->triple ?: LLVMGetTarget(unit->module);

    if (!*triple)
        triple = has_graphics(unit->module) ? "amdgcn--" : DEFAULT_TRIPLE;
    if (!starts_with(triple, "amdgcn"))
        source_error(options->path, "1:1: error: this IR is for %s, not for amdgcn", triple);
    unit->os = os_of_triple(triple);
    LLVMSetTarget(unit->module, arena_printf(&unit->arena, "%s", triple));
}

static bool is_bitcode(const char *bytes)
{
    return starts_with(bytes, "BC\xc0\xde") || starts_with(bytes, "\xde\xc0\x17\x0b");
}

static bool has_replaced_intrinsics(Unit *unit, const char *text)
{
    static const char prefix[] = "@llvm.amdgcn.";

    for (const char *at = strstr(text, prefix); at; at = strstr(at + 1, prefix)) {
        const size_t length = strcspn(at + 1, "( \t\r\n");
        if (!LLVMLookupIntrinsicID(at + 1, length) && !LLVMGetNamedFunctionWithLength(unit->module, at + 1, length))
            return true;
    }
    return false;
}

void read_source(Unit *unit, const SourceOptions *options, const char *bytes, size_t length)
{
    const bool is_text = !is_bitcode(bytes);
    char *message;

    if (is_text && strlen(bytes) < length)
        source_error(options->path, "1:1: error: this is not LLVM IR: it holds a zero byte");
    unit->context = unit->context ?: LLVMContextCreate();
    unit->layout = unit->layout ?: amdgpu_layout(options->path);
    const char *source = is_text ? with_layout(unit, bytes) : bytes;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(source, is_text ? strlen(source) : length, BUFFER_NAME);
    if (LLVMParseIRInContext(unit->context, buffer, &unit->module, &message))
        parse_error(options->path, message);
    drop_debug_information(unit);
    LLVMSetModuleDataLayout(unit->module, unit->layout);
    set_triple(unit, options);
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        verifier_error(options->path, is_text ? bytes : "", message);
    LLVMDisposeMessage(message);
    name_globals(unit);
    unit->has_replaced_intrinsics =
        is_text && release_predates(unit->release, LLVM_VERSION_MAJOR) && has_replaced_intrinsics(unit, bytes);
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function; function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            apply_options(unit, options, function);
}
