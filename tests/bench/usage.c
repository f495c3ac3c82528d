#include "tests/bench/usage.h"

#include "sim/driver/clock.h"
#include "sim/driver/status.h"
#include "tests/bench/bench.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const double ENOUGH_SECONDS = 0.25;

static double seconds_of(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec / 1e6; }

static _Noreturn void give_up(const char *const *words)
{
    fputs("this did not end as it should:", stderr);
    for (; *words; words++)
        fprintf(stderr, " %s", *words);
    fputc('\n', stderr);
    exit(1);
}

Usage usage_of_one_run(const char *const *words, bool judges)
{
    posix_spawn_file_actions_t actions;
    struct rusage usage;
    pid_t child;
    int status;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const double start = seconds_now();
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) ||
        wait4(child, &status, 0, &usage) != child || !WIFEXITED(status))
        give_up(words);
    if (judges ? WEXITSTATUS(status) == STATUS_ERROR : WEXITSTATUS(status) != 0)
        give_up(words);
    posix_spawn_file_actions_destroy(&actions);
    return (Usage){seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), seconds_now() - start,
                   (double)usage.ru_maxrss / 1024};
}

Usage usage_of(const char *const *words, bool judges)
{
    Usage least = usage_of_one_run(words, judges);

    for (u32 repeat = 1; repeat < REPEATS && repeat * least.wall < ENOUGH_SECONDS; repeat++) {
        const Usage usage = usage_of_one_run(words, judges);
        least.cpu = MIN(least.cpu, usage.cpu);
        least.wall = MIN(least.wall, usage.wall);
    }
    return least;
}
