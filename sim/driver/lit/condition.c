#include "sim/driver/lit/condition.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_NESTING = 64 };

typedef struct {
    const char *at;
    Strings features;
    u32 depth;
    bool is_malformed;
} Parser;

static bool takes(Parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t");
    return skip_prefix(&parser->at, token);
}

/* As an extended regular expression, to free. */
static char *read_pattern(Parser *parser)
{
    const char *start = parser->at;
    char *pattern;
    size_t size;
    FILE *out = open_memstream(&pattern, &size);

    fputc('^', out);
    for (;;) {
        const char *at = parser->at, *end = starts_with(at, "{{") ? strstr(at, "}}") : NULL;
        if (end) {
            skip_prefix(&at, "{{");
            fprintf(out, "(%.*s)", (int)(end - at), at);
            parser->at = end + strlen("}}");
        } else if (isalnum((u8)*at) || strspn(at, "-+=._")) {
            fprintf(out, "[%c]", *parser->at++);
        } else {
            break;
        }
    }
    fputc('$', out);
    fclose(out);
    parser->is_malformed |= parser->at == start;
    return pattern;
}

static bool read_feature(Parser *parser)
{
    char *pattern = read_pattern(parser);
    regex_t compiled;
    const bool is_valid = !regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
    bool is_offered = false;

    free(pattern);
    parser->is_malformed |= !is_valid;
    if (!is_valid)
        return false;
    EACH(feature, parser->features)
        is_offered |= !regexec(&compiled, *feature, 0, NULL, 0);
    regfree(&compiled);
    return is_offered;
}

static bool read_alternatives(Parser *parser);

static bool read_factor(Parser *parser)
{
    bool is_negated = false;

    while (takes(parser, "!"))
        is_negated = !is_negated;
    if (parser->depth == DEEPEST_NESTING || !takes(parser, "("))
        return read_feature(parser) != is_negated;
    parser->depth++;
    const bool holds = read_alternatives(parser);
    parser->depth--;
    parser->is_malformed |= !takes(parser, ")");
    return holds != is_negated;
}

static bool read_alternatives(Parser *parser)
{
    bool any = false;

    do {
        bool all = read_factor(parser);
        while (takes(parser, "&&"))
            all &= read_factor(parser);
        any |= all;
    } while (takes(parser, "||"));
    return any;
}

Truth condition_truth(const char *condition, Strings features)
{
    Parser parser = {condition, features};
    const bool holds = takes(&parser, "*") || read_alternatives(&parser);

    if (parser.is_malformed || parser.at[strspn(parser.at, " \t")])
        return TRUTH_MALFORMED;
    return holds ? TRUTH_HOLDS : TRUTH_FAILS;
}
