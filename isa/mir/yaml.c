#include "isa/mir/yaml.h"

#include <stdlib.h>

static size_t place_of(Envelope *envelope, size_t parsed_at)
{
    return unabridged(&envelope->parsed, &envelope->cuts_passed, parsed_at);
}

static _Noreturn void fail_in_yaml(Envelope *envelope)
{
    void *iterator = NULL;
    const struct fy_diag_error *error = fy_diag_errors_iterate(envelope->diag, &iterator);
    const char *text = envelope->parsed.text, *line = text;
    const int line_number = error ? error->line : 1;

    for (int i = 1; i < line_number && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    const size_t tab = strspn(line, " "), column = error && error->column > 0 ? (size_t)error->column - 1 : 0;
    const size_t start = place_of(envelope, (size_t)(line - text));
    if (line[tab] == '\t')
        reader_fail(&envelope->reader, start + tab, "this is not MIR: YAML is indented with spaces, never tabs");
    reader_fail(&envelope->reader, start + MIN(column, strcspn(line, "\n")), "bad YAML: %s",
                error ? error->msg : "unreadable text");
}

enum fy_event_type yaml_next_event(Envelope *envelope)
{
    fy_parser_event_free(envelope->parser, envelope->event);
    envelope->event = fy_parser_parse(envelope->parser);
    if (!envelope->event)
        fail_in_yaml(envelope);
    return envelope->event->type;
}

static _Noreturn void fail_on_twin(MirReader *reader, size_t at, const char *key)
{
    reader_fail(reader, at, "'%s' is given twice (a line '---' starts each function)", key);
}

/* Keys that mirsim does not know are kept for llc to judge, unless they are code that has slipped out of a body. */
static void check_key(MirReader *reader, Names *earlier, const Node *key)
{
    if (!key->text || !*key->text || key->text[strcspn(key->text, " .$%(")])
        reader_fail(reader, key->start, "expected a key: blocks and instructions are indented under 'body: |'");
    if (names_get(earlier, key->text))
        fail_on_twin(reader, key->start, key->text);
    names_add(&reader->scratch, earlier, key->text, strlen(key->text), (void *)key);
}

static Node *read_node(Envelope *envelope, u32 depth)
{
    Arena *arena = &envelope->trees[0];
    Node *node = NEW(arena, Node, 1), **tail = &node->first;
    const enum fy_event_type type = envelope->event->type;
    const struct fy_mark *start = fy_event_start_mark(envelope->event), *end = fy_event_end_mark(envelope->event);

    node->start = start ? place_of(envelope, start->input_pos) : 0;
    node->end = end ? place_of(envelope, end->input_pos) : 0;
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
    while (yaml_next_event(envelope) != FYET_MAPPING_END && envelope->event->type != FYET_SEQUENCE_END) {
        Node *child = read_node(envelope, depth + 1);
        if (type == FYET_MAPPING_START) {
            const Node *key = child;
            check_key(&envelope->reader, &keys, key);
            yaml_next_event(envelope);
            child = read_node(envelope, depth + 1);
            child->key = key->text;
            child->key_at = key->start;
        }
        *tail = child;
        tail = &child->next;
    }
    return node;
}

static const char *copied_text(Arena *arena, const char *text)
{
    return text ? arena_text(arena, text, strlen(text)) : NULL;
}

static Node *moved_copy(Arena *arena, const Node *node, size_t distance)
{
    Node *copy = arena_reserve(arena, sizeof *copy), **tail = &copy->first;

    *copy = (Node){copied_text(arena, node->key), copied_text(arena, node->text), node->key_at + distance,
                   node->start + distance,        node->end + distance,           node->is_block};
    for (const Node *child = node->first; child; child = child->next) {
        *tail = moved_copy(arena, child, distance);
        tail = &(*tail)->next;
    }
    return copy;
}

/* Puts the entries that were cut from the document back in their places. */
static void restore_entries(Envelope *envelope, Node *document)
{
    const Abridgement *parsed = &envelope->parsed;
    const Node *earlier = envelope->repeated ? envelope->repeated->first : NULL;
    Node *last = document->first;
    size_t last_key_at = 0;

    for (const Node *entry = document->first; entry; entry = entry->next)
        last_key_at = entry->key_at;
    for (; envelope->cuts_restored < parsed->cuts.count; envelope->cuts_restored++) {
        const Cut *cut = &parsed->cuts.at[envelope->cuts_restored];
        if (cut->start > last_key_at)
            return;
        if (!cut->repeated_at)
            continue;
        while (earlier && earlier->key_at < cut->repeated_at)
            earlier = earlier->next;
        if (!last || !earlier || !earlier->key || earlier->key_at != cut->repeated_at)
            reader_fail(&envelope->reader, cut->start, "bad YAML: a line at the margin must start an entry");
        if (yaml_field(document, earlier->key))
            fail_on_twin(&envelope->reader, cut->start, earlier->key);
        while (last->next && last->next->key_at < cut->start)
            last = last->next;
        Node *entry = moved_copy(&envelope->trees[0], earlier, cut->start - cut->repeated_at);
        entry->next = last->next;
        last->next = entry;
    }
}

const Node *yaml_read_document(Envelope *envelope)
{
    arena_free(&envelope->trees[0]);
    Node *document = read_node(envelope, 0);

    restore_entries(envelope, document);
    if (document->first && starts_plain_document(envelope->reader.module->text, document->first->key_at)) {
        const Arena older = envelope->trees[1];
        envelope->trees[1] = envelope->trees[0];
        envelope->trees[0] = older;
        envelope->repeated = document;
    }
    return document;
}

const Node *yaml_field(const Node *map, const char *key)
{
    const Node *child = map ? map->first : NULL;

    while (child && !(child->key && *child->key == *key && equals(child->key, key)))
        child = child->next;
    return child;
}

const Node *yaml_first_item(const Node *map, const char *key)
{
    const Node *list = yaml_field(map, key);
    return list ? list->first : NULL;
}

const char *yaml_text(const Node *map, const char *key)
{
    const Node *node = yaml_field(map, key);
    return node && node->text ? node->text : "";
}

bool yaml_flag(const Node *map, const char *key, bool otherwise)
{
    return yaml_field(map, key) ? equals(yaml_text(map, key), "true") : otherwise;
}

i64 yaml_number(MirReader *reader, const Node *map, const char *key, i64 otherwise)
{
    const Node *node = yaml_field(map, key);
    char *end;

    if (!node)
        return otherwise;
    const i64 value = strtoll(yaml_text(map, key), &end, 0);
    if (!node->text || *end || end == node->text)
        reader_fail(reader, node->key_at, "'%s' needs a number", key);
    return value;
}

u32 yaml_size(MirReader *reader, const Node *map, const char *key, u32 otherwise)
{
    const i64 value = yaml_number(reader, map, key, otherwise);
    return (u32)MIN(MAX(value, 0), UINT32_MAX);
}

u32 yaml_line_at(Envelope *envelope, size_t at)
{
    const char *text = envelope->reader.module->text;

    while (envelope->counted_to < at) {
        const char *end = memchr(text + envelope->counted_to, '\n', at - envelope->counted_to);
        envelope->line += end != NULL;
        envelope->counted_to = end ? (size_t)(end - text) + 1 : at;
    }
    return envelope->line;
}

/* A block's text runs from the line after `header` to the line where the next thing starts. */
void yaml_block_extent(const Module *module, size_t header, const Node *block, u32 *start, u32 *end)
{
    size_t last = MIN(block->end, module->length);

    while (last > header && module->text[last - 1] == ' ')
        last--;
    *start = (u32)MIN(header + strcspn(module->text + header, "\n") + 1, module->length);
    *end = MAX((u32)last, *start);
}

/* libfyaml ends its stream at a character that it cannot take, and reports some errors only to the log. */
void yaml_check_stream_end(Envelope *envelope)
{
    const struct fy_mark *end = fy_event_end_mark(envelope->event);

    if (fy_parser_get_stream_error(envelope->parser) || fy_diag_errors_iterate(envelope->diag, &(void *){NULL}))
        fail_in_yaml(envelope);
    if (end && end->input_pos < envelope->parsed.length)
        reader_fail(&envelope->reader, place_of(envelope, end->input_pos),
                    "bad YAML: it cannot be read beyond this point");
}
