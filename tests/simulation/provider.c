#include "tests/simulation/provider.h"

#include "common/http/signature.h"
#include "tests/simulation/clients.h"

provider_payment_list provider_payments;

static LIST(struct provider_refund *) refunds;

struct callback {
    const char *provider, *id, *body;
};

static const char *dump(json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return TEXT("%s", text);
}

static action send_callback;

static void on_callback_answered(struct client_request *request) {
    const bool may_be_stale = world.now - request->sent_at >= SECONDS(59); /* beside a clock that is 4 minutes ahead */
    REQUIRE(request->body,
            request->status == 0 || request->status == 204 || request->status == 503 ||
                (request->status == 401 && may_be_stale),
            "a sound callback got %u", request->status);
    if (request->status != 204)
        after(between(500, SECONDS(8)), send_callback, request->subject);
}

static void send_callback(void *subject) {
    const struct callback *callback = subject;
    struct webhook_keys keys;
    struct error err;
    REQUIRE("simulator", webhook_keys_parse(&keys, PROVIDER_SECRET, &err), "%s", err.message);
    const struct webhook signed_body =
        webhook_sign(&world.arena, &keys, callback->id, BYTES(callback->body, strlen(callback->body)), world.now);
    http_send(
        (struct client_request){"POST", TEXT("/callbacks/%s", callback->provider),
                                .headers = TEXT("webhook-id: %s\r\nwebhook-timestamp: %s\r\nwebhook-signature: %s\r\n",
                                                signed_body.id, signed_body.timestamp, signed_body.signature),
                                .body = callback->body, .on_response = on_callback_answered, .subject = subject});
}

/* Orderly stops asking in the end, so the last word on late money and on a bounce must arrive. */
enum delivery_promise { MAY_BE_LOST, MUST_ARRIVE };

static void call_back(const char *provider, const char *type, json_t *data, enum delivery_promise promise) {
    static int serial;
    struct callback *callback = ARENA_NEW(&world.arena, struct callback, provider, TEXT("event%d", ++serial),
                                          dump(json_pack("{ss so}", "type", type, "data", data)));
    if (promise == MAY_BE_LOST && fault_strikes(CALLBACK_LOST))
        return;
    after(fault_strikes(PROVIDER_SLOW) ? between(0, SECONDS(40)) : between(1, 200), send_callback, callback);
    if (fault_strikes(MESSAGE_REPEATED))
        after(fault_duration(), send_callback, callback);
}

static json_t *describe_payment(const struct provider_payment *payment) {
    json_t *charges = json_array();
    EACH (charge, payment->charges)
        json_array_append_new(charges, json_pack("{ss sI ss}", "reference", (*charge)->reference, "amount",
                                                 (json_int_t)(*charge)->amount, "currency", "EUR"));
    return json_pack("{ss ss ss so}", "id", payment->id, "status", payment->status, "pay_url",
                     TEXT("https://pay.test/%s", payment->id), "charges", charges);
}

static struct provider_payment *find_payment(const char *id) {
    EACH (payment, provider_payments)
        if (same((*payment)->id, id))
            return *payment;
    return NULL;
}

static void charge(struct provider_payment *payment, int64_t amount, enum delivery_promise promise) {
    const char *reference = TEXT("ch_%s_%zu", payment->id, payment->charges.count + 1);
    note("the provider charges %" PRId64 " as %s", amount, reference);
    LIST_ADD(&world.arena, payment->charges,
             ARENA_NEW(&world.arena, struct provider_charge, reference, amount, .payment = payment));
    payment->status = "succeeded";
    call_back(payment->provider, "payment.updated", describe_payment(payment), promise);
}

void provider_take_money(void *payment_id) {
    struct provider_payment *payment = find_payment(payment_id);
    if (!same(payment->status, "pending")) {
        if (fault_strikes(PROVIDER_CONTRADICTORY)) /* money for what is closed, declined or paid already */
            charge(payment, payment->amount, MUST_ARRIVE);
    } else if (chance(15)) {
        payment->status = "failed";
        call_back(payment->provider, "payment.updated", describe_payment(payment), MAY_BE_LOST);
    } else {
        charge(payment, payment->amount + (chance(30) && fault_strikes(PROVIDER_CONTRADICTORY)), MAY_BE_LOST);
    }
    if (fault_strikes(PROVIDER_CONTRADICTORY)) /* an update that is out of date */
        call_back(payment->provider, "payment.updated",
                  json_pack("{ss ss}", "id", payment->id, "status",
                            chance(50) && payment->charges.count ? "failed" : "pending"),
                  MAY_BE_LOST);
}

static struct provider_reply serve_payment(const char *provider, const char *method, const char *id,
                                           const json_t *body) {
    struct provider_payment *payment = find_payment(id);
    if (!payment && same(method, "GET"))
        return (struct provider_reply){404, "{\"code\": \"unknown_payment\"}"};
    if (!payment) {
        payment = ARENA_NEW(&world.arena, struct provider_payment, TEXT("%s", id), "pending", provider,
                            g_ascii_strtoull(id + 1, NULL, 10), INT_AT(body, "amount"));
        LIST_ADD(&world.arena, provider_payments, payment);
    }
    if (same(method, "POST") && same(payment->status, "pending"))
        payment->status = "closed";
    return (struct provider_reply){200, dump(describe_payment(payment))};
}

static json_t *describe_refund(const struct provider_refund *refund) {
    return json_pack("{ss ss}", "id", refund->id, "status", refund->status);
}

