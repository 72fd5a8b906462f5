/* The real services, several replicas of each. replicas.c stands in for common/service/process.c: it steps their tasks.
 */
#pragma once

#include "common/service/service.h"
#include "tests/simulation/faults.h"

enum service_kind { GATEWAY, ORDER, INVENTORY, PAYMENT, TIMEOUT, SERVICE_KINDS };
enum { MAX_REPLICAS = 3 * SERVICE_KINDS };

/* One life of a process. Its successor takes its slot. */
struct replica {
    const char *name;
    enum service_kind kind;
    size_t slot;
    struct service service;
    bool is_dead;
    int64_t frozen_until, skew;
    enum fault trap; /* strikes at its next commit that writes */
};

extern struct replica *replicas[MAX_REPLICAS];
extern size_t replica_count;
/* NULL between steps. */
extern struct replica *running;

/* Loads the services' settings from the environment, and starts them. */
void replicas_begin(void);
/* It may be dead. */
struct replica *any_replica_of(enum service_kind kind);
struct replica *any_replica(void);
/* The lane of a live replica that is failing, or NULL. */
const char *replicas_find_failing_lane(void);

struct thread;
/* For a stand-in whose real self would block: the running task's next step comes after that long, unless it is woken.
 */
struct thread *thread_wait(int64_t longest);
/* Accepts NULL. */
void thread_wake(struct thread *thread);

/* Ends the running replica in the middle of its step. */
_Noreturn void replica_die(void);
void replica_freeze(struct replica *replica, int64_t duration);
/* Freezes the running replica in its transaction. The world goes on, but its service's other replicas wait for its
 * locks. */
void replica_freeze_with_locks(int64_t duration);
bool replicas_hold_locks(void);

void replicas_kill_one(enum fault fault);
void replicas_freeze_one(enum fault fault);
void replicas_skew_one(enum fault fault);
void replicas_set_trap(enum fault fault);
void replicas_clear_traps(void);
