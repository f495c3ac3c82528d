/* Writes out an idiom. Its text is IR with these additions, and has a semicolon between statements.
 *
 *   {a|b}       One of them. {=a|b} takes the same place in its list as the last such choice did.
 *   &name       A phrase from phrases.def.
 *   $T $U       The idiom's types; after a full stop, as an intrinsic's name has them. type_of_letter has more.
 *   $x          A value, by a small letter. It is made where it is first named.
 *   #kind       A constant of a kind from constants.c, or a number. #kind2 is another of that kind.
 *   #1..9       A number in that range.
 *   %name       A value or label of this idiom's own. %r is the result.
 *   :U :v2f16   After $x, #kind or the %name that is being defined: its type, if not T. Later idioms do not use a :_.
 *   $word       What `hooks` gives for the word.
 *
 * A statement that starts with a word in `directives` is no instruction. */
#include "isa/mir/print.h"
#include "isa/names.h"
#include "sim/fuzz/ir/sketch.h"

#include <ctype.h>
#include <stdlib.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

enum { MOST_SCOPES = 4 };

typedef struct {
    Sketch *s;
    IrType first, second;
    u32 number;  /* that makes its names unique */
    Names bound; /* the text of each $x and #kind, and of each %name that stands for another */
    Constants constants;
    u32 last_choice;
    u32 scopes[MOST_SCOPES], scope_count; /* how many values there were as each began */
    Place place;
} Writer;

static const struct {
    const char *name, *text;
    IdiomFamily families; /* without which it is empty */
} phrases[] = {
#define PHRASE(name, ...) {#name, __VA_ARGS__},
#include "sim/fuzz/ir/phrases.def"
};

static const char *take(Arena *arena, const char **at, const char *characters)
{
    const char *word = arena_text(arena, *at, strspn(*at, characters));

    *at += strlen(word);
    return word;
}

/* The bar or brace that ends the alternative which starts here. */
static const char *alternative_end(const char *at)
{
    for (u32 depth = 0; depth || (*at != '|' && *at != '}'); at++)
        depth += (u32)((*at == '{') - (*at == '}'));
    return at;
}

static void print_chosen(Writer *w, FILE *out, const char *at, const char *end);

/* `at` is past the opening brace. Returns the place past the closing one. */
static const char *print_alternative(Writer *w, FILE *out, const char *at)
{
    const bool follows = skip_prefix(&at, "=");
    const char *end = alternative_end(at);
    u32 count = 1;

    for (; *end == '|'; end = alternative_end(end + 1))
        count++;
    const u32 choice = follows ? w->last_choice : sketch_below(w->s, count);
    for (u32 i = 0; i < choice; i++)
        at = alternative_end(at) + 1;
    /* Braces without a bar are IR's own. */
    fputs(count == 1 ? "{" : "", out);
    const u32 outer_choice = count == 1 ? w->last_choice : choice;
    print_chosen(w, out, at, alternative_end(at));
    w->last_choice = outer_choice;
    fputs(count == 1 ? "}" : "", out);
    return end + 1;
}

static void print_phrase(Writer *w, FILE *out, const char *name)
{
    const u32 choice = w->last_choice;

    for (u32 i = 0; i < COUNT(phrases); i++)
        if (equals(phrases[i].name, name) && !(phrases[i].families & ~w->s->families))
            print_chosen(w, out, phrases[i].text, strchr(phrases[i].text, '\0'));
    w->last_choice = choice;
}

static void print_chosen(Writer *w, FILE *out, const char *at, const char *end)
{
    while (at < end) {
        const char first = *at++;
        if (first == '{')
            at = print_alternative(w, out, at);
        else if (first == '&')
            print_phrase(w, out, take(w->s->arena, &at, LOWER "_"));
        else
            fputc_unlocked(first, out);
    }
}

