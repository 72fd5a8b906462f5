#include "common/domain/catalog.h"
#include "services/gateway/routes/routes.h"

enum { LOOK_AGAIN_MS = 20 };

struct sale_watch {
    struct sale_need need;
    sale_handler *go_on;
    void *route_state;
};

static void look(struct request *request) {
    struct gateway *gateway = request->gateway;
    const struct sale_watch *watch = request->state;
    const struct sale_copy *copy = sale_copies_find(&gateway->sales, gateway->bus_client, &watch->need);
    if (!copy && !request_has_timed_out(request)) {
        if (!request->watched_id)
            request_watch(request, sale_key(watch->need.name), look);
        request_set_alarm(request, LOOK_AGAIN_MS, look);
        return;
    }
    request_stop_watching(request);
    request->on_alarm = NULL;
    request->state = watch->route_state;
    watch->go_on(request, copy);
}

void await_sale(struct request *request, struct sale_need need, int64_t timeout, sale_handler *go_on) {
    request->state = ARENA_NEW(request->arena, struct sale_watch, need, go_on, request->state);
    request->wait_until = clock_monotonic() + timeout;
    look(request);
}

void await_named_sale(struct request *request, bool with_entries, sale_handler *go_on) {
    struct gateway *gateway = request->gateway;
    struct sale_need need = sale_copies_need(&gateway->sales, request->parameter, with_entries);
    const Problem *problem = is_catalog_name(need.name) ? NULL : no_such_sale(request->arena, "of that name");
    if (!problem && !request->is_staff && !sale_copies_has(&gateway->sales, need.name))
        problem = admit_catalog_read(&gateway->admission, request->arena);
    if (request->is_staff || !route_only_reads(request->route)) /* only a call from now on will do */
        need.since = INT64_MAX;
    if (problem)
        respond_problem(request, problem);
    else
        await_sale(request, need, CALL_TIMEOUT_MS, go_on);
}

bool respond_unless_sale(struct request *request, const struct sale_copy *copy) {
    if (!copy)
        REFUSE(request, UNAVAILABLE, "Inventory did not answer in time. Repeat the request.");
    else if (!copy->sale || (!request->is_staff && sale_copy_now(copy) < copy->sale->hidden_until))
        respond_problem(request, no_such_sale(request->arena, request->parameter));
    else
        return true;
    return false;
}
