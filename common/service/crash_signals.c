#include "common/service/crash_signals.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

enum { REPORT_SECONDS = 3, STACK_BYTES = 256 * 1024 };

static const int signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
static struct sigaction earlier[G_N_ELEMENTS(signals)]; /* the default, or a sanitizer's */
static void (*report_crash)(void);

static void on_signal(int number, siginfo_t *about, G_GNUC_UNUSED void *context) {
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
    alarm(REPORT_SECONDS);
    report_crash();
    const bool comes_again = about->si_code > 0 && number != SIGTRAP; /* when the instruction is repeated */
    if (!comes_again)
        (void)raise(number);
}

void crash_signals_catch(void (*report)(void)) {
    report_crash = report;
    const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, &earlier[i]);
}

void *crash_signals_add_stack(void) {
    void *stack = g_malloc(STACK_BYTES);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_BYTES}, NULL);
    return stack;
}

void crash_signals_remove_stack(void) {
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
