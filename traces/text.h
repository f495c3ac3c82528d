/* Printing text that came from outside. Control characters, U+FFFE, U+FFFF and bytes that are not UTF-8 appear as \xNN,
 * so that neither a terminal nor an XML reader acts on them. */
#pragma once

#include <stdio.h>

/* Keeps line ends and tabs. */
void print_text(FILE *out, const char *text);
/* Stays on one line. */
void print_name(FILE *out, const char *name);
/* What print_text prints, to free. */
char *visible_text(const char *text);
/* A stream that passes all that it gets to `out` as print_text does. Closing it leaves `out` open. */
FILE *visible_stream(FILE *out);
