/* What staff decide about a SKU. This one table drives the API's checks, the import's columns and inventory's rows. */
#pragma once

#include "common/domain/messages.h"

enum term_kind { TERM_TEXT, TERM_CURRENCY, TERM_MONEY, TERM_COUNT, TERM_SWITCH, TERM_TIME, TERM_DURATION };

struct sku_term {
    const char *name; /* of the field of Sku, of the API's member and of the spreadsheet's column */
    enum term_kind kind;
    bool is_required;
    bool stays_if_absent; /* from a PUT, since programs written before it existed leave it out */
    int64_t min, max;     /* of a number or a duration; `max` also bounds a text's length */
    const char *after;    /* of a time that ends a period: the term, listed earlier, that starts it */
    const char *if_zero;  /* a better complaint about a spreadsheet's 0 than the range */
    const char *sql_name; /* of the column in Postgres, if that is not `name` */
};

/* The required ones come first. Ends in {0}. */
extern const struct sku_term sku_terms[];
#define EACH_TERM(name_) for (const struct sku_term *name_ = sku_terms; name_->name; name_++)

/* A text or a currency is `text`, and any other kind is `number`. What is not set is "" or 0. */
struct term_value {
    const char *text;
    int64_t number;
};
struct term_value sku_term_get(const Sku *sku, const char *name);
void sku_term_set(Sku *sku, const char *name, struct term_value value);

/* Of its terms alone. It is never 0. */
uint64_t sku_fingerprint(struct arena *arena, const Sku *sku);
