#include "tools/development/load/visit.h"

#include "common/base/clock.h"

#include <string.h>

enum { MAX_TRIES = 120, MAX_UNANSWERED_TRIES = 3, RETRY_PAUSE_MS = 100, LONGEST_PAUSE_SECONDS = 10, MAX_POLLS = 8 };

const char *const action_names[ACTION_COUNT] = {"place", "read",  "checkout", "pay",  "poll",  "cancel",
                                                "list",  "enter", "position", "wait", "exceed"};

static const enum action only_placing[] = {ACTION_PLACE, ACTION_LEAVE};
static const enum action paying[] = {ACTION_PLACE, ACTION_READ, ACTION_CHECKOUT, ACTION_PAY,
                                     ACTION_POLL,  ACTION_READ, ACTION_LEAVE};
static const enum action cancelling[] = {ACTION_PLACE, ACTION_READ, ACTION_CANCEL, ACTION_READ, ACTION_LEAVE};
static const enum action hesitating[] = {ACTION_PLACE, ACTION_READ, ACTION_LIST, ACTION_LEAVE};
static const enum action *const mixed_routes[] = {paying, cancelling, paying, hesitating, paying};
static const enum action entering[] = {ACTION_ENTER, ACTION_LEAVE};
static const enum action asking_position[] = {ACTION_POSITION, ACTION_LEAVE};
static const enum action whole_drop[] = {ACTION_ENTER,    ACTION_WAIT, ACTION_PLACE, ACTION_EXCEED,
                                         ACTION_CHECKOUT, ACTION_PAY,  ACTION_POLL,  ACTION_LEAVE};

enum { AMPLE = 1000000000, SIZES = 6, PAIRS = 50 };
const struct scenario_spec scenarios[SCENARIO_COUNT] = {
    {"hot", "payable orders", only_placing, AMPLE, 1},
    {"spread", "payable orders", only_placing, AMPLE, 10000},
    {"sold-out", "sold-out answers", only_placing, 0, 1},
    {"mixed", "payable orders", paying, AMPLE, 1},
    {"quote", "payable orders", only_placing, AMPLE, 1},
    {"staff", "payable orders", only_placing, AMPLE, 1},
    {"limited", "payable orders", only_placing, AMPLE, 1},
    {"sale", "payable orders", only_placing, AMPLE, 1, .has_sale = true},
    {"enter", "entries", entering, PAIRS, SIZES, .has_sale = true},
    {"position", "positions", asking_position, PAIRS, SIZES},
    {"drop", "entries", whole_drop, PAIRS, SIZES, .has_sale = true},
};

struct visit visit_begin(enum scenario scenario, int64_t number) {
    return (struct visit){number, scenario == SCENARIO_MIXED ? mixed_routes[number % G_N_ELEMENTS(mixed_routes)]
                                                             : scenarios[scenario].route};
}

void visit_drop(struct visit *visit) {
    g_clear_pointer(&visit->address, g_free);
}

/* A JSON tree for each reply would cost more than all the rest of the generator. The gateway writes no white space,
 * and an order's own id, status and version come before those of its parts. */
static const char *value_after(const struct reply *reply, const char *key) {
    const char *found = strstr(reply->body, key);
    return found ? found + strlen(key) : "";
}
#define TEXT_OF(reply, name) value_after(reply, "\"" name "\":\"")
#define SAYS(reply, name, text) g_str_has_prefix(TEXT_OF(reply, name), text "\"")

static enum verdict done_if(bool is_as_expected) {
    return is_as_expected ? VERDICT_DONE : VERDICT_FAILED;
}

static enum verdict go_on_after(struct visit *visit, int64_t pause, int max_tries) {
    visit->pause = pause;
    return ++visit->tries < max_tries ? VERDICT_PENDING : VERDICT_FAILED;
}

static enum verdict go_on_as_told(struct visit *visit, const struct reply *reply) {
    const int64_t seconds = g_ascii_strtoll(reply->retry_after, NULL, 10);
    return go_on_after(visit, SECONDS(CLAMP(seconds, 1, LONGEST_PAUSE_SECONDS)), MAX_TRIES);
}

static enum verdict judge_placing(struct visit *visit, enum scenario scenario, const struct reply *reply) {
    if (reply->status == 202) {
        if (*reply->location == '/' && !visit->address)
            visit->address = g_strdup(reply->location);
        visit->is_unsure = true;
        return go_on_as_told(visit, reply);
    }
    visit->is_unsure &= reply->status != 200 && reply->status != 201 && reply->status != 409;
    visit_drop(visit);
    if (scenario == SCENARIO_SOLD_OUT)
        return done_if(reply->status == 409 && SAYS(reply, "code", "sold_out"));
    visit->order_id = g_ascii_strtoull(TEXT_OF(reply, "id"), NULL, 10);
    return done_if(reply->status / 100 == 2 && SAYS(reply, "status", "pending_payment"));
}

static enum verdict judge_checkout(struct visit *visit, const struct reply *reply) {
    const char *url = TEXT_OF(reply, "pay_url");
    visit->address = g_strndup(url, strcspn(url, "\""));
    return done_if(reply->status == 201 && *url);
}

static enum verdict judge_answer(struct visit *visit, enum scenario scenario, const struct reply *reply) {
    switch (*visit->action) {
    case ACTION_PLACE:
        return judge_placing(visit, scenario, reply);
    case ACTION_CHECKOUT:
        return judge_checkout(visit, reply);
    case ACTION_POLL:
        if (reply->status == 200)
            visit->order_version = g_ascii_strtoull(value_after(reply, "\"version\":"), NULL, 10);
        else if (reply->status != 304)
            return VERDICT_FAILED;
        return SAYS(reply, "status", "paid") ? VERDICT_DONE : go_on_after(visit, 0, MAX_POLLS);
    case ACTION_ENTER:
        return done_if(reply->status / 100 == 2);
    case ACTION_WAIT:
        visit->has_lost = SAYS(reply, "status", "closed");
        return SAYS(reply, "status", "waiting") ? go_on_as_told(visit, reply)
                                                : done_if(visit->has_lost || SAYS(reply, "status", "offered"));
    case ACTION_EXCEED:
        return done_if(reply->status == 409);
    case ACTION_CANCEL:
        return done_if(reply->status == 200 && SAYS(reply, "status", "cancelled"));
    default:
        return done_if(reply->status == 200);
    }
}

enum verdict visit_judge(struct visit *visit, enum scenario scenario, const struct reply *reply) {
    const bool is_placing = *visit->action == ACTION_PLACE;
    if (!is_placing) /* a cancel that timed out behind the gateway may still be carried out */
        visit->is_unsure = reply->status == 0 || reply->status >= 500;
    if (reply->status == 0 && is_placing) { /* the key makes a repeat safe, and the stock check needs the outcome */
        visit->is_unsure = true;
        return go_on_after(visit, RETRY_PAUSE_MS, visit->address ? MAX_TRIES : MAX_UNANSWERED_TRIES);
    }
    if (reply->status == 429 || reply->status == 503)
        return (is_placing && visit->is_unsure) || *visit->action == ACTION_WAIT ? go_on_as_told(visit, reply)
                                                                                 : VERDICT_REFUSED;
    return judge_answer(visit, scenario, reply);
}

void visit_move_on(struct visit *visit, enum verdict verdict) {
    static const enum action leaving = ACTION_LEAVE;
    visit->action = verdict == VERDICT_DONE && !visit->has_lost ? visit->action + 1 : &leaving;
    visit->tries = 0;
    visit->is_unsure = false;
}
