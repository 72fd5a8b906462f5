#include "services/order/rules/transitions.h"

#define S(name) ORDER__STATUS__##name

// clang-format off
static const struct transition table[STATUS_COUNT][TRIGGER_COUNT] = {
    [S(RESERVING)][ON_HELD]         = {S(PENDING_PAYMENT), "stock_held"},
    [S(RESERVING)][ON_HELD_FREE]    = {S(PAID),            "nothing_to_pay",   "order.paid"},
    [S(RESERVING)][ON_REFUSED]      = {S(REJECTED),        "refused"},

    [S(PENDING_PAYMENT)][ON_PAY]    = {S(PAYING),          "payment_started"},
    [S(PENDING_PAYMENT)][ON_MONEY]  = {S(PAID),            "payment_received", "order.paid"},
    [S(PENDING_PAYMENT)][ON_CANCEL] = {S(CANCELLED),       "cancelled",        "order.cancelled"},

    [S(PAYING)][ON_PAY]             = {S(PAYING)}, /* with another provider */
    [S(PAYING)][ON_CANCEL]          = {S(PAYING)}, /* the provider is asked, and its answer decides */
    [S(PAYING)][ON_ATTEMPT_ENDED]   = {S(PENDING_PAYMENT), "payment_failed"},
    [S(PAYING)][ON_ATTEMPT_CLOSED]  = {S(CANCELLED),       "cancelled",        "order.cancelled"},
    [S(PAYING)][ON_GIVE_UP]         = {S(CANCELLED),       "cancelled",        "order.cancelled"},
    [S(PAYING)][ON_MONEY]           = {S(PAID),            "payment_received", "order.paid"},

    [S(PAID)][ON_PREPARE]           = {S(SHIPPING),        "preparing",        "order.shipping"},
    [S(SHIPPING)][ON_ALL_SHIPPED]   = {S(SHIPPED),         "all_shipped",      "order.shipped"},
    [S(SHIPPED)][ON_COMPLETE]       = {S(COMPLETED),       "completed",        "order.completed"},
    [S(PAID)][ON_ALL_CANCELLED]     = {S(COMPLETED),       "nothing_to_ship",  "order.completed"},
    [S(SHIPPING)][ON_ALL_CANCELLED] = {S(COMPLETED),       "nothing_to_ship",  "order.completed"},

    [S(PAID)][ON_REFUND]            = {S(REFUNDING),       "refund_requested", "order.refunding"},
    [S(SHIPPING)][ON_REFUND]        = {S(REFUNDING),       "refund_requested", "order.refunding"},
    [S(SHIPPED)][ON_REFUND]         = {S(REFUNDING),       "refund_requested", "order.refunding"},
    [S(COMPLETED)][ON_REFUND]       = {S(REFUNDING),       "refund_requested", "order.refunding"},
    [S(REFUNDING)][ON_ALL_RETURNED] = {S(REFUNDED),        "all_returned",     "order.refunded"},
    [S(REFUNDING)][ON_RESUME]       = {.reason =           "not_all_returned", "order.resumed"}, /* to where it was */
    [S(REFUNDED)][ON_BOUNCE]        = {S(REFUNDING),       "refund_bounced",   "order.refunding"},
};
// clang-format on

struct transition transition_of(Order__Status status, enum trigger trigger, Order__Status before_refunding) {
    if ((unsigned)status >= STATUS_COUNT)
        return (struct transition){0};
    struct transition transition = table[status][trigger];
    if (status == S(REFUNDING) && trigger == ON_RESUME)
        transition.next = before_refunding;
    return transition;
}

struct short_text status_name(Order__Status status) {
    return pb_enum_name(&order__status__descriptor, (int)status);
}

bool status_is_accepted(Order__Status status) {
    return status != S(RESERVING) && status != S(REJECTED);
}
