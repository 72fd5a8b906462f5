#include "tests/simulation/replicas.h"

#include "common/base/stop.h"
#include "tests/simulation/databases.h"
#include "tests/simulation/ports.h"

#include <setjmp.h>

enum { RETRY_MS = 50, LONGEST_IDLE_PAUSE_MS = 400 };

/* The build renames each service's main. */
typedef int main_function(int argc, char **argv);
main_function gateway_main, order_main, inventory_main, payment_callback_main, timeout_main;

struct thread {
    struct task task;
    struct replica *replica;
    int64_t due_at; /* 0 during a step */
    int64_t wait;
    bool can_be_woken, was_woken;
    jmp_buf death;
};

struct replica *replicas[MAX_REPLICAS], *running;
size_t replica_count;

static const struct service_spec *specs[SERVICE_KINDS];
static struct thread *stepping;
static const struct replica *lock_holder;

int service_main(int argc, G_GNUC_UNUSED char **argv, const struct service_spec *spec) {
    size_t lanes = 0;
    while (spec->lanes && spec->lanes[lanes].address)
        lanes++;
    struct service_spec *kept = arena_copy(&world.arena, spec, sizeof *spec);
    kept->lanes = spec->lanes ? arena_copy(&world.arena, spec->lanes, (lanes + 1) * sizeof *spec->lanes) : NULL;
    specs[argc] = kept;
    struct error err;
    for (const struct setting *const *list = spec->settings; *list; list++)
        REQUIRE(spec->name, settings_load(*list, &err), "%s", err.message);
    REQUIRE(spec->name, !spec->configure || spec->configure(&err), "%s", err.message);
    return 0;
}

static void switch_to(struct replica *replica) {
    running = replica;
    world.skew = replica ? replica->skew : 0;
    log_set_service(replica ? replica->name : "simulator");
}

static action step_when_due;

static void schedule(struct thread *thread, int64_t delay) {
    thread->due_at = world.now + delay;
    after(delay, step_when_due, thread);
}

struct thread *thread_wait(int64_t longest) {
    stepping->wait = longest;
    return stepping;
}

void thread_wake(struct thread *thread) {
    if (!thread || !thread->can_be_woken)
        return;
    thread->can_be_woken = false;
    thread->was_woken = true;
    schedule(thread, between(0, 2));
}

static action start;

static void bury(struct replica *replica) {
    replica->is_dead = true;
    databases_disconnect(replica);
    ports_reset_connections(replica);
    after(between(100, SECONDS(4)), start, replica);
}

void replica_die(void) {
    longjmp(stepping->death, 1);
}

static void step(struct thread *thread) {
    const int64_t writes_before = databases_count_writes();
    const bool was_woken = thread->was_woken;
    thread->due_at = thread->wait = 0;
    thread->can_be_woken = thread->was_woken = false;
    int64_t pause = thread->task.step(thread->task.context);
    REQUIRE(running->name, !stop_failure(), "it cannot go on: %s", stop_failure()->message);
    thread->can_be_woken = pause == 0;
    if (pause == 0) /* a real step waits first, so what this one was woken for may have left more to do */
        pause = was_woken || thread->wait <= 0 ? between(1, 3) : thread->wait;
    /* A pause is a minimum. Most transactions are idle polls, and stretching theirs doubles the faults a second. */
    if (pause >= RETRY_MS && pause < HEARTBEAT_EVERY_MS && running->kind != GATEWAY &&
        databases_count_writes() == writes_before)
        pause = between(pause, LONGEST_IDLE_PAUSE_MS);
    schedule(thread, pause);
}

static void step_when_due(void *subject) {
    struct thread *thread = subject;
    struct replica *replica = thread->replica;
    if (replica->is_dead || !thread->due_at || thread->due_at > world.now)
        return;
    if (replica->frozen_until > world.now) {
        schedule(thread, replica->frozen_until - world.now + between(0, 5));
    } else if (lock_holder && (lock_holder == replica ||
                               (lock_holder->kind == replica->kind &&
                                !g_strv_contains((const char *[]){"heartbeat", "http", NULL}, thread->task.name)))) {
        schedule(thread, RETRY_MS);
    } else {
        stepping = thread;
        switch_to(replica);
        if (setjmp(thread->death) == 0)
            step(thread);
        else
            bury(stepping->replica);
        switch_to(NULL);
    }
}

