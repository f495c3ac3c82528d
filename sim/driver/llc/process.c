#include "sim/driver/llc/process.h"

#include "isa/mir/mir.h"
#include "isa/mir/print.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    LIFELINE_FD = 63,    /* above those that scripts use */
    QUIET_MS = 1000,     /* the longest single wait */
    FIRST_PAUSE_US = 50, /* between looks at a child that has closed its output */
    LONGEST_PAUSE_US = 10000,
    CHUNK_BYTES = 1 << 16,
    SHELL_SIGNALS = 128, /* a shell's status for a command that a signal ended is this plus the signal */
};

typedef struct {
    pid_t id; /* of its process group too */
    int output, errors;
    i64 left_ms, checked_at;
} Child;

static i64 now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A longer gap than any wait means that mirsim was suspended, which is not the child's fault. */
static bool has_time(Child *child)
{
    const i64 now = now_ms();

    child->left_ms -= MIN(now - child->checked_at, 2LL * QUIET_MS);
    child->checked_at = now;
    return child->left_ms > 0;
}

/* Without reaping it, so that no other process can get its id. */
static bool has_exited(const Child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->id, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

typedef enum { EXITED, TIMED_OUT, PRINTED_TOO_MUCH } Ending;

static Ending collect(Child *child, FILE *const *streams)
{
    struct pollfd open[2] = {{child->output, POLLIN}, {child->errors, POLLIN}};
    char chunk[CHUNK_BYTES];
    size_t total = 0;

    while (open[0].fd >= 0 || open[1].fd >= 0) {
        if (!has_time(child))
            return TIMED_OUT;
        if (total > MIR_MAX_BYTES)
            return PRINTED_TOO_MUCH;
        const bool had_exited = has_exited(child);
        const int ready = poll(open, 2, (int)MIN(child->left_ms, QUIET_MS));
        /* Something that it left running holds the pipes. */
        if (!ready && had_exited)
            return EXITED;
        for (u32 i = 0; i < 2; i++) {
            if (ready <= 0 || !open[i].revents)
                continue;
            const ssize_t got = read(open[i].fd, chunk, sizeof chunk);
            if (got > 0)
                total += fwrite(chunk, 1, (size_t)got, streams[i]);
            else if (!got)
                open[i].fd = -1;
        }
    }
    for (useconds_t pause = FIRST_PAUSE_US; !has_exited(child); pause = MIN(pause * 2, (useconds_t)LONGEST_PAUSE_US)) {
        if (!has_time(child))
            return TIMED_OUT;
        usleep(pause);
    }
    return EXITED;
}

static int spawn(pid_t *child, Arena *arena, Strings words, const int *streams, int lifeline)
{
    char **argv = NEW(arena, char *, words.count + 1);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    memcpy(argv, words.at, words.count * sizeof *argv);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    posix_spawn_file_actions_adddup2(&actions, lifeline, LIFELINE_FD);
    const int failure = posix_spawnp(child, words.at[0], &actions, &attributes, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* The child has the reading end of a pipe, and only this process the other. When that closes, as it does even on
 * SIGKILL, the kernel signals the reader's owner: here with SIGKILL, to the child's whole group. */
static void tie_to_lifeline(pid_t group, int lifeline)
{
    fcntl(lifeline, F_SETOWN, -group);
    fcntl(lifeline, F_SETSIG, SIGKILL);
    fcntl(lifeline, F_SETFL, O_ASYNC);
}

static void describe_end(Arena *arena, Process *process, Ending ending, int status, u32 seconds)
{
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : SHELL_SIGNALS + WTERMSIG(status);

    process->status = code;
    process->timed_out = ending == TIMED_OUT;
    process->died = ending != EXITED || (code > SHELL_SIGNALS && code < SHELL_SIGNALS + NSIG);
    if (ending == TIMED_OUT)
        process->failure = arena_printf(arena, "timed out after %u s", seconds);
    else if (ending == PRINTED_TOO_MUCH)
        process->failure = arena_printf(arena, "printed more than %d MiB", MIR_MAX_BYTES >> 20);
    else if (process->died)
        process->failure = arena_printf(arena, "crashed (%s)", strsignal(code - SHELL_SIGNALS));
    else if (code)
        process->failure = arena_printf(arena, "failed with status %d", code);
}

static void follow(Arena *arena, Process *process, Child *child, u32 seconds)
{
    char *texts[2];
    size_t error_length;
    FILE *const streams[2] = {open_memstream(&texts[0], &process->output_length),
                              open_memstream(&texts[1], &error_length)};
    int status = 0;
    const Ending ending = collect(child, streams);

    kill(-child->id, SIGKILL);
    kill(child->id, SIGKILL); /* it may have left its group */
    waitpid(child->id, &status, 0);
    fclose(streams[0]);
    process->output = arena_text(arena, texts[0], process->output_length);
    free(texts[0]);
    process->errors = arena_adopt_stream(arena, streams[1], &texts[1]);
    describe_end(arena, process, ending, status, seconds);
}

Process process_run(Arena *arena, Strings words, const char *input, size_t input_length, u32 seconds)
{
    Process process = {"", ""};
    const int source = memfd_create("input", MFD_CLOEXEC);
    int output[2] = {-1, -1}, errors[2] = {-1, -1}, lifeline[2] = {-1, -1};
    pid_t child = 0;

    if (source >= 0)
        errno = EFBIG; /* for a write that falls short */
    const bool is_ready = source >= 0 && pwrite(source, input, input_length, 0) == (ssize_t)input_length &&
                          !pipe2(output, O_CLOEXEC) && !pipe2(errors, O_CLOEXEC) && !pipe2(lifeline, O_CLOEXEC);
    const int failure =
        is_ready ? spawn(&child, arena, words, (const int[]){source, output[1], errors[1]}, lifeline[0]) : errno;
    if (child && !failure)
        tie_to_lifeline(child, lifeline[0]);
    close(lifeline[0]);
    close(source);
    close(output[1]);
    close(errors[1]);
    if (child && !failure) {
        follow(arena, &process, &(Child){child, output[0], errors[0], seconds * 1000LL, now_ms()}, seconds);
    } else {
        process.never_started = true;
        process.failure = arena_printf(arena, "could not be started: %s", strerror(failure));
    }
    close(lifeline[1]);
    close(output[0]);
    close(errors[0]);
    return process;
}

static bool is_executable_file(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

bool program_exists(const char *name)
{
    Arena arena = {0};
    bool exists = false;

    if (strchr(name, '/'))
        return is_executable_file(name);
    for (const char *folder = getenv("PATH") ?: ""; *folder && !exists; folder += *folder == ':') {
        const size_t length = strcspn(folder, ":");
        exists = is_executable_file(arena_printf(&arena, "%.*s/%s", (int)length, folder, name));
        folder += length;
    }
    arena_free(&arena);
    return exists;
}
