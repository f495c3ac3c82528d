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
} Queue;

static Job *job_at(const Queue *queue, u32 index) { return &queue->window[index % queue->window_size]; }

static void deliver(Queue *queue, const Job *job, const Task *task)
{
    queue->totals.is_stopped = !queue->receiver.deliver(queue->receiver.context, job, task);
}

static void advance(const Queue *queue, double jobs)
{
    queue->receiver.advance(queue->receiver.context, jobs, queue->totals.functions);
}

/* Returns whether none is left. */
static bool deliver_finished_tasks(Queue *queue, Job *job)
{
    while (job->delivered < job->tasks.count) {
        Task *task = &job->tasks.at[job->delivered];
        if (queue->totals.is_stopped || !task->is_done)
            return false;
        deliver(queue, job, task);
        task_free(task);
        job->delivered++;
        queue->totals.functions++;
    }
    return true;
}

static void deliver_finished(Queue *queue)
{
    while (!queue->totals.is_stopped && queue->first < queue->next) {
        Job *job = job_at(queue, queue->first);
        if (!job->is_loaded)
            return;
        if (!deliver_finished_tasks(queue, job)) {
            advance(queue, queue->first + (double)job->delivered / job->tasks.count);
            return;
        }
        if (job->error || (!job->functions && !job->selection.function))
            deliver(queue, job, NULL);
        queue->totals.has_named_function |= job->has_named_function;
        queue->totals.has_error |= job->error != NULL;
        job_free(job);
        queue->first++;
        advance(queue, queue->first);
    }
}

static Job *job_with_work(const Queue *queue)
{
    for (u32 index = queue->first; index < queue->next; index++) {
        Job *job = job_at(queue, index);
        if (job->is_loaded && job->started < job->tasks.count)
            return job;
    }
    return NULL;
}

static void work_on_next_task(Queue *queue, Job *job)
{
    Task *task = &job->tasks.at[job->started++];

    pthread_mutex_unlock(&queue->lock);
    queue->worker.work(queue->worker.context, job, task);
    pthread_mutex_lock(&queue->lock);
    task->is_done = true;
}

static void load_next_job(Queue *queue)
{
    const Batch *batch = &queue->batch;
    const u32 index = queue->next++;
    Job *job = job_at(queue, index);

    *job = (Job){.index = index, .path = batch->paths ? batch->paths[index] : "", .selection = batch->selection};
    pthread_mutex_unlock(&queue->lock);
    job->error = folder_error(&job->arena, job->path);
    if (!job->error)
        queue->worker.load(queue->worker.context, job);
    pthread_mutex_lock(&queue->lock);
    job->is_loaded = true;
}

static void serve(Queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->totals.is_stopped && queue->first < queue->batch.jobs) {
        Job *job = job_with_work(queue);
        if (job) {
            work_on_next_task(queue, job);
        } else if (queue->next < queue->batch.jobs && queue->next - queue->first < queue->window_size) {
            load_next_job(queue);
        } else {
            pthread_cond_wait(&queue->progressed, &queue->lock);
            continue;
        }
        deliver_finished(queue);
        pthread_cond_broadcast(&queue->progressed);
    }
    pthread_mutex_unlock(&queue->lock);
}

BatchTotals batch_run(Batch batch, Worker worker, Receiver receiver)
{
    Arena arena = {0};
    Queue queue = {batch, worker, receiver, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

    queue.window_size = MIN(batch.threads * WINDOW_PER_THREAD, batch.jobs);
    queue.window = NEW(&arena, Job, queue.window_size);
#pragma omp parallel num_threads((int)batch.threads)
    serve(&queue);
    for (u32 index = queue.first; index < queue.next; index++)
        job_free(job_at(&queue, index));
    arena_free(&arena);
    return queue.totals;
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
