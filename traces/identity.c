#include "traces/identity.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_1_VGPR_LIMIT = 256 };

char *plain_path(const char *path)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const char *separator = *path == '/' ? "/" : "";

    for (const char *step = path + strspn(path, "/"); *step; step += strspn(step, "/")) {
        const size_t length = strcspn(step, "/");
        if (length != 1 || *step != '.') {
            fprintf(out, "%s%.*s", separator, (int)length, step);
            separator = "/";
        }
        step += length;
    }
    fclose(out);
    return text;
}

static bool is_named(const char *name, size_t length, const char *wanted)
{
    return length == strlen(wanted) && !strncmp(name, wanted, length);
}

static bool is_value(const char *word) { return *word != '-' || !word[1]; }

char *llc_flags_text(const char *const *words, size_t count, const char *attributes)
{
    char *text, *features;
    size_t size, features_size;
    FILE *out = open_memstream(&text, &size), *features_out = open_memstream(&features, &features_size);

    for (size_t i = 0; i < count; i++) {
        const char *name = words[i] + strspn(words[i], "-");
        const size_t length = strcspn(name, "=");
        const char *value = name[length] ? name + length + 1 : NULL;
        if (!value && i + 1 < count && is_value(words[i + 1]))
            value = words[++i];
        if (value && is_named(name, length, "mattr"))
            fprintf(features_out, "%s%s", ftell(features_out) ? "," : "", value);
        else if (!is_named(name, length, "mcpu") && !is_named(name, length, "o"))
            fprintf(out, "%s-%.*s%s%s", ftell(out) ? " " : "", (int)length, name, value ? "=" : "", value ?: "");
    }
    fclose(features_out);
    if (*features || attributes)
        fprintf(out, "%s-mattr=%s", ftell(out) ? " " : "", *features ? features : attributes);
    free(features);
    fclose(out);
    return text;
}

char *own_flags_text(const char *passes, const unsigned *vgpr_limit, unsigned waves)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "--passes=%s", passes ?: "default");
    if (vgpr_limit)
        fprintf(out, " --vgpr-limit=%u", *vgpr_limit);
    if (waves)
        fprintf(out, " --occupancy=%u", waves);
    fclose(out);
    return text;
}

/* The last value of one of mirsim's own options, or NULL. */
static const char *option_value(const char *const *words, size_t count, const char *option)
{
    const char *value = NULL;

    for (size_t i = 0; i < count; i++) {
        const char *name = words[i] + strspn(words[i], "-");
        const size_t length = strcspn(name, "=");
        if (name == words[i] || !is_named(name, length, option))
            continue;
        if (name[length])
            value = name + length + 1;
        else if (i + 1 < count)
            value = words[++i];
    }
    return value;
}

static unsigned long long number_of(const char *text) { return strtoull(text, NULL, strpbrk(text, "xX") ? 16 : 10); }

static char *flags_of_words(const char *const *words, size_t count)
{
    const char *command = words[1];
    const bool is_fuzz = !strcmp(command, "fuzz");
    size_t own = 0;

    while (own < count && strcmp(words[own], "--") != 0)
        own++;
    const size_t first_flag = own < count ? own + 1 : count;
    if (!strcmp(command, "llc") || (is_fuzz && (own < count || option_value(words, own, "llc"))))
        return llc_flags_text(words + first_flag, count - first_flag, option_value(words, own, "mattr"));
    if (!is_fuzz && strcmp(command, "check") != 0)
        return NULL;
    const char *given = option_value(words, own, "vgpr-limit");
    const unsigned limit = given ? (unsigned)number_of(given) : FORMAT_1_VGPR_LIMIT;
    return own_flags_text(option_value(words, own, "passes"), limit == FORMAT_1_VGPR_LIMIT ? NULL : &limit, 0);
}

/* Splits in place a command whose only quoting is '...' and \'. Returns the number of words. */
static size_t split_command(char *text, const char **words)
{
    size_t count = 0;
    bool is_quoted = false;
    char *out = text;

    words[count++] = out;
    for (const char *at = text; *at; at++) {
        if (*at == '\'') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && *at == ' ') {
            *out++ = '\0';
            words[count++] = out;
        } else {
            if (!is_quoted && at[0] == '\\' && at[1] == '\'')
                at++;
            *out++ = *at;
        }
    }
    *out = '\0';
    return count;
}

char *command_flags(const char *command)
{
    char *text = strdup(command);
    const char **words = calloc(strlen(command) + 1, sizeof *words);

    if (!text || !words)
        abort();
    const size_t count = split_command(text, words);
    char *flags = count > 1 ? flags_of_words(words, count) : NULL;
    free(words);
    free(text);
    return flags;
}
