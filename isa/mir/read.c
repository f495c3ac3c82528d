/* Reads a MIR file's YAML documents into a module. */
#include "isa/mir/read.h"
#include "isa/mir/edit.h"
#include "isa/mir/foreign.h"
#include "isa/mir/reader.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <libfyaml.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct Node {
    const char *key, *text; /* `text` is NULL for a collection */
    size_t key_at, start, end;
    bool is_block;
    struct Node *first, *next;
} Node;

typedef struct {
    MirReader reader;
    struct fy_diag *diag;
    struct fy_parser *parser;
    struct fy_event *event;
    size_t counted_to;
    u32 line;
} Envelope;

void module_error(Module *module, size_t at, const char *message)
{
    enum { SHOWN = 100 };
    const char *text = module->text, *place = text + MIN(at, module->length), *start = text;
    u32 line = 1;

    for (const char *newline; (newline = memchr(start, '\n', (size_t)(place - start))); line++)
        start = newline + 1;
    const char *shown = place - start > SHOWN ? place - SHOWN : start;
    module->error =
        arena_printf(&module->arena, "%s:%u:%u: error: %s\n%.*s\n%*s^", module->path, line, (u32)(place - start) + 1,
                     message, (int)MIN(strcspn(shown, "\n"), 2U * SHOWN), shown, (int)(place - shown), "");
}

void reader_fail(MirReader *reader, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    module_error(reader->module, at, arena_vprintf(&reader->scratch, format, arguments));
    va_end(arguments);
    longjmp(reader->failed, 1);
}

