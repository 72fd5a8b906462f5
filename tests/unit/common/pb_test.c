#include "common/domain/messages.h"
#include "tests/support/unit.h"

UNIT(an_unknown_field_is_valid_unless_it_could_not_be_read_again) {
    const Item *from_a_newer_release = PB_UNPACK(test_arena, Item, BYTES("\xf8\x7f\x01", 3));
    const Item *numbered_zero = PB_UNPACK(test_arena, Item, BYTES("\x80\x00\x01", 3));
    ck_assert(from_a_newer_release && pb_is_valid(from_a_newer_release));
    ck_assert(!numbered_zero || !pb_is_valid(numbered_zero));
}
