/* The YAML around a function's body, as a tree that knows its places in the file. */
#pragma once

#include "isa/mir/abridge.h"
#include "isa/mir/reader.h"

#include <libfyaml.h>

typedef struct Node {
    const char *key, *text; /* `text` is NULL for a collection */
    size_t key_at, start, end;
    bool is_block;
    struct Node *first, *next;
} Node;

typedef struct {
    MirReader reader;
    Arena arena;
    Abridgement parsed;
    u32 cuts_passed, cuts_restored;
    Arena trees[2];       /* of this document, and of the last that later ones may repeat */
    const Node *repeated; /* the latter */
    struct fy_diag *diag;
    struct fy_parser *parser;
    struct fy_event *event;
    size_t counted_to;
    u32 line;
} Envelope;

enum fy_event_type yaml_next_event(Envelope *envelope);
/* The document that starts at the last event. It lasts until the next is read. */
const Node *yaml_read_document(Envelope *envelope);
void yaml_check_stream_end(Envelope *envelope);
/* Each call must ask for a later place than the last. */
u32 yaml_line_at(Envelope *envelope, size_t at);
void yaml_block_extent(const Module *module, size_t header, const Node *block, u32 *start, u32 *end);

/* The value under a key. `map` may be NULL. */
const Node *yaml_field(const Node *map, const char *key);
const Node *yaml_first_item(const Node *map, const char *key);
const char *yaml_text(const Node *map, const char *key); /* "" where there is none */
bool yaml_flag(const Node *map, const char *key, bool otherwise);
i64 yaml_number(MirReader *reader, const Node *map, const char *key, i64 otherwise);
u32 yaml_size(MirReader *reader, const Node *map, const char *key, u32 otherwise);
