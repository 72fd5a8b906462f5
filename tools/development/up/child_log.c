/* A child writes straight to its own file, so that no log line waits for `up`. */
#include "tools/development/up/child.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAIL_BYTES = 4096, SHOWN_BYTES = 300 };

static off_t size_of(const struct child_log *log) {
    struct stat file;
    return fstat(log->descriptor, &file) == 0 ? file.st_size : 0;
}

bool child_log_open(struct child_log *log, const char *path, struct error *err) {
    *log = (struct child_log){path, open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)};
    return log->descriptor >= 0 || error_set(err, "could not open %s: %s", path, g_strerror(errno));
}

void child_log_begin_run(struct child_log *log) {
    log->run_start = size_of(log);
}

void child_log_trim(struct child_log *log) {
    const off_t size = size_of(log);
    if (size <= MAX_LOG_BYTES)
        return;
    g_autofree char *older_path = g_strconcat(log->path, ".1", NULL);
    const int older = open(older_path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    off_t copied = 0;
    while (older >= 0 && copied < 2 * size && copy_file_range(log->descriptor, &copied, older, NULL, size, 0) > 0)
        continue; /* each round catches up with what was written during the last */
    if (ftruncate(log->descriptor, 0) == 0)
        log->run_start = 0;
    if (older >= 0)
        close(older);
}

const char *child_log_tail(const struct child_log *log, struct arena *arena) {
    char *tail = arena_alloc(arena, TAIL_BYTES + 1);
    if (pread(log->descriptor, tail, TAIL_BYTES, MAX(log->run_start, size_of(log) - TAIL_BYTES)) <= 0)
        return "it wrote nothing";
    g_auto(GStrv) lines = g_strsplit(g_strchomp(tail), "\n", -1);
    const char *words = "";
    for (size_t i = g_strv_length(lines); i-- > 0;) {
        json_auto_t *entry = json_loads(lines[i], 0, NULL);
        const char *level = NULL, *cause = NULL;
        if (json_unpack(entry, "{ss ss}", "level", &level, "error", &cause) == 0 && strcmp(level, "error") == 0)
            return arena_text(arena, cause);
        if (!*words || strlen(lines[i]) + strlen(words) < SHOWN_BYTES)
            words = arena_printf(arena, "%s%s%s", lines[i], *words ? "\n" : "", words);
    }
    return words;
}