static void start(void *subject) {
    static int lives;
    const struct replica *earlier = subject;
    const struct service_spec *spec = specs[earlier->kind];
    struct replica *replica =
        ARENA_NEW(&world.arena, struct replica, .name = TEXT("%s-%d", spec->name, ++lives), .kind = earlier->kind,
                  .slot = earlier->slot, .skew = earlier->skew, .trap = NO_FAULT);
    replica->service = (struct service){spec, spec->database_setting ? g_getenv(spec->database_setting) : NULL};
    replicas[replica->slot] = replica;
    note("%s starts", replica->name);
    switch_to(replica);
    struct error err;
    REQUIRE(replica->name, service_open(&replica->service, &err), "%s", err.message);
    switch_to(NULL);
    EACH (task, replica->service.tasks)
        schedule(ARENA_NEW(&world.arena, struct thread, .task = *task, .replica = replica), between(0, 20));
}

void replicas_begin(void) {
    main_function *const mains[] = {gateway_main, order_main, inventory_main, payment_callback_main, timeout_main};
    for (enum service_kind kind = 0; kind < SERVICE_KINDS; kind++) {
        mains[kind]((int)kind, NULL);
        for (int count = kind != ORDER && chance(20) ? 3 : 2; count > 0; count--)
            start(&(struct replica){.kind = kind, .slot = replica_count++});
    }
}

struct replica *any_replica(void) {
    return replicas[between(0, (int64_t)replica_count - 1)];
}

struct replica *any_replica_of(enum service_kind kind) {
    struct replica *replica = any_replica();
    while (replica->kind != kind)
        replica = any_replica();
    return replica;
}

const char *replicas_find_failing_lane(void) {
    for (size_t slot = 0; slot < replica_count; slot++)
        EACH (lane, replicas[slot]->service.lanes)
            if (replicas[slot]->is_dead || !(*lane)->is_working)
                return (*lane)->spec.address;
    return NULL;
}

void replica_freeze(struct replica *replica, int64_t duration) {
    note("%s is frozen for %" PRId64 " ms", replica->name, duration);
    replica->frozen_until = MAX(replica->frozen_until, world.now + duration);
}

void replica_freeze_with_locks(int64_t duration) {
    struct thread *frozen = stepping;
    replica_freeze(running, duration);
    lock_holder = running;
    switch_to(NULL);
    run_for(duration);
    lock_holder = NULL;
    stepping = frozen;
    switch_to(frozen->replica);
}

bool replicas_hold_locks(void) {
    return lock_holder;
}

/* Order and inventory do the most, and so get the most. */
static struct replica *any_victim(void) {
    return chance(50) ? any_replica() : any_replica_of(chance(50) ? ORDER : INVENTORY);
}

void replicas_kill_one(enum fault fault) {
    struct replica *replica = any_victim();
    if (replica->is_dead)
        return;
    fault_count(fault, replica->name);
    bury(replica);
}

void replicas_freeze_one(enum fault fault) {
    struct replica *replica = any_victim();
    fault_count(fault, replica->name);
    replica_freeze(replica, fault_duration());
}

/* Within the five minutes that a provider's signature allows. */
void replicas_skew_one(enum fault fault) {
    struct replica *replica = any_replica();
    replica->skew = between(-MINUTES(4), MINUTES(4));
    fault_count(fault, replica->name);
}

void replicas_set_trap(enum fault fault) {
    any_victim()->trap = fault;
}

void replicas_clear_traps(void) {
    for (size_t slot = 0; slot < replica_count; slot++)
        replicas[slot]->trap = NO_FAULT;
}
