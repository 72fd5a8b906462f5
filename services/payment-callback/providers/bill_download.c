#include "services/payment-callback/providers/bill_download.h"

#include "services/payment-callback/providers/registry.h"

#include <errno.h>
#include <unistd.h>

/* Once some of a bill has come, a part is worth minutes of trying. */
enum { TRIES_OF_THE_FIRST_PART = 4, TRIES_OF_A_LATER_PART = 20, FIRST_RETRY_MS = 250, LONGEST_RETRY_MS = 30000 };

bool bill_refused(const struct http_reply *reply, const char *cause, struct error *err) {
    error_set(err, "%s", reply->failure ? reply->failure : cause);
    if (!reply->failure && reply->status / 100 == 4 && reply->status != 429)
        err->kind = ERROR_FATAL;
    return false;
}

bool bill_fetch_file(struct arena *arena, struct bill_download *bill, struct http_call request, struct error *err) {
    request.download = bill->file;
    request.max_reply_bytes = BILL_MAX_BYTES;
    const struct http_reply reply = http_client_fetch(bill->client, arena, &request);
    return (!reply.failure && reply.status == 200) ||
           bill_refused(&reply, arena_printf(arena, "HTTP %ld", reply.status), err);
}

static bool could_not_write(struct error *err) {
    return error_set(err, "could not write the file: %s", g_strerror(errno));
}

static bool fetch_part(struct bill_download *bill, struct error *err) {
    const off_t start = ftello(bill->file);
    for (int tries = 1;; tries++) {
        SCOPED(arena) arena = {0};
        if (bill->provider->kind->fetch_bill(&arena, bill, err))
            return (fflush(bill->file) == 0 && !ferror(bill->file)) || could_not_write(err);
        if (err->kind == ERROR_FATAL || tries == (start ? TRIES_OF_A_LATER_PART : TRIES_OF_THE_FIRST_PART))
            return false;
        if (fseeko(bill->file, start, SEEK_SET) != 0 || ftruncate(fileno(bill->file), start) != 0)
            return could_not_write(err);
        g_usleep((gulong)backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, tries - 1) * 1000);
    }
}

static bool fetch_parts(struct bill_download *bill, struct error *err) {
    do {
        if (!fetch_part(bill, err))
            return false;
        if (ftello(bill->file) > BILL_MAX_BYTES)
            return error_set(err, "it is larger than 2 GiB");
    } while (*bill->next_part);
    return true;
}

bool bill_download(const struct provider *provider, const char *date, FILE *file, enum bill_state *state,
                   struct error *err) {
    struct bill_download bill = {.provider = provider, .date = date, .file = file, .state = BILL_WRITTEN};
    g_autofree char *midnight = g_strconcat(date, "T00:00:00Z", NULL);
    if (!time_parse(midnight, &bill.utc_midnight))
        return error_set(err, "the date of a bill is written YYYY-MM-DD");
    bill.client = http_client_new(&provider_http);
    const bool is_fetched = fetch_parts(&bill, err);
    http_client_free(bill.client);
    *state = bill.state;
    return is_fetched || error_wrap(err, "could not download the bill of %s for %s", provider->name, date);
}
