#include "common/domain/catalog.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/routes/routes.h"

enum { LONGEST_POLL_PAUSE_SECONDS = 30 };

Shopper *shopper_of(const struct request *request, const PlaceOrder *order) {
    const struct identity *identity = &request->identity;
    Shopper shopper = {.base.descriptor = &shopper__descriptor,
                       .groups = identity->groups.at,
                       .n_groups = identity->groups.count,
                       .counts_by_person = tokens_name_persons(),
                       .may_see_hidden = *request->actor};
    if (order && order->n_groups) {
        shopper.groups = order->groups;
        shopper.n_groups = order->n_groups;
    }
    if (shopper.counts_by_person)
        shopper.person = order && *order->person ? order->person : identity->person;
    return shopper.n_groups || shopper.counts_by_person || shopper.may_see_hidden ? pb_adopt(request->arena, &shopper)
                                                                                  : NULL;
}

/* Longer far from the front, and yet so short that no offer is missed. */
static int64_t poll_pause(const struct sale_copy *copy, const Entry *entry) {
    const Sale *sale = copy->sale;
    const int64_t bits = g_bit_storage((gulong)entry->position);
    const int64_t pause = sale->drawn_at ? SECONDS(bits * bits / 13) : sale->starts_at - sale_copy_now(copy);
    const int64_t longest = sale->drawn_at && sale->waitlist ? sale->waitlist->offer_window / 4 : INT64_MAX;
    return CLAMP(pause, 0, MIN(longest, SECONDS(LONGEST_POLL_PAUSE_SECONDS) - 1));
}

static void respond_entry(struct request *request, unsigned status, const struct sale_copy *copy, Entry *entry) {
    if (entry->status != ENTRY__STATUS__OFFERED)
        entry->offer_expires_at = 0;
    if (entry->status == ENTRY__STATUS__WAITING)
        respond_add_retry_after(request, copy ? poll_pause(copy, entry) : 0);
    respond_message(request, status, entry);
}

static Entry *own_entry(const struct request *request, const struct sale_copy *copy) {
    return sale_copy_entry(copy, request->arena, sale_holder_name(request->buyer, shopper_of(request, NULL)));
}

static void show_entry(struct request *request, const struct sale_copy *copy) {
    if (!respond_unless_sale(request, copy))
        return;
    Entry *entry = own_entry(request, copy);
    if (entry)
        respond_entry(request, 200, copy, entry);
    else
        respond_problem(request, no_such_entry(request->arena));
}

/* It may just have been made, through another gateway. */
static void show_entry_or_look_again(struct request *request, const struct sale_copy *copy) {
    if (copy && copy->sale && !own_entry(request, copy))
        await_sale(request, sale_copies_need_latest(&request->gateway->sales, request->parameter), CALL_TIMEOUT_MS,
                   show_entry);
    else
        show_entry(request, copy);
}

void get_entry(struct request *request) {
    await_named_sale(request, true, show_entry_or_look_again);
}

/* The entry is stored, whether or not the copy has come. */
static void show_stored_entry(struct request *request, const struct sale_copy *copy) {
    const Answer *stored = request->state;
    Entry *entry = copy && copy->sale ? own_entry(request, copy) : NULL;
    respond_entry(request, stored->created ? 201 : 200, entry ? copy : NULL, entry ? entry : stored->entry);
}

static void on_stored(struct request *request, const Answer *answer) {
    if (!respond_unless(request, answer, ANSWER__BODY_ENTRY))
        return;
    if (!answer->is_drawn) {
        respond_entry(request, answer->created ? 201 : 200, NULL, answer->entry);
        return;
    }
    request->state = PB_UNPACK(request->arena, Answer, pb_pack(request->arena, answer));
    await_named_sale(request, true, show_stored_entry);
}

void put_entry(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    PutEntry *message =
        PB_NEW(request->arena, PutEntry, .sale = request->parameter, .buyer = request->buyer,
               .shopper = shopper_of(request, NULL), .sku = input_text(input, "sku", REQUIRED, MAX_SKU_LENGTH));
    message->quantity = input_int(input, "quantity", REQUIRED, 1, MAX_ENTRY_QUANTITY);
    input_skip_shown(input, &entry__descriptor);
    forward_to(input, NULL, message, on_stored);
}

void withdraw_entry(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    if (request->is_staff)
        input_reason(input, OPTIONAL);
    forward_to(input, NULL,
               PB_NEW(request->arena, WithdrawEntry, .sale = request->parameter, .is_strike = request->is_staff,
                      .buyer = request->is_staff ? request->second_parameter : request->buyer,
                      .shopper = request->is_staff ? NULL : shopper_of(request, NULL)),
               on_stored);
}

struct entry_search {
    Entry__Status status;
    EntryList *page;
};

static void show_entries(struct request *request, const struct sale_copy *copy) {
    const struct entry_search *search = request->state;
    if (!respond_unless_sale(request, copy))
        return;
    EntryList *list = PB_NEW(request->arena, EntryList, .next_cursor = search->page->next_cursor);
    EACH_IN (entry, search->page, data) {
        sale_copy_describe(copy, entry);
        if (copy->sale->drawn_at && entry->place < FIRST_LATE_PLACE)
            entry->draw_key = draw_key_format(request->arena, entry->place);
        if (!search->status || entry->status == search->status)
            PB_ADD(request->arena, list, data, entry);
    }
    respond_message(request, 200, list);
}

static void on_listed(struct request *request, const Answer *answer) {
    struct entry_search *search = request->state;
    if (!respond_unless(request, answer, ANSWER__BODY_ENTRY_LIST))
        return;
    search->page = PB_UNPACK(request->arena, EntryList, pb_pack(request->arena, answer->entry_list));
    await_sale(request, sale_copies_need(&request->gateway->sales, request->parameter, true), CALL_TIMEOUT_MS,
               show_entries);
}

void list_entries(struct request *request) {
    struct input *input = input_none(request);
    const char *status = input_query(input, "status");
    ListEntries *filter =
        PB_NEW(request->arena, ListEntries, .sale = request->parameter, .sku = input_query(input, "sku"),
               .buyer = input_query(input, "buyer"), .status = pb_enum_value(&entry__status__descriptor, status),
               .cursor = input_cursor(input), .limit = input_limit(input));
    if (*status && !filter->status)
        input_complain(input, "status", "must be one of an entry's statuses, such as waiting");
    request->state = ARENA_NEW(request->arena, struct entry_search, .status = filter->status);
    if (filter->status == ENTRY__STATUS__CLOSED) /* most of those are stored as waiting */
        filter->status = ENTRY__STATUS__NO_STATUS;
    forward_to(input, NULL, filter, on_listed);
}
