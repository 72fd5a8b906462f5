#include "common/base/error.h"
#include "tests/support/unit.h"

UNIT(a_long_message_is_cut_between_characters) {
    GString *accents = arena_string(test_arena);
    for (int i = 0; i < 300; i++)
        g_string_append(accents, "é");
    struct error err;
    error_set(&err, "%s", accents->str);
    ck_assert_uint_eq(strlen(err.message), 510);
    error_wrap(&err, "no");
    ck_assert_uint_eq(strlen(err.message), 510);
    ck_assert(g_str_has_prefix(err.message, "no: é") && g_utf8_validate(err.message, -1, NULL));
}
END_TEST
