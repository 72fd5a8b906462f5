#include "common/base/random.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Saves a system call for each request. */
static _Thread_local uint8_t pool[4096];
static _Thread_local size_t unused;

static void empty_pool(void) {
    unused = 0;
}

__attribute__((constructor)) static void keep_pool_from_children(void) {
    pthread_atfork(NULL, NULL, empty_pool);
}

void random_fill(void *out, size_t size) {
    g_assert(size <= sizeof pool);
    if (unused < size) {
        arc4random_buf(pool, sizeof pool);
        unused = sizeof pool;
    }
    unused -= size;
    memcpy(out, pool + unused, size);
    explicit_bzero(pool + unused, size);
}
