/* Reads a MIR file's YAML documents into a module. */
#include "isa/mir/read.h"
#include "isa/mir/foreign.h"
#include "isa/mir/read_function.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <sys/stat.h>

static void read_embedded_ir(MirReader *reader, const Node *document)
{
    Module *module = reader->module;
    const char *bar = memrchr(module->text, '|', MIN(document->start + 1, module->length));

    yaml_block_extent(module, bar ? (size_t)(bar - module->text) : 0, document, &module->ir_start, &module->ir_end);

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

static void read_documents(Envelope *envelope)
{
    MirReader *reader = &envelope->reader;
    Module *module = reader->module;

    check_bytes(reader);
    envelope->parsed = abridge(&envelope->arena, module->text, module->length);
    /* YAML takes such a line for a directive, which MIR never has, and on some of which libfyaml never returns. */
    if (envelope->parsed.directive)
        reader_fail(reader, (size_t)(envelope->parsed.directive - module->text),
                    "an instruction must be indented under 'body: |'");
    fy_parser_set_string(envelope->parser, envelope->parsed.text, envelope->parsed.length);
    while (yaml_next_event(envelope) != FYET_STREAM_END) {
        if (envelope->event->type != FYET_DOCUMENT_START)
            continue;
        yaml_next_event(envelope);
        const Node *document = yaml_read_document(envelope);
        if (document->is_block && !module->functions.count && !module->ir_end)
            read_embedded_ir(reader, document);
        else if (document->is_block)
            reader_fail(reader, document->start, "a file holds one module of IR, in its first document");
        else if (!document->text || *document->text)
            read_function(envelope, document);
        arena_free(&reader->scratch);
    }
    yaml_check_stream_end(envelope);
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

Module *module_refused(const char *path, const char *why)
{
    Module *module = module_new(path);

    module->error = arena_printf(&module->arena, "%s: error: %s", module->path, why);
    return module;
}

static const char *const TOO_LARGE = "larger than the limit of 512 MiB";

/* Without the byte order mark and carriage returns, every later step sees one kind of file. */
static void set_text(Module *module, const char *text, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const size_t mark_length = strlen(byte_order_mark);
    const size_t skipped = length >= mark_length && !memcmp(text, byte_order_mark, mark_length) ? mark_length : 0;
    char *clean = arena_text(&module->arena, text + skipped, length - skipped), *end = clean + length - skipped;
    char *out = memchr(clean, '\r', length - skipped) ?: end;

    for (const char *in = out; in < end; in++) {
        if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    module->text = clean;
    module->length = (u32)(out - clean);
}

Module *module_parse(const char *path, const char *text, size_t length)
{
    if (length > MIR_MAX_BYTES)
        return module_refused(path, TOO_LARGE);

    Module *module = module_new(path);
    const char *advice = foreign_binary(text, length);
    if (advice) {
        module->error = arena_printf(&module->arena, "%s:1:1: error: %s", module->path, advice);
        return module;
    }

    set_text(module, text, length);

    struct fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = NULL;
    Envelope envelope = {.reader.module = module, .diag = fy_diag_create(&quiet), .line = 1};
    fy_diag_set_collect_errors(envelope.diag, true);
    envelope.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION, .diag = envelope.diag});
    read_or_fail(&envelope);
    fy_parser_event_free(envelope.parser, envelope.event);
    fy_diag_set_collect_errors(envelope.diag, false);
    fy_parser_destroy(envelope.parser);
    fy_diag_destroy(envelope.diag);
    arena_free(&envelope.reader.scratch);
    arena_free(&envelope.arena);
    arena_free(&envelope.trees[0]);
    arena_free(&envelope.trees[1]);
    return module;
}

/* Returns why it failed, or NULL. Either way `*text` is to be freed. */
static const char *read_stream(FILE *file, char **text, size_t *length)
{
    struct stat status;

    if (fstat(fileno(file), &status))
        return strerror(errno);
    if (status.st_size > MIR_MAX_BYTES)
        return TOO_LARGE;
    for (size_t room = (size_t)status.st_size + BUFSIZ;; room *= 2) {
        char *grown = realloc(*text, room + 1);
        if (!grown)
            return strerror(errno);
        *text = grown;
        *length += fread(grown + *length, 1, room - *length, file);
        grown[*length] = '\0';
        if (ferror(file))
            return strerror(errno);
        if (*length > MIR_MAX_BYTES)
            return TOO_LARGE;
        if (feof(file))
            return NULL;
    }
}

char *read_input_file(const char *path, size_t *length, const char **failure)
{
    FILE *file = equals(path, "-") ? stdin : fopen(path, "rbe");
    char *text = NULL;

    *length = 0;
    *failure = file ? read_stream(file, &text, length) : strerror(errno);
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
    Module *module = text ? module_parse(path, text, length) : module_refused(path, failure);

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
