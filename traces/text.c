#include "traces/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The length of the UTF-8 character at the start of the text, or 0 where there is none that may be shown. */
static size_t visible_length(const unsigned char *text, size_t left)
{
    enum { FIRST_SURROGATE = 0xd800, LAST_SURROGATE = 0xdfff, LAST_CHARACTER = 0x10ffff, DELETE = 0x7f };
    enum { NONCHARACTER = 0xfffe, LAST_NONCHARACTER = 0xffff }; /* which XML forbids */
    enum { CONTINUATION = 2, PAYLOAD_BITS = 6 };                /* a later byte is 10xxxxxx */
    /* Below these lie the C1 controls, and characters that have a shorter form. */
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

    if (*text <= DELETE)
        return *text >= ' ' && *text != DELETE;
    /* The first byte has a leading one for each byte of the character. */
    const size_t length = (size_t)__builtin_clz(~((unsigned)*text << 24));
    if (length < 2 || length > 4 || length > left)
        return 0;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (text[i] >> PAYLOAD_BITS != CONTINUATION)
            return 0;
        code = code << PAYLOAD_BITS | (text[i] & ((1U << PAYLOAD_BITS) - 1));
    }
    const bool is_surrogate = code >= FIRST_SURROGATE && code <= LAST_SURROGATE;
    if (code < least[length] || code > LAST_CHARACTER || is_surrogate || code == NONCHARACTER ||
        code == LAST_NONCHARACTER)
        return 0;
    return length;
}

static void print_visibly(FILE *out, const char *text, size_t size, bool keeps_layout)
{
    size_t printed = 0, at = 0;

    while (at < size) {
        const bool is_layout = keeps_layout && (text[at] == '\n' || text[at] == '\t');
        const size_t length = is_layout ? 1 : visible_length((const unsigned char *)text + at, size - at);
        at += length;
        if (length)
            continue;
        fwrite(text + printed, 1, at - printed, out);
        fprintf(out, "\\x%02x", (unsigned char)text[at]);
        at++;
        printed = at;
    }
    fwrite(text + printed, 1, size - printed, out);
}

void print_text(FILE *out, const char *text) { print_visibly(out, text, strlen(text), true); }

void print_name(FILE *out, const char *name) { print_visibly(out, name, strlen(name), false); }

char *visible_text(const char *text)
{
    char *visible;
    size_t size;
    FILE *out = open_memstream(&visible, &size);

    print_text(out, text);
    fclose(out);
    return visible;
}

static ssize_t write_visibly(void *out, const char *text, size_t size)
{
    print_visibly(out, text, size, true);
    return ferror(out) ? 0 : (ssize_t)size;
}

FILE *visible_stream(FILE *out)
{
    FILE *stream = fopencookie(out, "w", (cookie_io_functions_t){.write = write_visibly});

    /* Whole lines, so that no character is cut in two. */
    setlinebuf(stream);
    return stream;
}
