#include "common/service/program.h"

#include "common/base/stop.h"
#include "common/telemetry/log.h"
#include "common/telemetry/metrics.h"

#include <stdio.h>

enum { EXIT_USAGE = 2 };

void program_start(int argc, char **argv, const char *summary, const struct setting *const *lists) {
    const char *program = basename(argv[0]);
    const char *option = argc == 2 ? argv[1] : "";
    struct error err;
    if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
        printf("Usage: %s [--help | --version | --settings-markdown | --metrics-markdown]\n\n%s\n\n", program, summary);
        printf("Settings, from the environment, with their defaults:\n");
        settings_print(lists, false);
        exit(EXIT_SUCCESS);
    }
    if (strcmp(option, "--settings-markdown") == 0) {
        settings_print(lists, true);
        exit(EXIT_SUCCESS);
    }
    if (strcmp(option, "--metrics-markdown") == 0) {
        metrics_print();
        exit(EXIT_SUCCESS);
    }
    if (strcmp(option, "--version") == 0) {
        printf("%s %s\n", program, ORDERLY_VERSION);
        exit(EXIT_SUCCESS);
    }
    if (argc > 1) {
        (void)fprintf(stderr, "%s takes its settings from the environment; see %s --help\n", program, program);
        exit(EXIT_USAGE);
    }
    for (; *lists; lists++) {
        if (!settings_load(*lists, &err)) {
            (void)fprintf(stderr, "%s: %s\n", program, err.message);
            exit(EXIT_USAGE);
        }
    }
}

int program_end(void) {
    if (stop_failure())
        log_error("cannot go on", LOG_ERROR(stop_failure()));
    return stop_failure() ? EXIT_FAILURE : EXIT_SUCCESS;
}
