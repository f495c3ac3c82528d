#include "sim/driver/llc/outline.h"

#include "isa/mir/mir.h"
#include "isa/mir/print.h"

#include <ctype.h>

/* A word, a string or a name with its sigil, or else one character. Empty at the text's end. */
typedef struct {
    const char *start, *end;
} Token;

static const char *after_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        const char *comment_end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (comment_end)
            at = comment_end + 2;
        else if (*at == ';')
            at += strcspn(at, "\r\n");
        else
            return at;
    }
}

static bool is_word_character(char c) { return isalnum((u8)c) || c == '-' || c == '$' || c == '.' || c == '_'; }

static Token token_at(const char *text)
{
    const char *start = after_space(text), *at = start;

    if (*at && strchr("@%!#", *at))
        at++;
    if (*at == '"') {
        at = strchrnul(at + 1, '"');
        skip_prefix(&at, "\"");
        return (Token){start, at};
    }
    while (is_word_character(*at))
        at++;
    if (at == start && *at)
        at++;
    return (Token){start, at};
}

/* `words` has a space on both sides of each. */
static bool is_among(Token token, const char *words)
{
    const size_t length = (size_t)(token.end - token.start);

    for (const char *word = words + 1; *word; word = strchr(word, ' ') + 1)
        if (!strncmp(word, token.start, length) && word[length] == ' ')
            return true;
    return false;
}

static const char *name_of(Arena *arena, const char *at) { return ir_read_name(arena, &at); }

static bool is_numbered_global(Token token) { return *token.start == '@' && isdigit((u8)token.start[1]); }

/* A header may have braces too, around prefix data or metadata. Only the body has a terminator. */
static bool find_body(Definition *definition, const char *after_name)
{
    static const char *const not_for_declarations = " section partition comdat gc prefix prologue personality { ";
    static const char *const terminators = " ret br unreachable switch indirectbr invoke callbr resume ";
    i32 parentheses = 0, braces = 0;
    bool has_terminator = false;

    for (Token token = token_at(after_name); *token.start; token = token_at(token.end)) {
        parentheses += (*token.start == '(') - (*token.start == ')');
        if (!definition->header_end && !parentheses && (*token.start == '!' || is_among(token, not_for_declarations)))
            definition->header_end = token.start;
        if (*token.start == '{' && !braces)
            definition->body = token.start;
        braces += (*token.start == '{') - (*token.start == '}');
        if (!has_terminator && braces)
            has_terminator = is_among(token, terminators);
        if (has_terminator && !braces) {
            definition->end = token.end;
            return definition->header_end;
        }
    }
    return false;
}

/* NULL where the text ends first. */
static Definition *read_definition(Arena *arena, const char *start)
{
    Definition *definition = NEW(arena, Definition, 1);

    definition->start = start;
    for (Token token = token_at(start); *token.start; token = token_at(token.end)) {
        definition->is_graphics |= starts_with(token.start, "amdgpu_") && !is_among(token, " amdgpu_kernel ");
        if (*token.start != '@')
            continue;
        definition->name = name_of(arena, token.start + 1);
        definition->is_unnamed = is_numbered_global(token);
        return find_body(definition, token.end) ? definition : NULL;
    }
    return NULL;
}

Outline outline_of(Arena *arena, const char *text)
{
    Outline outline = {text};

    for (Token token = token_at(text); *token.start; token = token_at(token.end)) {
        if (is_among(token, " triple "))
            outline.triple = name_of(arena, token_at(token_at(token.end).end).start);
        if (!is_among(token, " define "))
            continue;
        Definition *definition = read_definition(arena, token.start);
        if (!definition)
            break;
        PUSH(arena, outline.definitions, definition);
        if (!names_get(&outline.by_name, definition->name))
            names_add(arena, &outline.by_name, definition->name, strlen(definition->name), definition);
        token.end = definition->end;
    }
    return outline;
}

/* NULL between definitions. `next` is the first that may hold the place, so places must come in order. */
static Definition *definition_around(const Outline *outline, u32 *next, const char *place)
{
    for (; *next < outline->definitions.count; ++*next) {
        Definition *definition = outline->definitions.at[*next];
        if (place < definition->end)
            return place >= definition->start ? definition : NULL;
    }
    return NULL;
}

void outline_link(Arena *arena, Outline *outline)
{
    u32 next = 0;
    bool is_in_alias = false;

    for (Token token = token_at(outline->text); *token.start; token = token_at(token.end)) {
        Definition *user = definition_around(outline, &next, token.start);
        if (!user && is_among(token, " alias ifunc "))
            is_in_alias = true;
        if (*token.start != '@')
            continue;
        Definition *used = names_get(&outline->by_name, name_of(arena, token.start + 1));
        if (used && user && used != user)
            PUSH(arena, used->users, user);
        if (used && !user) {
            used->is_used_elsewhere = true;
            used->is_aliased |= is_in_alias;
        }
        is_in_alias = false;
    }
}

static void print_span(FILE *out, const char *from, const char *to) { fwrite(from, 1, (size_t)(to - from), out); }

static void print_blank(FILE *out, const char *from, const char *to)
{
    for (; from < to; from++)
        fputc_unlocked(*from == '\n' ? '\n' : ' ', out);
}

static void print_declaration(FILE *out, const Definition *definition)
{
    static const char *const linkages =
        " private internal available_externally linkonce weak linkonce_odr weak_odr external ";
    const char *rest = token_at(definition->start).end;
    const Token first = token_at(rest);

    fputs("declare", out);
    if (is_among(first, linkages)) {
        print_blank(out, rest, first.end);
        rest = first.end;
    }
    print_span(out, rest, definition->header_end);
    print_blank(out, definition->header_end, definition->end);
}

void outline_print(FILE *out, const Outline *outline, bool declares_all)
{
    const char *rest = outline->text;

    EACH(each, outline->definitions) {
        const Definition *definition = *each;
        if (!definition->is_removed)
            continue;
        print_span(out, rest, definition->start);
        rest = definition->end;
        if (definition->is_aliased) {
            /* An alias must name a definition. */
            print_span(out, definition->start, definition->body);
            fputs("{ unreachable }", out);
            print_blank(out, definition->body, definition->end);
        } else if (declares_all || definition->users.count || definition->is_used_elsewhere) {
            print_declaration(out, definition);
        } else {
            print_blank(out, definition->start, definition->end);
        }
    }
    fputs(rest, out);
}

const char *name_unnamed_globals(Arena *arena, const char *text)
{
    const char *rest = text;
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    for (Token token = token_at(text); *token.start; token = token_at(token.end)) {
        if (!is_numbered_global(token))
            continue;
        print_span(out, rest, token.start);
        fprintf(out, "@\"%.*s\"", (int)(token.end - token.start) - 1, token.start + 1);
        rest = token.end;
    }
    fputs(rest, out);
    return arena_adopt_stream(arena, out, &buffer);
}
