#include "sim/driver/llc/flags.h"

/* Whether the word is the flag, with one dash or two. `value` is what follows its "=", or NULL. */
static bool is_flag(const char *word, const char *name, const char **value)
{
    if (*word != '-')
        return false;
    word += 1 + (word[1] == '-');
    if (!skip_prefix(&word, name) || (*word && *word != '='))
        return false;
    *value = *word ? word + 1 : NULL;
    return true;
}

static bool is_value(Strings flags, u32 index)
{
    return index < flags.count && (*flags.at[index] != '-' || equals(flags.at[index], "-"));
}

/* NULL where the word at `index` is another flag. */
static const char *value_at(Strings flags, u32 index, const char *name)
{
    const char *value;

    if (!is_flag(flags.at[index], name, &value))
        return NULL;
    if (value)
        return value;
    return is_value(flags, index + 1) ? flags.at[index + 1] : "";
}

const char *llc_flag(Strings flags, const char *name)
{
    const char *last = NULL;

    for (u32 i = 0; i < flags.count; i++)
        last = value_at(flags, i, name) ?: last;
    return last;
}

const char *llc_flag_list(Arena *arena, Strings flags, const char *name)
{
    const char *list = NULL;

    for (u32 i = 0; i < flags.count; i++) {
        const char *value = value_at(flags, i, name);
        if (value)
            list = list ? arena_printf(arena, "%s,%s", list, value) : value;
    }
    return list;
}

bool llc_flag_is_on(Strings flags, const char *name)
{
    const char *value = llc_flag(flags, name);
    return value && !equals(value, "0") && strcasecmp(value, "false") != 0;
}

Strings split_text(Arena *arena, const char *text, const char *separators)
{
    Strings words = {0};

    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);
        PUSH(arena, words, arena_text(arena, text, length));
        text += length;
    }
    return words;
}

Strings llc_flags_edited(Arena *arena, Strings flags, const char *dropped, const char *added)
{
    const Strings names = split_text(arena, dropped, " "), more = split_text(arena, added, " ");
    Strings words = {0};

    for (u32 i = 0; i < flags.count; i++) {
        const char *value = "";
        bool drops = false;
        EACH(name, names)
            drops |= is_flag(flags.at[i], *name, &value);
        if (!drops)
            PUSH(arena, words, flags.at[i]);
        else if (!value && is_value(flags, i + 1))
            i++;
    }
    EACH(word, more)
        PUSH(arena, words, *word);
    return words;
}
