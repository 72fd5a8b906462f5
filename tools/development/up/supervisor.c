#include "tools/development/up/supervisor.h"

#include "common/base/clock.h"
#include "common/base/stop.h"
#include "tools/development/up/stack.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

enum { POLL_MS = 10, MIN_RESTART_GAP_MS = 250, MIN_REPORT_GAP_MS = 5000, PROBE_EVERY_MS = 2000, MAX_FAILED_PROBES = 4 };

#define LONGEST_START MINUTES(1)
#define LONGEST_RECOVERY MINUTES(10) /* Postgres may have gigabytes of WAL to replay */

static const int64_t longest_stop[TIER_COUNT] = {
    [TIER_GATEWAY] = SECONDS(3), [TIER_SERVICE] = SECONDS(3), [TIER_STORAGE] = SECONDS(20)};

struct child *supervisor_add(struct supervisor *supervisor, const struct child *child, struct error *err) {
    struct arena *arena = supervisor->arena;
    struct child *copy = arena_copy(arena, child, sizeof *child);
    copy->probe_port = child->probe_port ? child->probe_port : child->port;
    const char *folder = stack_path(arena, supervisor->dir, "logs");
    const char *number = child->replica ? arena_printf(arena, "-%u", child->replica) : "";
    if (!stack_make_folder(folder, err) ||
        !child_log_open(&copy->log, arena_printf(arena, "%s/%s%s.log", folder, child->name, number), err))
        return NULL;
    LIST_ADD(arena, supervisor->children, copy);
    return copy;
}

static void report_ending(struct child *child) {
    if (child->reported_at && clock_monotonic() - child->reported_at < MIN_REPORT_GAP_MS)
        return;
    SCOPED(arena) arena = {0};
    child->reported_at = clock_monotonic();
    (void)fprintf(stderr, "orderly: %s (pid %d) %s; starting it again. See %s\n", child->name, child->pid,
                  child_describe_ending(child, &arena), child->log.path);
}

/* Also collects orphans, such as the backends of a Postgres that was killed. */
static void reap(struct supervisor *supervisor) {
    int ending = 0;
    for (pid_t pid; (pid = waitpid(-1, &ending, WNOHANG)) > 0;) {
        EACH (each, supervisor->children) {
            struct child *child = *each;
            if (!child->is_running || child->pid != pid)
                continue;
            child->is_running = false;
            child->ending = ending;
            if (child->is_wanted && child->was_ready)
                report_ending(child);
        }
    }
}

static bool explain_failure(const struct child *child, const char *what, struct error *err) {
    SCOPED(arena) arena = {0};
    return error_set(err, "%s %s: %s\nIts log is %s", child->name, what ? what : child_describe_ending(child, &arena),
                     child_log_tail(&child->log, &arena), child->log.path);
}

static bool restart_if_due(struct supervisor *supervisor, struct child *child, struct error *err) {
    if (!child->is_wanted || child->is_running)
        return true;
    if (!child->was_ready && (int)child->starts > child->false_starts)
        return explain_failure(child, NULL, err);
    if (child->starts && clock_monotonic() - child->started_at < MIN_RESTART_GAP_MS)
        return true;
    supervisor->is_status_stale = true;
    return child_start(child, err) || child->was_ready; /* its program may be being rebuilt */
}

/* One that was stopped by a signal is somebody's doing. */
static void kill_if_hung(struct child *child) {
    struct process_info info;
    struct error obstacle;
    if (!child->may_hang || !child->is_running || !child->was_ready ||
        clock_monotonic() - child->probed_at < PROBE_EVERY_MS)
        return;
    child->probed_at = clock_monotonic();
    const bool is_excused = !probe_process(child->pid, &info) || info.state == 'T';
    child->failed_probes =
        is_excused || probe_ready(child->name, child->probe_port, &obstacle) ? 0 : child->failed_probes + 1;
    if (child->failed_probes < MAX_FAILED_PROBES)
        return;
    (void)fprintf(stderr, "orderly: %s (pid %d) is killed: %s\n", child->name, child->pid, obstacle.message);
    child->failed_probes = 0;
    child_signal(child, SIGKILL);
}

