/* What happens at a pay_url: a page for people, and JSON for programs that play one. */
#include "common/domain/money.h"
#include "sandbox_pay_page.h"
#include "tools/development/sandbox/sandbox.h"
#include "tools/development/sandbox/sql.h"

#define FORM_PREFIX "outcome="
#define PAGE_POLICY "default-src 'none'; style-src 'nonce-%s'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
enum { MAX_CHARGES = 100 }; /* what the protocol can show of one payment */

static const json_t *find_payment(struct sandbox *sandbox, struct request *request) {
    const json_t *payment = database_row(sandbox->database, &sql_find_payment, "{ss}", "token", request->subject);
    if (!payment)
        reply_problem(request, 404, "not_found", "There is no such payment.");
    return payment;
}

static bool has_status(const json_t *payment, const char *status) {
    return strcmp(text_at(payment, "status"), status) == 0;
}

static gboolean fill_blank(const GMatchInfo *match, GString *page, void *values) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *escaped = g_markup_escape_text(text_at(values, name), -1);
    g_string_append(page, escaped);
    return FALSE;
}

static const char *const words[][3] = {
    {"language", "en", "zh-Hans"},
    {"motto", "Orderly sandbox: no real money moves", "Orderly 沙盒：不涉及真实资金"},
    {"pay", "Pay", "支付"},
    {"decline", "Decline", "拒绝"},
    {"back", "Back to the shop", "返回商店"},
    {"order", "Order", "订单"},
    {"pending", "", ""},
    {"succeeded", "Paid. Thank you.", "已支付，谢谢。"},
    {"failed", "This payment was declined.", "这笔支付已被拒绝。"},
    {"closed", "This payment is closed, and can no longer be paid.", "这笔支付已关闭，无法再支付。"},
};

static json_t *words_for(struct request *request) {
    const char *accepted = http_header(request->http, "Accept-Language");
    const size_t column = accepted && g_str_has_prefix(accepted, "zh") ? 2 : 1;
    json_t *chosen = json_in(request->arena, json_object());
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        json_object_set_new(chosen, words[i][0], json_string(words[i][column]));
    return chosen;
}

void show_pay_page(struct sandbox *sandbox, struct request *request) {
    const json_t *payment = find_payment(sandbox, request);
    if (!payment)
        return;
    json_t *chosen = words_for(request);
    const char *verdict = text_at(chosen, text_at(payment, "status"));
    json_auto_t *values =
        json_pack("{ss ss ss ss}", "amount", money_format(int_at(payment, "amount"), text_at(payment, "currency")).text,
                  "verdict", verdict, "form_hidden", *verdict ? "hidden" : "", "link_hidden",
                  *text_at(payment, "return_url") ? "" : "hidden");
    const char *nonce = random_name(request->arena, "");
    json_object_set_new(values, "nonce", json_string(nonce));
    json_object_update_missing(values, chosen);
    json_object_update_missing(values, (json_t *)payment);
    g_autoptr(GRegex) blank = g_regex_new("{{(\\w+)}}", 0, 0, NULL);
    char *page = g_regex_replace_eval(blank, sandbox_pay_page, -1, 0, 0, fill_blank, values, NULL);
    http_add_header(request->http, "Content-Security-Policy", arena_printf(request->arena, PAGE_POLICY, nonce));
    http_add_header(request->http, "Referrer-Policy", "no-referrer");
    reply_text(request, 200, "text/html; charset=utf-8", arena_defer(request->arena, g_free, page));
}

struct act {
    const char *outcome;
    bool force;
    int64_t callbacks, delay;
    json_int_t amount;
    const char *currency;
};

static struct act read_act(struct request *request, const json_t *payment) {
    return (struct act){
        .outcome = read_choice(request, "outcome", TEXTS("succeeded", "failed", "closed"), REQUIRED_TEXT),
        .force = read_flag(request, "force"),
        .callbacks = read_int(request, "callbacks", 0, MAX_CALLBACK_COPIES, 1),
        .delay = read_int(request, "delay_ms", 0, DAYS(1), 0),
        .amount = read_int(request, "amount", 1, MONEY_MAX, int_at(payment, "amount")),
        .currency = read_currency(request, "currency", text_at(payment, "currency")),
    };
}

static void carry_out(struct sandbox *sandbox, struct request *request, const json_t *payment, struct act act) {
    const char *id = text_at(payment, "id");
    const bool is_pending = has_status(payment, "pending");
    const bool charges = strcmp(act.outcome, "succeeded") == 0 && (is_pending || act.force);
    if (!is_pending && !act.force && !has_status(payment, act.outcome))
        reply_problem(request, 409, "illegal_transition", "The payment has ended as %s.", text_at(payment, "status"));
    if (charges &&
        json_array_size(database_rows(sandbox->database, &sql_charges_of_payment, "{ss}", "id", id)) >= MAX_CHARGES)
        reply_problem(request, 409, "illegal_transition", "The payment already has %d charges.", MAX_CHARGES);
    if (request->status)
        return;

    if (charges)
        database_rows(sandbox->database, &sql_add_charge, "{ss ss sI ss sI}", "reference",
                      random_name(request->arena, "ch_"), "id", id, "amount", act.amount, "currency", act.currency,
                      "now", (json_int_t)clock_now());
    if (charges || is_pending)
        database_rows(sandbox->database, &sql_set_payment_status, "{ss ss}", "id", id, "status", act.outcome);
    const json_t *current = describe_payment(sandbox, id);
    const bool is_stale = g_strcmp0(text_at(current, "status"), act.outcome) != 0;
    json_auto_t *stale_update = is_stale ? json_pack("{ss ss}", "id", id, "status", act.outcome) : NULL;
    callback_sender_add(sandbox->callbacks, "payment.updated", is_stale ? stale_update : current, act.callbacks,
                        act.delay);
    reply_json(request, 200, current);
}

/* A person goes back to the shop, or else to the page, which says how the payment stands. */
static void redirect(struct sandbox *sandbox, struct request *request, const json_t *payment) {
    const char *return_url = text_at(payment, "return_url");
    http_add_header(request->http, "Location",
                    *return_url && request->status == 200
                        ? return_url
                        : arena_printf(request->arena, "%s%s", sandbox->pay_prefix, request->subject));
    reply_text(request, 303, NULL, "");
}

void play_buyer(struct sandbox *sandbox, struct request *request) {
    /* Any page that knows the pay_url may play its buyer, as the sample shop's crowd does. */
    http_add_header(request->http, "Access-Control-Allow-Origin", "*");
    const json_t *payment = find_payment(sandbox, request);
    if (!payment)
        return;
    const char *body = (const char *)request->http->body.data;
    const bool is_form = g_str_has_prefix(body, FORM_PREFIX);
    if (is_form)
        request->body = json_in(request->arena, json_pack("{ss}", "outcome", body + strlen(FORM_PREFIX)));
    else
        read_body(request, TEXTS("outcome", "force", "callbacks", "delay_ms", "amount", "currency"));
    const struct act act = read_act(request, payment);
    if (request->status)
        return;
    carry_out(sandbox, request, payment, act);
    if (is_form)
        redirect(sandbox, request, payment);
}
