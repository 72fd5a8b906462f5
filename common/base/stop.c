#include "common/stop.h"

#include "common/log.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static int descriptor = -1;
static atomic_bool requested, failed;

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
    if (!atomic_exchange(&failed, true))
        log_error("cannot go on", LOG_ERROR(err));
    request(0);
}

bool stop_is_requested(void) {
    return requested;
}

int stop_exit_status(void) {
    return failed ? 1 : 0;
}

void stop_wait(int64_t duration) {
    poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, (int)duration);
}

int stop_descriptor(void) {
    return descriptor;
}
