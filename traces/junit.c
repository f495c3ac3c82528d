#include "traces/junit.h"

#include "traces/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPENING "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"mirsim\""

static void put_escaped(FILE *out, const char *before, const char *text)
{
    char *visible = visible_text(text ?: "");

    fputs(before, out);
    for (const char *at = visible; *at; at++) {
        if (strchr("<>&\"", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    free(visible);
}

void junit_remove(const char *path)
{
    char start[sizeof OPENING] = "";
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

    if (!file)
        return;
    if (fread(start, sizeof start - 1, 1, file) && !strcmp(start, OPENING))
        unlink(path);
    fclose(file);
}

void junit_begin(Junit *junit)
{
    *junit = (Junit){0};
    junit->cases = open_memstream(&junit->text, &junit->size);
}

static void add_case(Junit *junit, const char *file, const char *name, const char *element, const char *message,
                     const char *details)
{
    junit->tests++;
    put_escaped(junit->cases, "    <testcase classname=\"", file);
    put_escaped(junit->cases, "\" name=\"", name);
    fputs("\">", junit->cases);
    if (element) {
        fprintf(junit->cases, "<%s", element);
        put_escaped(junit->cases, " message=\"", message);
        put_escaped(junit->cases, "\">", details);
        fprintf(junit->cases, "</%s>", element);
    }
    fputs("</testcase>\n", junit->cases);
}

void junit_add_result(Junit *junit, const Result *result, const char *name, const char *details)
{
    const char *element = NULL;

    if (result_is_alarm(result) && !result->is_known) {
        element = "failure";
        junit->failures++;
    } else if (strcmp(result->verdict, "match") != 0) {
        element = "skipped";
        junit->skipped++;
    }
    add_case(junit, result->file, name, element, result->reason, details);
}

void junit_add_error(Junit *junit, const char *file, const char *message)
{
    junit->errors++;
    add_case(junit, file, "(file)", "error", "the file could not be processed", message);
}

void junit_add_skip(Junit *junit, const char *file, const char *name, const char *message)
{
    junit->skipped++;
    add_case(junit, file, name, "skipped", message, NULL);
}

void junit_end(Junit *junit, FILE *out)
{
    fclose(junit->cases);
    if (out)
        fprintf(out,
                OPENING
                " tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n%s  </testsuite>\n</testsuites>\n",
                junit->tests, junit->failures, junit->errors, junit->skipped, junit->text);
    free(junit->text);
}
