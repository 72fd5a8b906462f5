/* Reads a request to place an order: a buyer's own, the back end's, or a quote. */
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "common/domain/postal_address.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/routes/routes.h"

METRIC(quotes, BUSINESS, "orderly_quotes_total", "Requests to place an order that had a valid quote.");

static bool has_prices(const Line *line) {
    return line->has_own_price || line->discount || line->tax || line->included_tax;
}

static void read_prices(struct input *input, Line *line, const char *currency) {
    line->has_own_price = input_has(input, "unit_price");
    line->unit_price = input_money(input, "unit_price", OPTIONAL);
    line->discount = input_money(input, "discount", OPTIONAL);
    line->tax = input_money(input, "tax", OPTIONAL);
    line->included_tax = input_money(input, "included_tax", OPTIONAL);
    if (*currency && !line->has_own_price)
        input_complain(input, "unit_price", "is required, since the order names its currency");
}

static void read_lines(struct input *input, PlaceOrder *message, bool is_by_shop) {
    struct arena *arena = input->request->arena;
    const input_list given = input_objects(input, "lines", REQUIRED, MAX_LINES);
    EACH (each, given) {
        Line *line = PB_NEW(arena, Line, .sku = input_text(*each, "sku", REQUIRED, MAX_SKU_LENGTH));
        if (is_by_shop)
            read_prices(*each, line, message->currency);
        Line *earlier = lines_find(message->lines, message->n_lines, line->sku);
        if (!earlier)
            PB_ADD(arena, message, lines, earlier = line);
        else if (has_prices(earlier) || has_prices(line))
            input_complain(*each, "sku", "is named twice, which lines with prices must not be");
        earlier->quantity = input_more_units(*each, earlier->quantity);
    }
}

static void read_shops_terms(struct input *input, PlaceOrder *message) {
    message->currency = input_text(input, "currency", OPTIONAL, MAX_NAME_LENGTH);
    if (*message->currency && currency_decimals(message->currency) < 0)
        input_complain(input, "currency", "must be an ISO 4217 code in capitals, such as EUR");
    message->discount = input_money(input, "discount", OPTIONAL);
    message->shipping_fee = input_money(input, "shipping_fee", OPTIONAL);
    message->tax = input_money(input, "tax", OPTIONAL);
    message->included_tax = input_money(input, "included_tax", OPTIONAL);
    message->shipping_tax = input_money(input, "shipping_tax", OPTIONAL);
    message->shipping_included_tax = input_money(input, "shipping_included_tax", OPTIONAL);
    message->pay_window = input_duration(input, "pay_window", MIN_PAY_WINDOW, MAX_PAY_WINDOW);
    message->external_ref = input_text(input, "external_ref", OPTIONAL, MAX_NAME_LENGTH);
    const text_list groups = input_texts(input, "groups", OPTIONAL, MAX_GROUPS, MAX_NAME_LENGTH);
    message->groups = groups.at;
    message->n_groups = groups.count;
    message->person = input_text(input, "person", OPTIONAL, MAX_NAME_LENGTH);
    message->replaces = input_id(input, "replaces");
    message->ignore_sale_rules = input_bool(input, "ignore_sale_rules");
}

static void read_contact(struct input *input, PlaceOrder *message) {
    message->shipping_address = input_address(input_object(input, "shipping_address"));
    message->billing_address = input_address(input_object(input, "billing_address"));
    message->email = input_email(input);
    message->note = input_text(input, "note", OPTIONAL, MAX_NOTE_LENGTH);
}

static PlaceOrder *read_terms(struct input *input, const char *buyer, bool is_by_shop) {
    struct arena *arena = input->request->arena;
    PlaceOrder *message = PB_NEW(arena, PlaceOrder, .buyer = buyer);
    if (is_by_shop)
        read_shops_terms(input, message);
    read_lines(input, message, is_by_shop);
    if (input_has(input, "expected_total"))
        message->expectation_case = PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL;
    message->expected_total = input_money(input, "expected_total", OPTIONAL);
    read_contact(input, message);
    message->metadata = input_json(input, "metadata", MAX_METADATA_BYTES);
    message->fingerprint = fingerprint_of(arena, message);
    if (is_by_shop) {
        message->fixed_shipping_address =
            address_given_parts(arena, message->shipping_address, &message->n_fixed_shipping_address);
        message->fixed_billing_address =
            address_given_parts(arena, message->billing_address, &message->n_fixed_billing_address);
    }
    return message;
}

static bool fill_in(const char **quoted, const char *given) {
    if (!**quoted)
        *quoted = given;
    return !*given || strcmp(*quoted, given) == 0;
}

static void fill_in_address(struct input *input, const char *name, Address **quoted, Address *given) {
    if (!*quoted)
        *quoted = given;
    EACH_ADDRESS_PART (part)
        if (given && !fill_in(address_part(*quoted, part), *address_part(given, part)))
            input_complain(input, arena_printf(input->request->arena, "%s.%s", name, address_part_name(part)),
                           "differs from the quote's");
}

static PlaceOrder *read_quote(struct input *input) {
    struct request *request = input->request;
    const char *jws = input_text(input, "quote", REQUIRED, HTTP_MAX_BODY_BYTES);
    PlaceOrder *given = PB_NEW(request->arena, PlaceOrder);
    read_contact(input, given);
    struct quote quote = {0};
    Problem *problem = quote_verify(request->arena, jws, request->buyer, clock_now(), &quote);
    if (problem) {
        input_refuse(input, problem);
        return given;
    }
    metric_add(&quotes, 0, 1);
    request->actor = "quote";
    PlaceOrder *message = read_terms(input_adopt(input, "quote.order", quote.order), request->buyer, true);
    message->key_digest = quote_digest(request->arena, quote.id);
    message->quote_expires_at = quote.expires_at;
    fill_in_address(input, "shipping_address", &message->shipping_address, given->shipping_address);
    fill_in_address(input, "billing_address", &message->billing_address, given->billing_address);
    if (!fill_in(&message->email, given->email))
        input_complain(input, "email", "differs from the quote's");
    if (!fill_in(&message->note, given->note))
        input_complain(input, "note", "differs from the quote's");
    return message;
}

PlaceOrder *input_order(struct input *input) {
    const struct request *request = input->request;
    const char *buyer = request->buyer;
    if (request->is_staff) {
        buyer = input_text(input, "buyer", REQUIRED, MAX_NAME_LENGTH);
        if (!is_buyer_id(buyer))
            input_complain(input, "buyer", "must have no control character, like the sub of the buyer's tokens");
    } else if (input_has(input, "quote")) {
        return read_quote(input);
    }
    PlaceOrder *message = read_terms(input, buyer, request->is_staff);
    message->key_digest = input_idempotency_key(input);
    return message;
}
