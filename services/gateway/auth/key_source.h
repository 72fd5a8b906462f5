/* One place that keys come from. One thread refreshes it while another verifies with it. */
#pragma once

#include "services/gateway/auth/jwks_read.h"
#include "services/gateway/auth/key_set.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_MISSED_KEYS = 1024 };

struct key_source {
    const char *setting; /* names it in messages */
    struct jwks_location location;
    bool (*read)(struct jwks_location location, GString *out, struct error *err); /* NULL if the keys never change */
    bool may_hold_secrets;
    int64_t every, at_most_every;

    pthread_mutex_t lock; /* guards `keys`; never held during I/O */
    struct key_set keys;
    _Atomic uint64_t reads_begun, last_good_read; /* reads are numbered from 1 */
    atomic_bool is_wanted;

    /* The refreshing thread's. */
    int64_t read_at;
    struct digest contents;
    struct error last_failure;

    /* The verifying thread's: unknown key ids, and how many reads had begun when each was first seen. */
    struct missed_key {
        uint64_t id_digest, reads_begun;
    } missed_keys[MAX_MISSED_KEYS];
};

/* Replaces the keys. After a failure they are as they were. */
MUST_CHECK bool key_source_load(struct key_source *source, struct error *err);
/* Loads if that is due, and logs a failure. `now` is monotonic. */
void key_source_refresh(struct key_source *source, int64_t now);

/* Asks for an early refresh, for a key that is not in the set. `read_searched` is last_good_read from before
 * the search. False once a read that began after the key was first missed has not brought it. */
bool key_source_may_gain(struct key_source *source, const char *key_id, uint64_t read_searched);
