/* Erases personal data from one page of a buyer's orders; the caller asks again for the next. */
#pragma once

#include "services/order/desk.h"

struct erasure {
    const struct work *work;
    LIST(uint64_t) order_ids;
    bool has_more;
};

/* The first comes before the desk is locked, and the second after. */
struct erasure erasure_prepare(struct desk *desk, const struct work *work);
void erasure_carry_out(struct desk *desk, const struct erasure *erasure);