static IrType type_of_letter(const Writer *w, char letter)
{
    const IrType t = w->first;

    switch (letter) {
    case 'U':
        return w->second;
    case 'E':
        return element_of(t);
    case 'G':
        return element_of(w->second);
    case 'B':
        return integer_type(1, t.count);
    case 'N':
        return integer_type(32, t.count);
    case 'I':
        return integer_type(t.bits, t.count);
    case 'H':
        return integer_type(t.bits / 2, t.count);
    case 'D':
        return integer_type(t.bits * 2, t.count);
    case 'F':
        return (IrType){KIND_F32, 32, t.count};
    case 'V':
        return (IrType){t.kind, t.bits, 2};
    case 'W':
        return integer_type(w->s->target.lanes, 0);
    default:
        return t;
    }
}

/* Steps over a type after a colon. Returns false for :_. */
static bool take_type(Writer *w, const char **at, IrType *type)
{
    *type = w->first;
    if (!skip_prefix(at, ":"))
        return true;
    if (isupper((u8) * *at))
        *type = type_of_letter(w, *(*at)++);
    else if (islower((u8) * *at))
        *type = ir_type_named(take(w->s->arena, at, LOWER DIGITS));
    return !skip_prefix(at, "_");
}

static const char *remember(Writer *w, const char *key, const char *text)
{
    names_add(w->s->arena, &w->bound, key, strlen(key), arena_printf(w->s->arena, "%s", text));
    return text;
}

static const char *number_text(Writer *w, u32 number) { return arena_printf(w->s->arena, "%u", number); }
static u32 first_bytes(const Writer *w) { return (total_bits(w->first) + 7) / 8; }

static const char *new_place(Writer *w, u32 bytes, bool is_atomic)
{
    w->place = draw_place(w->s, bytes, is_atomic);
    return arena_printf(w->s->arena, "%s %s", ir_type_text(w->s->arena, w->place.pointer.type), w->place.pointer.text);
}

static const char *plain_place(Writer *w) { return new_place(w, first_bytes(w), false); }
static const char *atomic_place(Writer *w) { return new_place(w, first_bytes(w), true); }
static const char *block_place(Writer *w) { return new_place(w, SLOT_BYTES / 2, false); }
static const char *place_alignment(Writer *w) { return number_text(w, w->place.alignment); }
static const char *element_bytes(Writer *w) { return number_text(w, MAX(w->first.bits / 8, 1U)); }
static const char *first_count(Writer *w) { return number_text(w, w->first.count); }
static const char *second_count(Writer *w) { return number_text(w, w->second.count); }
static const char *first_index(Writer *w) { return number_text(w, sketch_below(w->s, w->first.count)); }
static const char *second_index(Writer *w) { return number_text(w, sketch_below(w->s, w->second.count)); }
static const char *lane_number(Writer *w) { return sketch_lane(w->s); }
static const char *some_lane(Writer *w) { return number_text(w, sketch_below(w->s, w->s->target.lanes)); }
static const char *mask_words(Writer *w) { return number_text(w, words_for(w->s->target.lanes)); }
static const char *uniform_constants(Writer *w) { return sketch_input(w->s, ir_type_named("p4"), true); }
static const char *place_type(Writer *w) { return ir_type_text(w->s->arena, w->place.pointer.type); }
static const char *place_type_name(Writer *w) { return ir_type_name(w->s->arena, w->place.pointer.type); }
static const char *call_text(Writer *w) { return write_call(w->s, w->first); }

static const char *buffer_format(Writer *w) { return number_text(w, plain_buffer_format(w->s->target)); }

static const char *shared_place(Writer *w)
{
    const IrType type = ir_type_named(one_in(w->s->random, 3) && w->s->entry != AS_KERNEL ? "p3" : "p1");
    return arena_printf(w->s->arena, "%s %s", ir_type_text(w->s->arena, type),
                        sketch_parameter(w->s, type, " noalias align 16", true));
}

