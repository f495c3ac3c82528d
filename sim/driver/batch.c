#include "sim/driver/batch.h"

/* Files in memory at once, for each thread: enough to keep the others busy behind one slow function. */
enum { WINDOW_PER_THREAD = 16 };

typedef struct {
    Batch batch;
    Worker worker;
    Receiver receiver;
    pthread_mutex_t lock; /* held except while loading, working and waiting */
    pthread_cond_t progressed;
    Job *window;
    u32 window_size;
    u32 first, next; /* jobs from `first` up to `next` are in the window */
    BatchTotals totals;
} Backlog;

static Job *job_at(const Backlog *backlog, u32 index) { return &backlog->window[index % backlog->window_size]; }

static void deliver(Backlog *backlog, const Job *job, const Task *task)
{
    backlog->totals.is_stopped = !backlog->receiver.deliver(backlog->receiver.context, job, task);
}

static void advance(const Backlog *backlog, double jobs)
{
    backlog->receiver.advance(backlog->receiver.context, jobs, backlog->totals.functions);
}

/* Returns whether none is left. */
static bool deliver_finished_tasks(Backlog *backlog, Job *job)
{
    while (job->delivered < job->tasks.count) {
        Task *task = &job->tasks.at[job->delivered];
        if (backlog->totals.is_stopped || !task->is_done)
            return false;
        deliver(backlog, job, task);
        task_free(task);
        job->delivered++;
        backlog->totals.functions++;
    }
    return true;
}

static void deliver_finished(Backlog *backlog)
{
    while (!backlog->totals.is_stopped && backlog->first < backlog->next) {
        Job *job = job_at(backlog, backlog->first);
        if (!job->is_loaded)
            return;
        if (!deliver_finished_tasks(backlog, job)) {
            advance(backlog, backlog->first + (double)job->delivered / job->tasks.count);
            return;
        }
        if (job_has_own_outcome(job))
            deliver(backlog, job, NULL);
        backlog->totals.has_named_function |= job->has_named_function;
        backlog->totals.has_error |= job->error != NULL;
        backlog->totals.has_skip |= job->skip.kind != SKIP_NONE;
        job_free(job);
        backlog->first++;
        advance(backlog, backlog->first);
    }
}

static Job *job_with_work(const Backlog *backlog)
{
    for (u32 index = backlog->first; index < backlog->next; index++) {
        Job *job = job_at(backlog, index);
        if (job->is_loaded && job->started < job->tasks.count)
            return job;
    }
    return NULL;
}

static void work_on_next_task(Backlog *backlog, Job *job)
{
    Task *task = &job->tasks.at[job->started++];

    pthread_mutex_unlock(&backlog->lock);
    backlog->worker.work(backlog->worker.context, job, task);
    pthread_mutex_lock(&backlog->lock);
    task->is_done = true;
}

static void load_next_job(Backlog *backlog)
{
    const Batch *batch = &backlog->batch;
    const u32 index = backlog->next++;
    Job *job = job_at(backlog, index);

    *job = (Job){.index = index, .path = batch->paths ? batch->paths[index] : "", .selection = batch->selection};
    pthread_mutex_unlock(&backlog->lock);
    job->error = folder_error(&job->arena, job->path);
    if (!job->error)
        backlog->worker.load(backlog->worker.context, job);
    pthread_mutex_lock(&backlog->lock);
    job->is_loaded = true;
}

static void serve(Backlog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    while (!backlog->totals.is_stopped && backlog->first < backlog->batch.jobs) {
        Job *job = job_with_work(backlog);
        if (job) {
            work_on_next_task(backlog, job);
        } else if (backlog->next < backlog->batch.jobs && backlog->next - backlog->first < backlog->window_size) {
            load_next_job(backlog);
        } else {
            pthread_cond_wait(&backlog->progressed, &backlog->lock);
            continue;
        }
        deliver_finished(backlog);
        pthread_cond_broadcast(&backlog->progressed);
    }
    pthread_mutex_unlock(&backlog->lock);
}

BatchTotals batch_run(Batch batch, Worker worker, Receiver receiver)
{
    Arena arena = {0};
    Backlog backlog = {batch, worker, receiver, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

    backlog.window_size = MIN(batch.threads * WINDOW_PER_THREAD, batch.jobs);
    backlog.window = NEW(&arena, Job, backlog.window_size);
#pragma omp parallel num_threads((int)batch.threads)
    serve(&backlog);
    for (u32 index = backlog.first; index < backlog.next; index++)
        job_free(job_at(&backlog, index));
    arena_free(&arena);
    return backlog.totals;
}

typedef struct {
    const Optimizer *optimizer;
    JudgeSettings settings;
} Judging;

static void compile_file(void *context, Job *job)
{
    const Judging *judging = context;
    job_compile(job, judging->optimizer, (InputFile){job->path});
}

static void judge_task(void *context, const Job *job, Task *task)
{
    const Judging *judging = context;
    task_judge(task, judging->settings, job->compilation);
}

BatchTotals batch_judge(Batch batch, const Optimizer *optimizer, JudgeSettings settings, Receiver receiver)
{
    return batch_run(batch, (Worker){compile_file, judge_task, &(Judging){optimizer, settings}}, receiver);
}