static void set_refund_status(struct provider_refund *refund, const char *status, enum delivery_promise promise) {
    note("the provider has refund %s of order %" PRIu64 " as %s", refund->id, refund->payment->order_id, status);
    refund->status = status;
    call_back(refund->payment->provider, "refund.updated", describe_refund(refund), promise);
}

static void bounce(void *refund) {
    set_refund_status(refund, "bounced", MUST_ARRIVE);
}

static void end_refund(void *subject) {
    struct provider_refund *refund = subject;
    set_refund_status(refund, chance(20) ? "failed" : "succeeded", MAY_BE_LOST);
    if (same(refund->status, "succeeded") && fault_strikes(PROVIDER_CONTRADICTORY))
        after(between(0, SECONDS(20)), bounce, refund);
}

static struct provider_charge *find_charge(const struct provider_payment *payment, const char *reference) {
    EACH (charge, payment->charges)
        if (same((*charge)->reference, reference))
            return *charge;
    violation(payment->id, "P4: it has no charge %s", reference);
}

static int64_t left_of(const struct provider_charge *charge) {
    int64_t left = charge->amount;
    EACH (refund, charge->refunds)
        left -= same((*refund)->status, "failed") || same((*refund)->status, "bounced") ? 0 : (*refund)->amount;
    return left;
}

static bool may_hold_unknown_refunds(const struct provider_charge *charge) {
    bool has_outside = false;
    EACH (refund, charge->refunds)
        has_outside |= (*refund)->is_outside;
    return has_outside || staff_have_abandoned_a_refund(charge->payment->order_id);
}

static void set_dispute(struct provider_charge *charge, const char *status) {
    note("the bank has a dispute of %s as %s", charge->reference, status);
    charge->dispute = status;
    call_back(
        charge->payment->provider, "dispute.updated",
        json_pack("{ss ss ss}", "id", TEXT("d%s", charge->reference), "reference", charge->reference, "status", status),
        MUST_ARRIVE);
}

static void end_dispute(void *charge) {
    set_dispute(charge, chance(50) ? "won" : "lost");
}

static void refund_in_dashboard(struct provider_charge *charge) {
    struct provider_refund *refund =
        ARENA_NEW(&world.arena, struct provider_refund, TEXT("re_%s_%zu", charge->reference, charge->refunds.count),
                  "succeeded", chance(50) ? left_of(charge) : between(1, left_of(charge)), charge->payment, true);
    note("somebody refunds %" PRId64 " of %s at the provider", refund->amount, charge->reference);
    LIST_ADD(&world.arena, charge->refunds, refund);
    call_back(charge->payment->provider, "refund.updated",
              json_pack("{ss ss sb ss sI}", "id", refund->id, "status", refund->status, "outside", true, "reference",
                        charge->reference, "amount", (json_int_t)refund->amount),
              MUST_ARRIVE);
}

void provider_acts_on(const char *payment_id, const char *reference) {
    struct provider_charge *charge = find_charge(find_payment(payment_id), reference);
    bool may_bounce = false; /* Orderly could hear of the new refund first, and then of more than was paid */
    EACH (refund, charge->refunds)
        may_bounce |= same((*refund)->status, "bounced");
    if (chance(50) && left_of(charge) > 0 && !may_bounce) {
        refund_in_dashboard(charge);
    } else if (!charge->dispute) {
        set_dispute(charge, "open");
        after(between(0, SECONDS(20)), end_dispute, charge);
    }
}

static struct provider_refund *add_refund(const char *id, const json_t *body) {
    struct provider_payment *payment = find_payment(TEXT_AT(body, "payment_id"));
    struct provider_refund *refund =
        ARENA_NEW(&world.arena, struct provider_refund, TEXT("%s", id), "pending", INT_AT(body, "amount"), payment);
    LIST_ADD(&world.arena, refunds, refund);
    struct provider_charge *charge = find_charge(payment, TEXT_AT(body, "reference"));
    const bool fits = refund->amount <= left_of(charge);
    LIST_ADD(&world.arena, charge->refunds, refund);
    REQUIRE(ID_TEXT(payment->order_id), fits || may_hold_unknown_refunds(charge),
            "P4: refund %s asks for more than is left of its charge", id);
    if (!fits) {
        refund->status = "failed";
    } else if (chance(50)) {
        end_refund(refund);
    } else {
        refund->status = chance(20) ? "needs_attention" : "pending";
        after(between(0, SECONDS(15)), end_refund, refund);
    }
    return refund;
}

static struct provider_reply serve_refund(const char *method, const char *id, const json_t *body) {
    EACH (refund, refunds)
        if (same((*refund)->id, id))
            return (struct provider_reply){200, dump(describe_refund(*refund))};
    if (same(method, "GET"))
        return (struct provider_reply){404, "{\"code\": \"unknown_refund\"}"};
    return (struct provider_reply){201, dump(describe_refund(add_refund(id, body)))};
}

struct provider_reply provider_serve(const char *method, const char *url, const char *body) {
    enum { NAME, COLLECTION = 3, ID };
    g_auto(GStrv) parts = g_strsplit_set(url + strlen("https://"), "./", -1);
    json_auto_t *json = json_loads(body, 0, NULL);
    return same(parts[COLLECTION], "payments") ? serve_payment(TEXT("%s", parts[NAME]), method, parts[ID], json)
                                               : serve_refund(method, parts[ID], json);
}