/* From two vectors of type U to one of type T. */
static const char *shuffle_mask(Writer *w)
{
    const u32 choices = 2 * w->second.count, start = sketch_below(w->s, choices);
    const bool is_run = one_in(w->s->random, 3);
    Strings entries = {0};

    for (u32 i = 0; i < w->first.count; i++) {
        if (w->s->families & POISON && one_in(w->s->random, 8))
            PUSH(w->s->arena, entries, "i32 poison");
        else
            sketch_line(w->s, &entries, "i32 %u", is_run ? (start + i) % choices : sketch_below(w->s, choices));
    }
    return arena_printf(w->s->arena, "<%u x i32> <%s>", w->first.count, join_texts(w->s->arena, entries, ", "));
}

/* The float of type U, if any is large enough, from which on a signed T is out of range. */
static const char *signed_limit(Writer *w)
{
    const u32 exponent = w->first.bits - 1, bias = 1023, most = w->second.kind == KIND_F16 ? 15 : 127;
    return constant_text(
        &w->constants,
        arena_printf(w->s->arena, "0x%03X0000000000000", exponent > most ? 2 * bias + 1 : bias + exponent), w->second);
}

static const struct {
    const char *name;
    const char *(*text)(Writer *w);
} hooks[] = {
    {"place", plain_place},   {"atomic", atomic_place},       {"block", block_place},
    {"shared", shared_place}, {"align", place_alignment},     {"size", element_bytes},
    {"count", first_count},   {"ucount", second_count},       {"index", first_index},
    {"uindex", second_index}, {"shuffle", shuffle_mask},      {"lane", lane_number},
    {"somelane", some_lane},  {"words", mask_words},          {"constants", uniform_constants},
    {"space", place_type},    {"spacename", place_type_name}, {"call", call_text},
    {"limit", signed_limit},  {"format", buffer_format},
};

static const char *take_dollar(Writer *w, const char **at)
{
    Arena *arena = w->s->arena;
    IrType type;

    if (isupper((u8) * *at)) {
        const bool is_in_name = (*at)[-2] == '.';
        type = type_of_letter(w, *(*at)++);
        return is_in_name ? ir_type_name(arena, type) : ir_type_text(arena, type);
    }
    const char *word = take(arena, at, LOWER);
    for (u32 i = 0; i < COUNT(hooks); i++)
        if (equals(hooks[i].name, word))
            return hooks[i].text(w);
    take_type(w, at, &type);
    return names_get(&w->bound, word) ?: remember(w, word, sketch_value(w->s, type));
}

static const char *take_constant(Writer *w, const char **at)
{
    Arena *arena = w->s->arena;
    const char *start = *at - 1;
    const char *kind = take(arena, at, islower((u8) * *at) ? LOWER : DIGITS "-."), *dots = strstr(kind, "..");
    IrType type;

    if (dots) {
        const long least = strtol(kind, NULL, 10), most = strtol(dots + 2, NULL, 10);
        return arena_printf(arena, "%ld", least + sketch_below(w->s, (u32)(most - least + 1)));
    }
    take(arena, at, DIGITS);
    take_type(w, at, &type);
    const char *key = arena_text(arena, start, (size_t)(*at - start));
    return names_get(&w->bound, key) ?: remember(w, key, constant_text(&w->constants, kind, type));
}

static const char *take_local(Writer *w, const char **at)
{
    const char *name = arena_printf(w->s->arena, "%%%s", take(w->s->arena, at, LOWER DIGITS));
    return names_get(&w->bound, name) ?: arena_printf(w->s->arena, "%s.%u", name, w->number);
}

/* Whatever its operands need is written meanwhile, and so comes before it. */
static const char *filled_in(Writer *w, const char *at)
{
    Strings parts = {0};

    while (*at) {
        const size_t plain = strcspn(at, "$#%");
        PUSH(w->s->arena, parts, arena_text(w->s->arena, at, plain));
        at += plain;
        if (skip_prefix(&at, "$"))
            PUSH(w->s->arena, parts, take_dollar(w, &at));
        else if (skip_prefix(&at, "#"))
            PUSH(w->s->arena, parts, take_constant(w, &at));
        else if (skip_prefix(&at, "%"))
            PUSH(w->s->arena, parts, take_local(w, &at));
    }
    return join_texts(w->s->arena, parts, "");
}

