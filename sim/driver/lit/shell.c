#include "sim/driver/lit/shell.h"

#include <ctype.h>

#define SEPARATORS "|&;"
#define BLANKS " \t"

typedef struct {
    const char *at;
    char *free; /* room for the words still to come */
    bool has_open_quote;
} Scanner;

static void copy_quoted(Scanner *scanner)
{
    const char quote = *scanner->at++;

    while (*scanner->at && *scanner->at != quote) {
        if (quote == '"' && *scanner->at == '\\' && strspn(scanner->at + 1, "\"\\$`"))
            scanner->at++;
        *scanner->free++ = *scanner->at++;
    }
    if (*scanner->at)
        scanner->at++;
    else
        scanner->has_open_quote = true;
}

static const char *read_word(Scanner *scanner)
{
    const char *word = scanner->free;

    scanner->at += strspn(scanner->at, BLANKS);
    while (*scanner->at && !strchr(BLANKS SEPARATORS "<>", *scanner->at)) {
        if (strchr("'\"", *scanner->at)) {
            copy_quoted(scanner);
            continue;
        }
        if (*scanner->at == '\\' && scanner->at[1])
            scanner->at++;
        *scanner->free++ = *scanner->at++;
    }
    *scanner->free++ = '\0';
    return word;
}

static bool starts_redirection(const char *at) { return strspn(at + (isdigit((u8)*at) || *at == '&'), "<>"); }

static void read_redirection(Scanner *scanner, ShellCommand *command)
{
    const bool is_other_stream = isdigit((u8)*scanner->at) && *scanner->at > '1';

    scanner->at += strcspn(scanner->at, "<>");
    const bool is_input = *scanner->at == '<';
    scanner->at += strspn(scanner->at, "<>");
    const bool joins_streams = skip_prefix(&scanner->at, "&");
    const char *file = read_word(scanner);
    if (is_other_stream || joins_streams)
        return;
    if (is_input)
        command->input = file;
    else
        command->output = file;
}

bool shell_split(Arena *arena, const char *line, ShellCommands *commands)
{
    /* Each word takes a byte of the line at least, and one more for its end. */
    Scanner scanner = {line, NEW(arena, char, 2 * strlen(line) + 1)};

    PUSH(arena, *commands, {0});
    for (scanner.at += strspn(line, BLANKS); *scanner.at; scanner.at += strspn(scanner.at, BLANKS)) {
        if (starts_redirection(scanner.at)) {
            read_redirection(&scanner, &LAST(*commands));
        } else if (strchr(SEPARATORS, *scanner.at)) {
            PUSH(arena, *commands, {.reads_pipe = scanner.at[0] == '|' && scanner.at[1] != '|'});
            scanner.at += strspn(scanner.at, SEPARATORS);
        } else {
            PUSH(arena, LAST(*commands).words, read_word(&scanner));
        }
    }
    return !scanner.has_open_quote;
}
