/* Runs seeds, each in a process of its own, and adds up their outcomes. tests/simulation/run starts it. */
#include "tests/simulation/sale.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SERVERS = 64, HANG_SECONDS = 600 };

static char **folders, **seeds;
static gint64 wanted_faults, first_seed, seconds;
static gboolean prints_trace, expects_coverage, keeps_going;

static const GOptionEntry options[] = {
    {"server", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders,
     "A folder with a Postgres socket; one seed at a time runs on each", "DIR"},
    {"faults", 0, 0, G_OPTION_ARG_INT64, &wanted_faults, "Go on with further seeds until that many faults have struck",
     "N"},
    {"seconds", 0, 0, G_OPTION_ARG_INT64, &seconds, "Go on with further seeds for that long", "N"},
    {"from", 0, 0, G_OPTION_ARG_INT64, &first_seed, "The first of those seeds (a random one)", "SEED"},
    {"keep-going", 0, 0, G_OPTION_ARG_NONE, &keeps_going, "Run further seeds after one has failed", NULL},
    {"trace", 0, 0, G_OPTION_ARG_NONE, &prints_trace, "Print all that happens", NULL},
    {"coverage", 0, 0, G_OPTION_ARG_NONE, &expects_coverage,
     "Fail unless every kind of fault struck and every transition was made", NULL},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &seeds, NULL, "[SEED...]"},
    {0},
};

static struct job {
    pid_t pid; /* 0 while its server is free */
    uint32_t seed;
    struct outcome outcome;
} * jobs;

static struct outcome total;
static GHashTable *hashes; /* by seed */
static int passed, failed;

static int64_t count_faults(const struct outcome *outcome, enum fault first) {
    int64_t count = 0;
    for (enum fault fault = first; fault < FAULT_COUNT; fault++)
        count += outcome->faults[fault];
    return count;
}

/* 0 if there is no more to run. */
static uint32_t next_seed(void) {
    static int64_t began_at;
    began_at = began_at ? began_at : g_get_monotonic_time();
    if (failed && !keeps_going)
        return 0;
    if (seeds && *seeds)
        return (uint32_t)g_ascii_strtoull(*seeds++, NULL, 10);
    const bool wants_more =
        count_faults(&total, 0) < wanted_faults || g_get_monotonic_time() - began_at < seconds * G_USEC_PER_SEC;
    return wants_more ? (uint32_t)first_seed++ : 0;
}

static void start(struct job *job, uint32_t seed) {
    *job = (struct job){.seed = seed};
    fflush(stdout);
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(HANG_SECONDS);
        run_seed(seed, folders[job - jobs], prints_trace, &job->outcome);
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    job->pid = pid;
}

static void add_to_total(const struct outcome *outcome) {
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        total.faults[fault] += outcome->faults[fault];
    for (size_t from = 0; from < STATUS_COUNT; from++)
        for (size_t trigger = 0; trigger < TRIGGER_COUNT; trigger++)
            for (size_t earlier = 0; earlier < STATUS_COUNT; earlier++)
                total.transitions[from][trigger][earlier] += outcome->transitions[from][trigger][earlier];
    total.orders += outcome->orders;
    total.slowest_settling = MAX(total.slowest_settling, outcome->slowest_settling);
}

static void finish(struct job *job, int status) {
    const struct outcome *outcome = &job->outcome;
    const char *earlier = g_hash_table_lookup(hashes, GUINT_TO_POINTER(job->seed));
    job->pid = 0;
    if (WIFSIGNALED(status))
        printf("seed %" PRIu32 " FAILED: %s\n", job->seed, strsignal(WTERMSIG(status)));
    if (status != 0) {
        printf("Run it again with: make -f Makefile.ci simulate SEED=%" PRIu32 "\n", job->seed);
        failed++;
        return;
    }
    printf("seed %" PRIu32 ": %" PRId64 " faults, %" PRId64 " orders, %" PRId64 " days, trace %s\n", job->seed,
           count_faults(outcome, 0), outcome->orders, outcome->duration / DAYS(1), outcome->hash.text);
    if (earlier && !same(earlier, outcome->hash.text)) {
        printf("seed %" PRIu32 " FAILED: its earlier run had the trace %s\n", job->seed, earlier);
        failed++;
    }
    g_hash_table_insert(hashes, GUINT_TO_POINTER(job->seed), g_strdup(outcome->hash.text));
    add_to_total(outcome);
    passed++;
}

static void require_coverage(void) {
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        if (total.faults[fault] == 0)
            failed += printf("FAILED: no seed had the fault \"%s\"\n", fault_name(fault));
    for (Order__Status from = 0; from < (int)STATUS_COUNT; from++) {
        for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
            for (Order__Status earlier = 0; earlier < (int)STATUS_COUNT; earlier++) {
                const bool can_be = from == ORDER__STATUS__REFUNDING
                                        ? transition_of(earlier, ON_REFUND, 0).next == ORDER__STATUS__REFUNDING
                                        : !earlier;
                if (can_be && transition_of(from, trigger, earlier).next &&
                    total.transitions[from][trigger][earlier] == 0)
                    failed += printf("FAILED: no %s order (earlier: %s) met trigger %d\n", status_name(from).text,
                                     status_name(earlier).text, trigger);
            }
        }
    }
}

static void print_total(void) {
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        printf("%9" PRId64 "  %s\n", total.faults[fault], fault_name(fault));
    printf("%d seeds passed: %" PRId64 " faults, %" PRId64 " of them in processes, links or databases; %" PRId64
           " orders; settled within %" PRId64 " s\n",
           passed, count_faults(&total, 0), count_faults(&total, FIRST_TIMED_FAULT), total.orders,
           (total.slowest_settling + 999) / 1000);
}

int main(int argc, char **argv) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    first_seed = g_random_int_range(1, INT32_MAX / 2);
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error) || !folders || g_strv_length(folders) > MAX_SERVERS) {
        fprintf(stderr, "%s\n", error ? error->message : "Start this through tests/simulation/run.");
        return 2;
    }
    const size_t servers = g_strv_length(folders);
    jobs = mmap(NULL, servers * sizeof *jobs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (pid_t ended = 0; ended >= 0;) {
        for (uint32_t server = 0, seed = 0; server < servers; server++)
            if (!jobs[server].pid && (seed = next_seed()))
                start(&jobs[server], seed);
        int status = 0;
        ended = wait(&status);
        for (size_t server = 0; server < servers; server++)
            if (jobs[server].pid == ended)
                finish(&jobs[server], status);
    }
    if (passed > 1)
        print_total();
    if (expects_coverage && !failed)
        require_coverage();
    return failed || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}