static bool write_status(struct supervisor *supervisor, struct error *err) {
    json_t *processes = json_array();
    EACH (each, supervisor->children) {
        const struct child *child = *each;
        if (!child->is_wanted || !child->pid)
            continue;
        json_t *metrics_url = child->has_metrics ? json_sprintf("http://" LOOPBACK ":%d/metrics", child->port) : NULL;
        json_array_append_new(processes, json_pack("{ss si so? si si si si ss}", "name", child->name, "pid", child->pid,
                                                   "metrics_url", metrics_url, "replica", child->replica, "port",
                                                   child->port, "probe_port", child->probe_port, "restarts",
                                                   child->starts - 1, "log", child->log.path));
    }
    json_object_set_new(supervisor->status, "processes", processes);
    return stack_write_json(supervisor->dir, STACK_STATUS, supervisor->status, false, err);
}

bool supervisor_poll(struct supervisor *supervisor, int64_t pause, struct error *err) {
    if (stop_is_requested())
        return error_set(err, "stopping");
    reap(supervisor);
    EACH (child, supervisor->children) {
        if (!restart_if_due(supervisor, *child, err))
            return false;
        child_log_trim(&(*child)->log);
        kill_if_hung(*child);
    }
    if (supervisor->is_status_stale) /* a full disk is no reason to stop; the next round tries again */
        supervisor->is_status_stale = !write_status(supervisor, err);
    stop_wait(pause);
    return true;
}

bool supervisor_await_ready(struct supervisor *supervisor, struct error *err) {
    const int64_t began = clock_monotonic();
    if (!supervisor_poll(supervisor, 0, err))
        return false;
    EACH (each, supervisor->children) {
        struct child *child = *each;
        const int64_t longest = child->tier == TIER_STORAGE ? LONGEST_RECOVERY : LONGEST_START;
        while (child->is_wanted && !child->was_ready) {
            child->was_ready = child->is_running && probe_ready(child->name, child->probe_port, err);
            if (!child->was_ready && clock_monotonic() - began > longest)
                return explain_failure(child, "did not become ready in time", err);
            if (!supervisor_poll(supervisor, child->was_ready ? 0 : POLL_MS, err))
                return false;
        }
    }
    return true;
}

bool supervisor_run_once(struct supervisor *supervisor, const struct child *program, struct error *err) {
    struct child *child = supervisor_add(supervisor, program, err);
    if (!child || !child_start(child, err))
        return false;
    child->runs_once = true;
    while (child->is_running) {
        if (clock_monotonic() - child->started_at > LONGEST_RECOVERY)
            return explain_failure(child, "did not finish in time", err);
        if (!supervisor_poll(supervisor, POLL_MS, err))
            return false;
    }
    return child->ending == 0 || explain_failure(child, NULL, err);
}

/* Whether the tier's children all ended in time. */
static bool signal_and_wait(struct supervisor *supervisor, enum tier tier, bool by_force) {
    EACH (child, supervisor->children)
        if ((*child)->tier == tier)
            child_signal(*child, by_force ? SIGKILL : (*child)->stop_signal);
    const int64_t deadline = clock_monotonic() + longest_stop[tier];
    EACH (child, supervisor->children) {
        for (reap(supervisor); (*child)->tier == tier && (*child)->is_running; reap(supervisor)) {
            if (clock_monotonic() > deadline)
                return false;
            g_usleep(POLL_MS * G_TIME_SPAN_MILLISECOND);
        }
    }
    return true;
}

void supervisor_drop(struct supervisor *supervisor) {
    EACH (child, supervisor->children) {
        (*child)->is_wanted = false;
        child_signal(*child, SIGCONT);
    }
    for (enum tier tier = 0; tier < TIER_COUNT; tier++)
        if (!signal_and_wait(supervisor, tier, false))
            signal_and_wait(supervisor, tier, true);
    EACH (child, supervisor->children)
        if ((*child)->clean_up && (*child)->starts && !(*child)->is_running)
            (*child)->clean_up(*child);
    json_decref(supervisor->status);
}