static _Noreturn void fail_in_yaml(Envelope *envelope)
{
    void *iterator = NULL;
    const struct fy_diag_error *error = fy_diag_errors_iterate(envelope->diag, &iterator);
    const char *text = envelope->reader.module->text, *line = text;

    for (int i = 1; error && i < error->line && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    const size_t tab = strspn(line, " "), column = error && error->column > 0 ? (size_t)error->column - 1 : 0;
    if (line[tab] == '\t')
        reader_fail(&envelope->reader, (size_t)(line - text) + tab,
                    "this is not MIR: YAML is indented with spaces, never tabs");
    reader_fail(&envelope->reader, (size_t)(line - text) + MIN(column, strcspn(line, "\n")), "bad YAML: %s",
                error ? error->msg : "unreadable text");
}

static enum fy_event_type next_event(Envelope *envelope)
{
    fy_parser_event_free(envelope->parser, envelope->event);
    envelope->event = fy_parser_parse(envelope->parser);
    if (!envelope->event)
        fail_in_yaml(envelope);
    return envelope->event->type;
}

/* Keys that mirsim does not know are kept for llc to judge, unless they are code that has slipped out of a body. */
static void check_key(MirReader *reader, Names *earlier, const Node *key)
{
    if (!key->text || !*key->text || key->text[strcspn(key->text, " .$%(")])
        reader_fail(reader, key->start, "expected a key: blocks and instructions are indented under 'body: |'");
    if (names_get(earlier, key->text))
        reader_fail(reader, key->start, "'%s' is given twice (a line '---' starts each function)", key->text);
    names_add(&reader->scratch, earlier, key->text, strlen(key->text), (void *)key);
}

static Node *read_node(Envelope *envelope, u32 depth)
{
    Arena *arena = &envelope->reader.scratch;
    Node *node = NEW(arena, Node, 1), **tail = &node->first;
    const enum fy_event_type type = envelope->event->type;
    const struct fy_mark *start = fy_event_start_mark(envelope->event), *end = fy_event_end_mark(envelope->event);

    node->start = start ? start->input_pos : 0;
    node->end = end ? end->input_pos : 0;
    if (type == FYET_ALIAS)
        reader_fail(&envelope->reader, node->start, "MIR has no YAML aliases: write the value out");
    if (depth > MIR_MAX_NESTING)
        reader_fail(&envelope->reader, node->start, "nested more than %d levels deep", MIR_MAX_NESTING);
    if (type != FYET_MAPPING_START && type != FYET_SEQUENCE_START) {
        struct fy_token *token = type == FYET_SCALAR ? envelope->event->scalar.value : NULL;
        size_t length = 0;
        /* Blocks are read in place, so that errors in them have exact columns. */
        node->is_block = token && fy_token_scalar_style(token) == FYSS_LITERAL;
        const char *text = token && !node->is_block ? fy_token_get_text(token, &length) : NULL;
        node->text = arena_text(arena, text ? text : "", length);
        return node;
    }
    Names keys = {0};
    while (next_event(envelope) != FYET_MAPPING_END && envelope->event->type != FYET_SEQUENCE_END) {
        Node *child = read_node(envelope, depth + 1);
        if (type == FYET_MAPPING_START) {
            const Node *key = child;
            check_key(&envelope->reader, &keys, key);
            next_event(envelope);
            child = read_node(envelope, depth + 1);
            child->key = key->text;
            child->key_at = key->start;
        }
        *tail = child;
        tail = &child->next;
    }
    return node;
}

static const Node *field(const Node *map, const char *key)
{
    const Node *child = map ? map->first : NULL;

    while (child && !(child->key && equals(child->key, key)))
        child = child->next;
    return child;
}

static const Node *first_item(const Node *map, const char *key)
{
    const Node *list = field(map, key);
    return list ? list->first : NULL;
}

static const char *text_field(const Node *map, const char *key)
{
    const Node *node = field(map, key);
    return node && node->text ? node->text : "";
}

static bool flag_field(const Node *map, const char *key, bool otherwise)
{
    return field(map, key) ? equals(text_field(map, key), "true") : otherwise;
}

static i64 number_field(MirReader *reader, const Node *map, const char *key, i64 otherwise)
{
    const Node *node = field(map, key);
    char *end;

    if (!node)
        return otherwise;
    const i64 value = strtoll(text_field(map, key), &end, 0);
    if (!node->text || *end || end == node->text)
        reader_fail(reader, node->key_at, "'%s' needs a number", key);
    return value;
}

static u32 size_field(MirReader *reader, const Node *map, const char *key, u32 otherwise)
{
    const i64 value = number_field(reader, map, key, otherwise);
    return (u32)MIN(MAX(value, 0), UINT32_MAX);
}

static PhysReg register_field(MirReader *reader, const Node *map, const char *key, PhysReg otherwise)
{
    const char *text = text_field(map, key);

    if (*text == '$' && !equals(text, "$noreg") && !phys_parse(text + 1, strlen(text + 1), &otherwise))
        reader_fail(reader, field(map, key)->start, "unknown register '%s'", text);
    return otherwise;
}

static void read_registers(MirReader *reader, const Node *document)
{
    for (const Node *item = first_item(document, "registers"); item; item = item->next) {
        const char *id = arena_printf(&reader->scratch, "%u", size_field(reader, item, "id", 0));
        const Node *class = field(item, "class");
        const u32 index = reader_vreg(reader, id, strlen(id));
        VirtualReg *vreg = &reader->function->vregs.at[index];

        if (!class || !class->text ||
            !vreg_set_class(vreg, arena_text(&reader->module->arena, class->text, strlen(class->text))))
            reader_fail(reader, class ? class->start : item->start, "unknown register class '%s'",
                        text_field(item, "class"));
        vreg->declared_at = (u32) class->start;
        vreg->declared_length = (u32)(class->end - class->start);
    }
    for (const Node *item = first_item(document, "liveins"); item; item = item->next) {
        const char *name = text_field(item, "virtual-reg");
        if (skip_prefix(&name, "%")) {
            const u32 index = reader_vreg(reader, name, strlen(name));
            reader->function->vregs.at[index].is_argument = true;
        }
    }
}

static void read_stack(MirReader *reader, const Node *document, bool is_fixed)
{
    for (const Node *item = first_item(document, is_fixed ? "fixedStack" : "stack"); item; item = item->next) {
        const char *name = text_field(item, "name");
        const u32 align = size_field(reader, item, "alignment", 1);
        reader_add_stack_object(reader, (StackObject){
                                            .name = arena_text(&reader->module->arena, name, strlen(name)),
                                            .id = size_field(reader, item, "id", 0),
                                            .size = size_field(reader, item, "size", 0),
                                            .align = MAX(align, 1U),
                                            .offset = (i32)number_field(reader, item, "offset", 0),
                                            .local_offset = (i32)number_field(reader, item, "local-offset", 0),
                                            .is_fixed = is_fixed,
                                            .is_spill = equals(text_field(item, "type"), "spill-slot"),
                                            .is_variable = equals(text_field(item, "type"), "variable-sized"),
                                            .has_local_offset = field(item, "local-offset"),
                                            .in_registers = equals(text_field(item, "stack-id"), "sgpr-spill"),
                                        });
    }
}

static u32 denormal_bits(const char *attribute)
{
    const char *input = strchr(attribute, ',');
    const bool flushes_output = *attribute == 'p', flushes_input = input ? input[1] == 'p' : flushes_output;
    return (u32)!flushes_input | (u32)!flushes_output << 1;
}

/* What the function's attributes ask for, where the file gives no mode. */
static u32 default_mode(const Function *function)
{
    char buffer[64];
    const char *convention = function->ir ? function->ir->convention : "", *value;
    const bool is_shader = *convention && !equals(convention, "amdgpu_kernel") && !equals(convention, "amdgpu_gfx");
    const u32 wide =
        (value = ir_attribute(function->ir, "denormal-fp-math", buffer, sizeof buffer)) ? denormal_bits(value) : 3;
    const u32 single = (value = ir_attribute(function->ir, "denormal-fp-math-f32", buffer, sizeof buffer))
                           ? denormal_bits(value)
                           : wide;
    const bool ieee =
        (value = ir_attribute(function->ir, "amdgpu-ieee", buffer, sizeof buffer)) ? *value == 't' : !is_shader;
    const bool clamp =
        !(value = ir_attribute(function->ir, "amdgpu-dx10-clamp", buffer, sizeof buffer)) || *value == 't';

    return single << MODE_DENORM_F32 | wide << MODE_DENORM_F64 | (u32)clamp << MODE_DX10_CLAMP | (u32)ieee << MODE_IEEE;
}

static void read_machine_info(MirReader *reader, const Node *info)
{
    static const char *const argument_keys[ARG_COUNT] = {"privateSegmentBuffer",
                                                         "dispatchPtr",
                                                         "queuePtr",
                                                         "kernargSegmentPtr",
                                                         "dispatchID",
                                                         "flatScratchInit",
                                                         "privateSegmentSize",
                                                         "workGroupIDX",
                                                         "workGroupIDY",
                                                         "workGroupIDZ",
                                                         "LDSKernelId",
                                                         "privateSegmentWaveByteOffset",
                                                         "implicitArgPtr",
                                                         "workItemIDX",
                                                         "workItemIDY",
                                                         "workItemIDZ",
                                                         "firstKernArgPreloadReg"};
    static const char *const mode_keys[] = {"fp32-input-denormals",
                                            "fp32-output-denormals",
                                            "fp64-fp16-input-denormals",
                                            "fp64-fp16-output-denormals",
                                            "dx10-clamp",
                                            "ieee"};
    Function *function = reader->function;
    const char *convention = function->ir ? function->ir->convention : "";

    function->is_entry =
        flag_field(info, "isEntryFunction",
                   !info && *convention && !starts_with(convention, "amdgpu_gfx") && !strstr(convention, "chain"));
    function->lds_size = size_field(reader, info, "ldsSize", 0);
    function->explicit_kernarg_size = size_field(reader, info, "explicitKernArgSize", 0);
    function->preloaded_sgprs = size_field(reader, info, "numKernargPreloadSGPRs", 0);
    function->high_address_bits = size_field(reader, info, "highBitsOf32BitAddress", 0);
    function->scratch_rsrc = register_field(reader, info, "scratchRSrcReg", phys_reg(UNIT_PRIVATE_RSRC, 128));
    function->stack_pointer = register_field(reader, info, "stackPtrOffsetReg", phys_reg(UNIT_SP, 32));
    function->frame_pointer = register_field(reader, info, "frameOffsetReg", phys_reg(UNIT_FP, 32));
    for (u32 i = 0; i < ARG_COUNT; i++) {
        const Node *argument = field(field(info, "argumentInfo"), argument_keys[i]);
        function->arguments[i] = (ArgumentPlace){register_field(reader, argument, "reg", (PhysReg){0}),
                                                 size_field(reader, argument, "mask", ~0U)};
    }
    /* As in llc, the section's own defaults replace the attributes' once it is there. */
    function->mode = info ? 0 : default_mode(function);
    for (u32 i = 0; info && i < COUNT(mode_keys); i++)
        function->mode |= (u32)flag_field(field(info, "mode"), mode_keys[i], true) << (MODE_DENORM_F32 + i);
}

static Release read_release(const MirReader *reader, const Node *document)
{
    const Node *const maps[] = {document, field(document, "frameInfo"), field(document, "machineFunctionInfo")};
    ReleaseClues clues = reader->ir_clues;

    for (u32 i = 0; i < COUNT(maps); i++)
        for (const Node *entry = maps[i] ? maps[i]->first : NULL; entry && entry->key; entry = entry->next)
            clues_from_key(&clues, entry->key);
    return release_of(clues);
}

static const UnitSet *read_listed_saves(MirReader *reader, const Node *list)
{
    UnitSet *saves = list ? NEW(&reader->module->arena, UnitSet, 1) : NULL;
    PhysReg reg;

    for (const Node *item = list ? list->first : NULL; item; item = item->next) {
        const char *name = item->text ?: "";
        if (!skip_prefix(&name, "$") || !phys_parse(name, strlen(name), &reg))
            reader_fail(reader, item->start, "expected a register");
        for (u32 word = 0; word < reg.bits / 32U; word++)
            bit_set(saves->bits, reg.unit + word);
    }
    return saves;
}

static u32 line_at(Envelope *envelope, size_t at)
{
    for (const char *text = envelope->reader.module->text; envelope->counted_to < at; envelope->counted_to++)
        envelope->line += text[envelope->counted_to] == '\n';
    return envelope->line;
}

/* A block's text runs from the line after `header` to the line where the next thing starts. */
static void block_extent(const Module *module, size_t header, const Node *block, u32 *start, u32 *end)
{
    size_t last = MIN(block->end, module->length);

    while (last > header && module->text[last - 1] == ' ')
        last--;
    *start = (u32)MIN(header + strcspn(module->text + header, "\n") + 1, module->length);
    *end = MAX((u32)last, *start);
}

static u16 float_flags_of(const IrSymbol *ir)
{
    static const struct {
        const char *attribute;
        u16 flags;
    } promises[] = {
        {"no-nans-fp-math", FLAG_NNAN},
        {"no-infs-fp-math", FLAG_NINF},
        {"no-signed-zeros-fp-math", FLAG_NSZ},
        {"approx-func-fp-math", FLAG_AFN},
        {"unsafe-fp-math", FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC},
    };
    char value[8];
    u16 flags = 0;

    for (u32 i = 0; i < COUNT(promises); i++)
        if (ir_attribute(ir, promises[i].attribute, value, sizeof value) && equals(value, "true"))
            flags |= promises[i].flags;
    return flags;
}

/* A misspelt 'body' would leave a function with no code. */
static void check_blocks(MirReader *reader, const Node *document, const Node *body)
{
    for (const Node *entry = document->first; entry; entry = entry->next)
        if (entry->is_block && entry != body)
            reader_fail(reader, entry->key_at, "expected 'body', not '%s'", entry->key);
}

static void read_function(Envelope *envelope, const Node *document)
{
    MirReader *reader = &envelope->reader;
    Module *module = reader->module;
    const Node *name = field(document, "name"), *body = field(document, "body"), *frame = field(document, "frameInfo");

    if (!name || !name->text)
        reader_fail(reader, document->first ? document->first->key_at : document->start,
                    "this is not MIR: expected a function, with 'name' and 'body'");
    check_blocks(reader, document, body);
    if (module_find(module, name->text))
        reader_fail(reader, name->start, "function '%s' is defined twice", name->text);

    const char *line_start = memrchr(module->text, '\n', document->first->key_at);
    Function *function = reader->function = NEW(&module->arena, Function, 1);
    *function = (Function){
        .module = module,
        .name = arena_text(&module->arena, name->text, strlen(name->text)),
        .ir = ir_find(&module->ir, name->text),
        .release = read_release(reader, document),
        .listed_saves = read_listed_saves(reader, field(document, "calleeSavedRegisters")),
        .line = line_at(envelope, document->first->key_at),
        .legalized = flag_field(document, "legalized", false),
        .banks_selected = flag_field(document, "regBankSelected", false),
        .selected = flag_field(document, "selected", false),
        .failed_isel = flag_field(document, "failedISel", false),
        .stack_size = size_field(reader, frame, "stackSize", 0),
        .has_call_frame_size = size_field(reader, frame, "maxCallFrameSize", ~0U) != ~0U,
        .start = line_start ? (u32)(line_start - module->text) + 1 : 0,
    };
    function->float_flags = float_flags_of(function->ir);
    function->is_finalized = function->selected || !flag_field(document, "isSSA", true) ||
                             *text_field(field(document, "machineFunctionInfo"), "sgprForEXECCopy");
    PUSH(&module->arena, module->functions, function);
    names_add(&module->arena, &module->by_name, function->name, strlen(function->name), function);
    reader->numbered_vregs = (Indexes){0};
    reader->largest_tabled = body && body->end > body->key_at ? (u32)(body->end - body->key_at) : 0;
    reader->vregs = reader->stack_objects = reader->blocks = (Names){0};
    read_registers(reader, document);
    read_stack(reader, document, true);
    read_stack(reader, document, false);
    read_machine_info(reader, field(document, "machineFunctionInfo"));
    function->body_start = function->body_end = function->start;
    if (body && !body->is_block && (!body->text || *body->text))
        reader_fail(reader, body->key_at, "a body is a literal block: write 'body: |'");
    if (body && body->is_block) {
        block_extent(module, body->key_at, body, &function->body_start, &function->body_end);
        read_body(reader, line_at(envelope, function->body_start));
    }

    const char *end = module->text + MAX(function->body_end, function->start + 1) - 1;
    while ((end = strchr(end, '\n')) && !starts_with(end, "\n---") && !starts_with(end, "\n..."))
        end++;
    function->end = end ? (u32)(end - module->text) + 1 : module->length;
}

static void read_embedded_ir(MirReader *reader, const Node *document)
{
    Module *module = reader->module;
    const char *bar = memrchr(module->text, '|', MIN(document->start + 1, module->length));

    block_extent(module, bar ? (size_t)(bar - module->text) : 0, document, &module->ir_start, &module->ir_end);

    const char *text = arena_text(&reader->scratch, module->text + module->ir_start, module->ir_end - module->ir_start);
    clues_from_ir(&reader->ir_clues, text);
    const char *too_deep = ir_read(&module->arena, &module->ir, text);
    if (too_deep)
        reader_fail(reader, module->ir_start + (size_t)(too_deep - text), "nested more than %d levels deep",
                    MIR_MAX_NESTING);
    place_named_lds(reader);
}

/* The offset of the first byte that is no part of a UTF-8 character; the length if there is none. */
static size_t valid_length(const char *text, size_t length)
{
    char decoded[BUFSIZ], *in = (char *)text;
    size_t left = length;
    u8 all_bits = 0;

    for (size_t i = 0; i < length; i++)
        all_bits |= (u8)text[i];
    if (isascii(all_bits))
        return length;

    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    do {
        errno = 0;
        iconv(decoder, &in, &left, &(char *){decoded}, &(size_t){sizeof decoded});
    } while (errno == E2BIG);
    iconv_close(decoder);
    return length - left;
}

static void check_bytes(MirReader *reader)
{
    const Module *module = reader->module;
    const size_t zero = strlen(module->text), valid = valid_length(module->text, module->length);

    if (zero < valid)
        reader_fail(reader, zero, "this is not MIR: it holds a zero byte (UTF-16 must be saved as UTF-8)");
    if (valid < module->length)
        reader_fail(reader, valid, "the byte %#x is not UTF-8: save the file in that encoding",
                    (u8)module->text[valid]);
}

/* libfyaml ends its stream at a character that it cannot take, and reports some errors only to the log. */
static void check_stream_end(Envelope *envelope)
{
    const struct fy_mark *end = fy_event_end_mark(envelope->event);

    if (fy_parser_get_stream_error(envelope->parser) || fy_diag_errors_iterate(envelope->diag, &(void *){NULL}))
        fail_in_yaml(envelope);
    if (end && end->input_pos < envelope->reader.module->length)
        reader_fail(&envelope->reader, end->input_pos, "bad YAML: it cannot be read beyond this point");
}

static void read_documents(Envelope *envelope)
{
    MirReader *reader = &envelope->reader;
    Module *module = reader->module;

    check_bytes(reader);
    /* YAML takes such a line for a directive, which MIR never has, and on some of which libfyaml never returns. */
    const char *directive = *module->text == '%' ? module->text : strstr(module->text, "\n%");
    if (directive)
        reader_fail(reader, (size_t)(directive - module->text) + (*directive == '\n'),
                    "an instruction must be indented under 'body: |'");
    while (next_event(envelope) != FYET_STREAM_END) {
        if (envelope->event->type != FYET_DOCUMENT_START)
            continue;
        next_event(envelope);
        const Node *document = read_node(envelope, 0);
        if (document->is_block && !module->functions.count && !module->ir_end)
            read_embedded_ir(reader, document);
        else if (document->is_block)
            reader_fail(reader, document->start, "a file holds one module of IR, in its first document");
        else if (!document->text || *document->text)
            read_function(envelope, document);
        arena_free(&reader->scratch);
    }
    check_stream_end(envelope);
    if (!module->functions.count && !module->ir_end)
        reader_fail(reader, module->length, "this is not MIR: it holds no function");
}

static void read_or_fail(Envelope *envelope)
{
    if (!setjmp(envelope->reader.failed)) {
        read_documents(envelope);
        return;
    }
    Module *module = envelope->reader.module;
    size_t at;
    const char *advice = foreign_text(module->text, &at);
    if (advice)
        module_error(module, at, advice);
}

static Module *module_new(const char *path)
{
    Arena arena = {0};
    Module *module = NEW(&arena, Module, 1);

    module->path = equals(path, "-") ? "<stdin>" : arena_text(&arena, path, strlen(path));
    module->text = "";
    module->arena = arena;
    return module;
}

static Module *refuse(Module *module, const char *why)
{
    module->error = arena_printf(&module->arena, "%s: error: %s", module->path, why);
    return module;
}

static const char *const TOO_LARGE = "larger than the limit of 512 MiB";

Module *module_parse(const char *path, const char *text, size_t length)
{
    if (length > MIR_MAX_BYTES)
        return refuse(module_new(path), TOO_LARGE);

    Module *module = module_new(path);
    const char *advice = foreign_binary(text, length);
    if (advice) {
        module->error = arena_printf(&module->arena, "%s:1:1: error: %s", module->path, advice);
        return module;
    }

    /* Without the byte order mark and carriage returns, every later step sees one kind of file. */
    const size_t mark = length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    char *clean = arena_text(&module->arena, text + mark, length - mark), *end = clean + length - mark;
    char *out = memchr(clean, '\r', length - mark);
    for (const char *in = out; in && in < end; in++)
        if (*in != '\r' || in[1] != '\n')
            *out++ = (char)(*in == '\r' ? '\n' : *in);
    *(end = out ? out : end) = '\0';
    module->text = clean;
    module->length = (u32)(end - clean);

    struct fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = NULL;
    Envelope envelope = {.reader.module = module, .diag = fy_diag_create(&quiet), .line = 1};
    fy_diag_set_collect_errors(envelope.diag, true);
    envelope.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION, .diag = envelope.diag});
    fy_parser_set_string(envelope.parser, clean, module->length);
    read_or_fail(&envelope);
    fy_parser_event_free(envelope.parser, envelope.event);
    fy_diag_set_collect_errors(envelope.diag, false);
    fy_parser_destroy(envelope.parser);
    fy_diag_destroy(envelope.diag);
    arena_free(&envelope.reader.scratch);
    return module;
}

