#include "traces/output.h"

#include "traces/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

enum { NEW_FILE_MODE = 0666, PERMISSIONS = 0777 };

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A file without a name goes with the process, however that ends. Not every file system has such files. */
static int open_unnamed(const char *final_path)
{
    char *copy = strdup(final_path);
    const int file =
        access(OPEN_FILES, X_OK) ? -1 : open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);

    free(copy);
    return file;
}

/* Gives a temporary name to the unnamed file or, for -1, to a new one. Returns the file, or -1. */
static int take_temporary_name(Output *output, int unnamed)
{
    char source[sizeof OPEN_FILES "/2147483647"];

    snprintf(source, sizeof source, OPEN_FILES "/%u", (unsigned)unnamed);
    for (unsigned attempt = 0;; attempt++) {
        char *path;
        int file = -1;
        if (asprintf(&path, "%s.%d-%u.part", output->final_path, getpid(), attempt) < 0)
            abort();
        if (unnamed < 0)
            file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        else if (!linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
            file = unnamed;
        if (file >= 0) {
            output->temporary_path = path;
            return file;
        }
        free(path);
        if (errno != EEXIST)
            return -1;
    }
}

bool output_open(Output *output, const char *path)
{
    struct stat status;
    const bool exists = !stat(path, &status);

    *output = (Output){.path = path};
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout")) {
        output->stream = isatty(STDOUT_FILENO) ? visible_stream(stdout) : stdout;
        return true;
    }
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "we");
        return output->stream;
    }
    output->final_path = exists ? realpath(path, NULL) : strdup(path);
    if (!output->final_path)
        return false;
    int file = open_unnamed(output->final_path);
    if (file < 0)
        file = take_temporary_name(output, -1);
    if (file < 0) {
        free(output->final_path);
        *output = (Output){.path = path};
        return false;
    }
    if (exists)
        fchmod(file, status.st_mode & PERMISSIONS);
    output->stream = fdopen(file, "w");
    return output->stream;
}

static bool finish(Output *output, bool keeps)
{
    FILE *stream = output->stream;

    keeps = keeps && !fflush(stream) && !ferror(stream);
    if (keeps && output->final_path && !output->temporary_path)
        keeps = take_temporary_name(output, fileno(stream)) >= 0;
    if (stream != stdout && fclose(stream))
        keeps = false;
    if (keeps && output->temporary_path)
        keeps = !rename(output->temporary_path, output->final_path);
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
