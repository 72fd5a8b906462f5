#include "common/base/stop.h"

#include "common/base/clock.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static int descriptor = -1;
static atomic_bool requested;
static const struct error *_Atomic failure;

static void request(G_GNUC_UNUSED int signal_number) {
    requested = true;
    eventfd_write(descriptor, 1);
}

void stop_on_signals(void) {
    descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = request, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = request, .sa_flags = SA_RESTART}, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

void stop_with_error(const struct error *err) {
    struct error *copy = g_memdup2(err, sizeof *err);
    if (!atomic_compare_exchange_strong(&failure, &(const struct error *){NULL}, copy))
        g_free(copy);
    request(0);
}

bool stop_is_requested(void) {
    return requested;
}

const struct error *stop_failure(void) {
    return failure;
}

void stop_wait(int64_t duration) {
    poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, (int)duration);
}

int stop_descriptor(void) {
    return descriptor;
}

bool pause_before(int64_t deadline) {
    enum { PAUSE_MS = 20 };
    g_usleep(PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    return clock_monotonic() < deadline;
}