char *read_input_file(const char *path, size_t *length, const char **failure)
{
    FILE *file = equals(path, "-") ? stdin : fopen(path, "rbe");
    struct stat status = {0};
    char *text = NULL;

    *failure = !file || fstat(fileno(file), &status) ? strerror(errno)
               : status.st_size > MIR_MAX_BYTES      ? TOO_LARGE
                                                     : NULL;
    *length = 0;
    for (size_t room = (size_t)status.st_size + BUFSIZ; !*failure && !(text && feof(file)); room *= 2) {
        char *grown = realloc(text, room + 1);
        text = grown ? grown : text;
        if (grown) {
            *length += fread(text + *length, 1, room - *length, file);
            text[*length] = '\0';
        }
        *failure = !grown || ferror(file) ? strerror(errno) : *length > MIR_MAX_BYTES ? TOO_LARGE : NULL;
    }
    if (file && file != stdin)
        fclose(file);
    if (!*failure)
        return text;
    free(text);
    return NULL;
}

Module *module_read(const char *path)
{
    const char *failure;
    size_t length;
    char *text = read_input_file(path, &length, &failure);
    Module *module = text ? module_parse(path, text, length) : refuse(module_new(path), failure);

    free(text);
    return module;
}

void module_free(Module *module)
{
    if (!module)
        return;
    EACH(function, module->functions)
        arena_free(&(*function)->arena);
    Arena arena = module->arena;
    arena_free(&arena);
}
