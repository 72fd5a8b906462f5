/* Stored orders depend on these values. The digests are those that sha256sum prints. */
#include "common/base/clock.h"
#include "common/domain/ids.h"
#include "tests/support/unit.h"

#define NEW_YEAR_2026 SECONDS(1767225600)

UNIT(a_buyer_has_a_fixed_shard) {
    ck_assert_uint_eq(shard_of_buyer("ada"), 0xfd % 64);
    ck_assert_uint_eq(shard_of_buyer("bob"), 0x81 % 64);
    ck_assert_uint_eq(shard_of_buyer("ü"), 0x60 % 64);
}
END_TEST

UNIT(keys_and_skus_have_fixed_digests) {
    const bytes digest = key_digest(test_arena, "kettle");
    char hex[2 * KEY_DIGEST_BYTES + 1];
    ck_assert_str_eq(hex_encode(hex, digest.data, digest.len), "20cd4732ae60507a2e2e01ae3ca7a75c");
    ck_assert_uint_eq(sku_id("kettle"), 0x20cd4732ae60507a);
}
END_TEST

UNIT(an_order_id_is_time_then_shard_then_sequence) {
    ck_assert_uint_eq(order_id_make(NEW_YEAR_2026 + 1000, 61, 7), 4198301703);
    ck_assert_uint_eq(order_id_shard(4198301703), 61);
    ck_assert_uint_lt(order_id_make(NEW_YEAR_2026, 63, 65535), order_id_make(NEW_YEAR_2026 + 1, 0, 0));
    ck_assert_uint_eq(order_id_make(NEW_YEAR_2026, 0, 65536 + 7), 7);
}
END_TEST

UNIT(a_time_out_of_range_gives_the_nearest_id) {
    ck_assert_uint_eq(order_id_make(0, 0, 0), 0);
    ck_assert_uint_eq(order_id_make(INT64_MAX, 63, 65535), INT64_MAX);
}
END_TEST

UNIT(an_id_is_a_positive_decimal_of_63_bits) {
    uint64_t id = 0;
    ck_assert(id_parse("9223372036854775807", &id));
    ck_assert_str_eq(id_format(test_arena, id), "9223372036854775807");
    const char *const unfit[] = {"", "0", "-1", "+1", " 1", "1 ", "1.0", "0x10", "9223372036854775808"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++)
        ck_assert_msg(!id_parse(unfit[i], &id), "accepted \"%s\"", unfit[i]);
}
END_TEST