static void write_instruction(Writer *w, Strings *lines, const char *at)
{
    IrValue defined = {""};
    bool is_offered = false;

    if (skip_prefix(&at, "%")) {
        defined.text = take_local(w, &at);
        is_offered = take_type(w, &at, &defined.type);
    }
    const char *rest = filled_in(w, at);
    sketch_line(w->s, lines, "  %s%s", defined.text, rest);
    if (is_offered && total_bits(defined.type) <= MOST_TYPE_BITS)
        PUSH(w->s->arena, w->s->values, defined);
}

/* "let $x": makes values now, as a phi needs. */
static void make_values(Writer *w, const char *rest) { filled_in(w, rest); }

/* "name %a = TEXT": %a stands for the text. */
static void name_text(Writer *w, const char *rest)
{
    const char *equal = strstr(rest, " = ");
    remember(w, arena_text(w->s->arena, rest, (size_t)(equal - rest)), filled_in(w, equal + strlen(" = ")));
}

/* "here %a": %a stands for the current block. */
static void name_block(Writer *w, const char *rest) { remember(w, rest, w->s->block); }

/* "block %a": starts that block. */
static void start_block(Writer *w, const char *rest)
{
    w->s->block = filled_in(w, rest);
    sketch_line(w->s, &w->s->body, "%s:", w->s->block + 1);
}

/* "first INSTRUCTION": puts it in the entry block. */
static void write_first(Writer *w, const char *rest) { write_instruction(w, &w->s->prologue, rest); }

/* "enter" and "leave": the values between them are not used afterwards, but by the idiom itself. */
static void enter_scope(Writer *w, const char *rest)
{
    (void)rest;
    w->scopes[w->scope_count++] = w->s->values.count;
}

static void leave_scope(Writer *w, const char *rest)
{
    (void)rest;
    w->s->values.count = w->scopes[--w->scope_count];
}

/* "finish": returns, with a result that is known once the function's type is. */
static void write_return(Writer *w, const char *rest)
{
    (void)rest;
    PUSH(w->s->arena, w->s->early_returns, w->s->body.count);
    sketch_line(w->s, &w->s->body, "  ret void");
}

/* "do": perhaps an idiom that has only effects. */
static void write_effect(Writer *w, const char *rest)
{
    (void)rest;
    if (w->s->fuel && one_in(w->s->random, 2))
        idiom_for_effect(w->s);
}

static const struct {
    const char *word;
    void (*follow)(Writer *w, const char *rest);
} directives[] = {{"let ", make_values},   {"name ", name_text},    {"here ", name_block},
                  {"block ", start_block}, {"first ", write_first}, {"enter", enter_scope},
                  {"leave", leave_scope},  {"do", write_effect},    {"finish", write_return}};

static void write_statement(Writer *w, const char *statement)
{
    for (u32 i = 0; i < COUNT(directives); i++) {
        if (skip_prefix(&statement, directives[i].word)) {
            directives[i].follow(w, statement);
            return;
        }
    }
    if (*statement)
        write_instruction(w, &w->s->body, statement);
}

const char *write_idiom(Sketch *s, const Idiom *idiom, IrType first, IrType second)
{
    Writer w = {s, first, second, s->next_number++, .constants = {s->random, s->arena}};
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);

    print_chosen(&w, out, idiom->text, strchr(idiom->text, '\0'));
    for (const char *at = arena_adopt_stream(s->arena, out, &buffer); *at; at += strspn(at, "; ")) {
        const char *statement = arena_text(s->arena, at, strcspn(at, ";"));
        at += strlen(statement);
        write_statement(&w, statement);
    }
    return idiom->is_effect ? NULL : filled_in(&w, "%r");
}
