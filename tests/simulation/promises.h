/* The promises, reckoned from the records without the help of the rules under test. */
#pragma once

#include "tests/simulation/records.h"

/* These hold after every commit. `before` is NULL for a new order. */
void check_status_change(const struct order_record *record, const char *new_status);
void check_order(const struct order_record *record, const Order *before);
void check_stock(void);

/* What is not settled yet, and the order or the SKU that it is about. Both are NULL if there is nothing. */
struct unsettled {
    const char *subject, *what;
};
/* P5, for orders that are not damaged. */
struct unsettled find_stranded_units(void);
/* All that must be true once every order has come to its end. */
struct unsettled find_unfinished_order(void);
