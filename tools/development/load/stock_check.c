#include "tools/development/load/stock_check.h"

#include <inttypes.h>

bool stock_check_passes(const struct stock_check *counts, struct error *err) {
    const int64_t taken = counts->reserved + counts->sold, live = counts->placed - counts->cancelled;
    if (counts->available + taken != counts->stocked) {
        error_set(err, "%" PRId64 " units were stocked, but %" PRId64 " are available, reserved or sold",
                  counts->stocked, counts->available + taken);
        err->kind = ERROR_POISON;
        return false;
    }
    if ((taken > live + counts->maybe_placed && !counts->may_have_offers) ||
        (taken < live - counts->maybe_cancelled && !counts->may_have_expired))
        return error_set(err, "buyers hold %" PRId64 " orders of one unit, but %" PRId64 " units are reserved or sold",
                         live, taken);
    if (counts->sold < counts->paid || counts->sold > counts->paid + counts->maybe_paid)
        return error_set(err, "buyers paid for %" PRId64 " units, but %" PRId64 " are sold", counts->paid,
                         counts->sold);
    return true;
}
