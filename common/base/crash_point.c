#include "common/base/crash_point.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef ORDERLY_CRASH_POINTS
enum { THREAD_NAME_BYTES = 16 };

/* Only one replica can rename the file, and the new name tells the test which one died. */
void crash_if_armed(const char *point) {
    const char *folder = g_getenv("ORDERLY_CRASH_FOLDER");
    char lane[THREAD_NAME_BYTES];
    if (!folder || pthread_getname_np(pthread_self(), lane, sizeof lane) != 0)
        return;
    g_autofree char *armed = g_strdup_printf("%s/%s.%s.%s", folder, program_invocation_short_name, lane, point);
    g_autofree char *visited = g_strdup_printf("%s@%d", armed, getpid());
    if (rename(armed, visited) == 0)
        kill(getpid(), SIGKILL);
}
#endif
