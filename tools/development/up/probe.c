/* Asks the operating system, and the processes of a local stack, how they are. No call takes more than seconds. */
#include "tools/development/up/stack.h"

#include "common/base/clock.h"
#include "common/http/client.h"
#include "common/postgres/url.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

enum { PROBE_SECONDS = 2 };

bool probe_process(pid_t pid, struct process_info *info) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *line = NULL; /* "PID (NAME) STATE PARENT ..." */
    if (!g_file_get_contents(path, &line, NULL, NULL))
        return false;
    const char *name = strchr(line, '(');
    char *after_name = strrchr(line, ')');
    if (!name || !after_name || strlen(after_name) < strlen(") S 1"))
        return false;
    *info = (struct process_info){.state = after_name[2], .parent = (pid_t)g_ascii_strtoll(after_name + 4, NULL, 10)};
    *after_name = '\0';
    g_strlcpy(info->name, name + 1, sizeof info->name);
    return true;
}

bool probe_port_is_free(int port) {
    const struct sockaddr_in address = {AF_INET, g_htons((uint16_t)port), {g_htonl(INADDR_LOOPBACK)}};
    const int endpoint = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (endpoint < 0)
        return false;
    setsockopt(endpoint, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    const int outcome = bind(endpoint, (const struct sockaddr *)&address, sizeof address);
    const int cause = errno;
    close(endpoint);
    errno = cause;
    return outcome == 0;
}

static bool fetch(struct arena *arena, int port, const char *path, struct http_reply *reply, struct error *err) {
    const struct http_call call = {"GET", arena_printf(arena, "http://" LOOPBACK ":%d%s", port, path)};
    return http_call_api(arena, call, SECONDS(PROBE_SECONDS), reply, err);
}

/* After a full disk, nats-server 2.9 hangs in /jsz though /healthz is content, and later ones turn JetStream off. */
static bool probe_jetstream(struct arena *arena, int port, struct error *err) {
    struct http_reply reply;
    return (fetch(arena, port, "/healthz?js-enabled-only=true", &reply, err) && reply.status == 200 &&
            fetch(arena, port, "/jsz", &reply, err) && reply.status == 200 &&
            !strstr((char *)reply.body.data, "\"disabled\"")) ||
           error_set(err, "JetStream does not answer");
}

bool probe_ready(const char *name, int port, struct error *err) {
    SCOPED(arena) arena = {0};
    if (strcmp(name, "nats") == 0)
        return probe_jetstream(&arena, port, err);
    if (g_str_has_prefix(name, "postgres")) {
        const char *url = arena_printf(&arena,
                                       "postgresql://postgres@" LOOPBACK
                                       ":%d/postgres?sslmode=disable&gssencmode=disable&connect_timeout=%d",
                                       port, PROBE_SECONDS);
        return url_accepts_connections(url) || error_set(err, "not accepting connections");
    }
    struct http_reply reply;
    if (!fetch(&arena, port, "/readyz", &reply, err))
        return error_set(err, "not answering");
    return reply.status == 200 || error_set(err, "%s", (char *)reply.body.data);
}
