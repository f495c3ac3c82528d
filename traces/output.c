#include "traces/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool output_open(Output *output, const char *path)
{
    struct stat status;
    const bool exists = !stat(path, &status);

    *output = (Output){.path = path};
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return (output->stream = stdout);
    if (exists && !S_ISREG(status.st_mode))
        return (output->stream = fopen(path, "we"));
    output->final_path = exists ? realpath(path, NULL) : strdup(path);
    for (unsigned attempt = 0; output->final_path && !output->stream && (!attempt || errno == EEXIST); attempt++) {
        free(output->temporary_path);
        if (asprintf(&output->temporary_path, "%s.%d-%u.part", output->final_path, getpid(), attempt) < 0)
            abort();
        output->stream = fopen(output->temporary_path, "wxe");
    }
    if (!output->stream) {
        free(output->temporary_path);
        free(output->final_path);
        *output = (Output){.path = path};
    } else if (exists) {
        fchmod(fileno(output->stream), status.st_mode & 0777);
    }
    return output->stream;
}

static bool finish(Output *output, bool keeps)
{
    FILE *stream = output->stream;

    keeps = keeps && !fflush(stream) && !ferror(stream);
    keeps = (stream == stdout || !fclose(stream)) && keeps;
    keeps = keeps && (!output->temporary_path || !rename(output->temporary_path, output->final_path));
    const int failure = errno;
    if (!keeps && output->temporary_path)
        unlink(output->temporary_path);
    free(output->temporary_path);
    free(output->final_path);
    *output = (Output){.path = output->path};
    errno = failure;
    return keeps;
}

bool output_commit(Output *output) { return finish(output, true); }

void output_discard(Output *output)
{
    if (output->stream)
        finish(output, false);
}
