#include "sim/cli/batch.h"

#include "isa/mir/read.h"
#include "sim/cli/progress.h"
#include "sim/cli/show.h"
#include "traces/text.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Files in memory at once, for each thread: enough to keep the others busy behind one slow function. */
enum { WINDOW_PER_THREAD = 16 };

bool job_shard_has(const Job *job, const Options *options, const char *name)
{
    /* Without its folder, the file has the same name on every machine. */
    const char *file = basename(job->path);

    return XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(file, strlen(file))) % options->shards + 1 ==
           options->shard;
}

void job_add_task(Job *job, const Options *options, const char *name)
{
    job->functions++;
    if (options->function && !equals(name, options->function))
        return;
    job->has_named_function = true;
    if (job_shard_has(job, options, name))
        PUSH(&job->arena, job->tasks, {.name = name});
}

void job_load_module(const Options *options, Job *job)
{
    job->original = load_module(options, job->path);
    job->error = job->original->error;
    for (u32 i = 0; !job->error && i < job->original->functions.count; i++)
        job_add_task(job, options, job->original->functions.at[i]->name);
}

bool deliver_text(void *context, const Job *job, const Task *task)
{
    (void)context;
    (void)job;
    if (task && task->text)
        print_text(stdout, task->text);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

static void search_folder(Arena *arena, Strings *found, const char *folder, bool with_ir)
{
    char *roots[] = {arena_text(arena, folder, strlen(folder)), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    const u32 earlier = found->count;

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        const bool is_wanted = ends_with(entry->fts_name, ".mir") || (with_ir && ends_with(entry->fts_name, ".ll"));
        const bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS;
        if ((is_wanted && is_file) || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            PUSH(arena, *found, arena_text(arena, entry->fts_path, entry->fts_pathlen));
    }
    if (walk)
        fts_close(walk);
    if (found->count == earlier)
        PUSH(arena, *found, folder);
}

static bool is_folder(const char *path)
{
    struct stat kind;
    return !stat(path, &kind) && S_ISDIR(kind.st_mode);
}

Strings find_inputs(Arena *arena, Strings operands, bool with_ir)
{
    Strings found = {0};

    EACH(operand, operands) {
        if (is_folder(*operand))
            search_folder(arena, &found, *operand, with_ir);
        else
            PUSH(arena, found, *operand);
    }
    return found;
}

typedef struct {
    const Options *options;
    const Batch *batch;
    void *context;
    const char *const *paths;
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    Job *window;
    u32 window_size;
    u32 count, first, next; /* jobs from `first` up to `next` are in the window */
    u64 functions;
    bool is_stopped, has_named_function, has_error;
    Status status;
    Progress progress;
} Queue;

static Job *job_at(const Queue *queue, u32 index) { return &queue->window[index % queue->window_size]; }

static void free_job(Job *job)
{
    EACH(task, job->tasks)
        arena_free(&task->arena);
    module_free(job->original);
    module_free(job->changed);
    llc_cache_free(job->compilation);
    arena_free(&job->arena);
}

static Status report_job_error(const Job *job, const char *error)
{
    Arena arena = {0};

    if (skip_prefix(&error, job->path))
        error = arena_printf(&arena, "%s%s", shown_name(&arena, job->path), error);
    report_error(error);
    arena_free(&arena);
    return STATUS_ERROR;
}

static void deliver(Queue *queue, const Job *job, const Task *task)
{
    const char *error = task ? task->error : job->error;
    Status status = task ? task->status : STATUS_UNDECIDED;

    /* A match is not printed under --quiet, nor for a generated function. */
    if (error || status != STATUS_OK || (queue->paths && !queue->options->quiet))
        progress_hide(&queue->progress);
    if (error)
        status = report_job_error(job, error);
    else if (!task)
        warn_user("%s holds no functions", job->path);
    if (job->warning && task == job->tasks.at) {
        progress_hide(&queue->progress);
        warn_user("%s", job->warning);
    }
    queue->status = worse_status(queue->status, status);
    queue->is_stopped = !queue->batch->deliver(queue->context, job, task);
}

static void deliver_finished(Queue *queue)
{
    for (Job *job; !queue->is_stopped && queue->first < queue->next && (job = job_at(queue, queue->first))->is_loaded;
         queue->first++) {
        for (; !queue->is_stopped && job->delivered < job->tasks.count && job->tasks.at[job->delivered].is_done;
             job->delivered++) {
            deliver(queue, job, &job->tasks.at[job->delivered]);
            arena_free(&job->tasks.at[job->delivered].arena);
            queue->functions++;
        }
        if (job->delivered < job->tasks.count) {
            progress_show(&queue->progress, queue->first + (double)job->delivered / job->tasks.count, queue->functions);
            break;
        }
        if (job->error || (!job->functions && !queue->options->function))
            deliver(queue, job, NULL);
        queue->has_named_function |= job->has_named_function;
        queue->has_error |= job->error != NULL;
        free_job(job);
        progress_show(&queue->progress, queue->first + 1, queue->functions);
    }
}

static Job *job_with_work(const Queue *queue)
{
    for (u32 index = queue->first; index < queue->next; index++)
        if (job_at(queue, index)->is_loaded && job_at(queue, index)->started < job_at(queue, index)->tasks.count)
            return job_at(queue, index);
    return NULL;
}

static void load(const Queue *queue, Job *job)
{
    if (!queue->paths || equals(job->path, "-") || !is_folder(job->path))
        queue->batch->load(queue->options, job);
    else if (access(job->path, R_OK | X_OK))
        job->error = arena_printf(&job->arena, "%s: error: cannot read the folder: %s", job->path, strerror(errno));
    else
        job->error =
            arena_printf(&job->arena, "%s: error: the folder holds no .mir file, or .ll file for llc", job->path);
}

static void serve(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_stopped && queue->first < queue->count) {
        Job *job = job_with_work(queue);
        if (job) {
            Task *task = &job->tasks.at[job->started++];
            pthread_mutex_unlock(&queue->lock);
            queue->batch->work(queue->options, job, task);
            pthread_mutex_lock(&queue->lock);
            task->is_done = true;
        } else if (queue->next < queue->count && queue->next - queue->first < queue->window_size) {
            job = job_at(queue, queue->next);
            *job = (Job){
                .index = queue->next, .context = queue->context, .path = queue->paths ? queue->paths[queue->next] : ""};
            queue->next++;
            pthread_mutex_unlock(&queue->lock);
            load(queue, job);
            pthread_mutex_lock(&queue->lock);
            job->is_loaded = true;
        } else {
            pthread_cond_wait(&queue->progressed, &queue->lock);
            continue;
        }
        deliver_finished(queue);
        pthread_cond_broadcast(&queue->progressed);
    }
    pthread_mutex_unlock(&queue->lock);
}

Status batch_run(const Options *options, const Batch *batch, const char *const *paths, u32 count, void *context)
{
    Arena arena = {0};
    const u32 window_size = MIN((u32)options->threads * WINDOW_PER_THREAD, count);
    Queue queue = {options,
                   batch,
                   context,
                   paths,
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER,
                   NEW(&arena, Job, window_size),
                   window_size,
                   count,
                   .progress = progress_begin(count, options->seconds)};

#pragma omp parallel num_threads((int)options->threads)
    serve(&queue);
    progress_hide(&queue.progress);
    for (u32 index = queue.first; index < queue.next; index++)
        free_job(job_at(&queue, index));
    arena_free(&arena);
    if (queue.functions || queue.is_stopped || queue.has_error)
        return queue.status;
    if (queue.has_named_function) {
        warn_user("shard %u/%u holds none of the functions, so nothing was done", options->shard, options->shards);
        return STATUS_UNDECIDED;
    }
    return options->function ? fail("no function is called '%s'", options->function) : STATUS_UNDECIDED;
}

Status batch_run_operands(const Options *options, const Batch *batch)
{
    Arena arena = {0};
    const Strings paths = find_inputs(&arena, options->operands, false);
    const Status status = batch_run(options, batch, paths.at, paths.count, NULL);

    arena_free(&arena);
    return status;
}
