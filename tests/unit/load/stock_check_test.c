#include "tests/support/unit.h"
#include "tools/development/load/stock_check.h"

/* Of 100 units, buyers ordered 10, cancelled 2 and paid for 3. */
#define AGREE(...) agree((struct stock_check){.stocked = 100, .placed = 10, .cancelled = 2, .paid = 3, __VA_ARGS__})

static bool agree(struct stock_check counts) {
    struct error err;
    return stock_check_passes(&counts, &err);
}

UNIT(the_counts_must_agree_to_the_unit) {
    ck_assert(AGREE(.available = 92, .reserved = 5, .sold = 3));
    ck_assert(!AGREE(.available = 93, .reserved = 5, .sold = 3));
    ck_assert(!AGREE(.available = 91, .reserved = 6, .sold = 3));
    ck_assert(!AGREE(.available = 93, .reserved = 4, .sold = 3));
    ck_assert(!AGREE(.available = 92, .reserved = 6, .sold = 2));
    ck_assert(!AGREE(.available = 92, .reserved = 4, .sold = 4));
}

UNIT(an_unknown_outcome_excuses_one_unit_in_its_own_direction) {
    ck_assert(AGREE(.maybe_placed = 1, .available = 91, .reserved = 6, .sold = 3));
    ck_assert(!AGREE(.maybe_placed = 1, .available = 90, .reserved = 7, .sold = 3));
    ck_assert(!AGREE(.maybe_placed = 1, .available = 93, .reserved = 4, .sold = 3));
    ck_assert(AGREE(.maybe_cancelled = 1, .available = 93, .reserved = 4, .sold = 3));
    ck_assert(AGREE(.maybe_paid = 1, .available = 92, .reserved = 4, .sold = 4));
}

UNIT(expiry_excuses_only_missing_reservations) {
    ck_assert(AGREE(.may_have_expired = true, .available = 97, .reserved = 0, .sold = 3));
    ck_assert(!AGREE(.may_have_expired = true, .available = 91, .reserved = 6, .sold = 3));
    ck_assert(!AGREE(.may_have_expired = true, .available = 98, .reserved = 0, .sold = 2));
}
