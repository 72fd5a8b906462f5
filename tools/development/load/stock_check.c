#include "tools/development/load/books.h"

#include <inttypes.h>

bool books_agree(const struct books *books, struct error *err) {
    const int64_t taken = books->reserved + books->sold, live = books->placed - books->cancelled;
    if (books->available + taken != books->stocked) {
        error_set(err, "%" PRId64 " units were stocked, but %" PRId64 " are available, reserved or sold",
                  books->stocked, books->available + taken);
        err->kind = ERROR_POISON;
        return false;
    }
    if (taken > live + books->maybe_placed || (taken < live - books->maybe_cancelled && !books->may_have_expired))
        return error_set(err, "buyers hold %" PRId64 " orders of one unit, but %" PRId64 " units are reserved or sold",
                         live, taken);
    if (books->sold < books->paid || books->sold > books->paid + books->maybe_paid)
        return error_set(err, "buyers paid for %" PRId64 " units, but %" PRId64 " are sold", books->paid, books->sold);
    return true;
}
