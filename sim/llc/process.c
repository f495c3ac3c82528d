#include "sim/llc/process.h"

#include "isa/mir/mir.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static i64 now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Reads both pipes to their ends. Returns why it gave up, or NULL. */
static const char *collect(Arena *arena, const int *pipes, FILE *const *streams, u32 seconds)
{
    struct pollfd open[2] = {{pipes[0], POLLIN}, {pipes[1], POLLIN}};
    const i64 deadline = now_ms() + seconds * 1000LL;
    char chunk[1 << 16];

    for (size_t total = 0; open[0].fd >= 0 || open[1].fd >= 0;) {
        const i64 left = deadline - now_ms();
        if (left <= 0)
            return arena_printf(arena, "timed out after %u s", seconds);
        if (total > MIR_MAX_BYTES)
            return arena_printf(arena, "printed more than %d MiB", MIR_MAX_BYTES >> 20);
        if (poll(open, 2, (int)MIN(left, 60000)) <= 0)
            continue;
        for (u32 i = 0; i < 2; i++) {
            const ssize_t got = open[i].revents ? read(open[i].fd, chunk, sizeof chunk) : -1;
            if (got > 0)
                total += fwrite(chunk, 1, (size_t)got, streams[i]);
            else if (!got)
                open[i].fd = -1;
        }
    }
    return NULL;
}

static int spawn(pid_t *child, Arena *arena, Strings words, const int *streams)
{
    char **argv = NEW(arena, char *, words.count + 1);
    posix_spawn_file_actions_t actions;

    memcpy(argv, words.at, words.count * sizeof *argv);
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    const int failure = posix_spawnp(child, words.at[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void follow(Arena *arena, Process *process, pid_t child, const int *pipes, u32 seconds)
{
    char *texts[2];
    size_t error_length;
    FILE *const streams[2] = {open_memstream(&texts[0], &process->output_length),
                              open_memstream(&texts[1], &error_length)};
    int status = 0;

    process->failure = collect(arena, pipes, streams, seconds);
    if (process->failure)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    fclose(streams[0]);
    process->output = arena_text(arena, texts[0], process->output_length);
    free(texts[0]);
    process->errors = arena_adopt_stream(arena, streams[1], &texts[1]);
    if (!process->failure && status)
        process->failure = WIFSIGNALED(status) ? arena_printf(arena, "crashed (%s)", strsignal(WTERMSIG(status)))
                                               : arena_printf(arena, "failed with status %d", WEXITSTATUS(status));
}

Process process_run(Arena *arena, Strings words, const char *input, size_t input_length, u32 seconds)
{
    Process process = {"", ""};
    const int source = memfd_create("input", MFD_CLOEXEC);
    int output[2] = {-1, -1}, errors[2] = {-1, -1};
    pid_t child = 0;

    const bool is_ready = source >= 0 && pwrite(source, input, input_length, 0) == (ssize_t)input_length &&
                          !pipe2(output, O_CLOEXEC) && !pipe2(errors, O_CLOEXEC);
    const int failure = is_ready ? spawn(&child, arena, words, (const int[]){source, output[1], errors[1]}) : errno;
    close(source);
    close(output[1]);
    close(errors[1]);
    if (child && !failure) {
        follow(arena, &process, child, (const int[]){output[0], errors[0]}, seconds);
    } else {
        process.never_started = true;
        process.failure = arena_printf(arena, "could not be started: %s", strerror(failure));
    }
    close(output[0]);
    close(errors[0]);
    return process;
}
