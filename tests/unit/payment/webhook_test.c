#include "common/base/clock.h"
#include "common/http/signature.h"
#include "tests/support/unit.h"

#include <string.h>

#define OLD_SECRET "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt"
#define NEW_SECRET "whsec_bmV3LW5ldy1uZXctbmV3LW5ldy1uZXct"
#define BODY "{\"amount\":1000}"
#define NOW SECONDS(1800000000)

static struct error err;

static const struct webhook_keys *keys_of(const char *secrets) {
    struct webhook_keys *keys = arena_alloc(test_arena, sizeof *keys);
    ck_assert_msg(webhook_keys_parse(keys, secrets, &err), "%s", err.message);
    return keys;
}

static struct webhook signed_by(const char *secrets, const char *id, int64_t time) {
    return webhook_sign(test_arena, keys_of(secrets), id, BYTES(BODY, strlen(BODY)), time);
}

static bool is_accepted(const char *secrets, struct webhook webhook) {
    return webhook_verify(keys_of(secrets), &webhook, NOW, &err);
}

UNIT(the_signature_is_the_one_that_openssl_computes) {
    /* printf 'e1.1800000000.{"amount":1000}' | openssl sha256 -binary -hmac old-old-old-old-old-old- | base64 */
    const struct webhook webhook = signed_by(OLD_SECRET, "e1", NOW);
    ck_assert_str_eq(webhook.timestamp, "1800000000");
    ck_assert_str_eq(webhook.signature, "v1,eqY+051etTmhFuGi2Oo0ZLGtvEib9fgEpKsrtD16TPk=");
    ck_assert(is_accepted(OLD_SECRET, webhook));
}
END_TEST

UNIT(a_forged_signature_is_refused) {
    ck_assert(!is_accepted(OLD_SECRET, signed_by(NEW_SECRET, "e1", NOW)));
    struct webhook webhook = signed_by(OLD_SECRET, "e1", NOW);
    const char *real = webhook.signature;
    const char *const forgeries[] = {"", "v1,", arena_copy(test_arena, real, strlen(real) - 2),
                                     arena_printf(test_arena, "%sA", real), arena_printf(test_arena, "v2%s", real + 2)};
    for (size_t i = 0; i < G_N_ELEMENTS(forgeries); i++) {
        webhook.signature = forgeries[i];
        ck_assert_msg(!is_accepted(OLD_SECRET, webhook), "accepted \"%s\"", forgeries[i]);
    }
}
END_TEST

UNIT(altering_the_id_the_time_or_the_body_breaks_the_signature) {
    const struct webhook real = signed_by(OLD_SECRET, "e1", NOW);
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){"e2", real.timestamp, real.signature, real.body}));
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){real.id, "1800000001", real.signature, real.body}));
    const bytes with_a_tail = BYTES(BODY "\0x", strlen(BODY) + 2);
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){real.id, real.timestamp, real.signature, with_a_tail}));
}
END_TEST

UNIT(a_missing_header_is_refused) {
    const struct webhook real = signed_by(OLD_SECRET, "e1", NOW);
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){NULL, real.timestamp, real.signature, real.body}));
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){real.id, NULL, real.signature, real.body}));
    ck_assert(!is_accepted(OLD_SECRET, (struct webhook){real.id, real.timestamp, NULL, real.body}));
}
END_TEST

UNIT(a_callback_may_be_five_minutes_off_either_way) {
    ck_assert(is_accepted(OLD_SECRET, signed_by(OLD_SECRET, "e1", NOW - SECONDS(300))));
    ck_assert(is_accepted(OLD_SECRET, signed_by(OLD_SECRET, "e1", NOW + SECONDS(300))));
    ck_assert(!is_accepted(OLD_SECRET, signed_by(OLD_SECRET, "e1", NOW - SECONDS(301))));
    ck_assert(!is_accepted(OLD_SECRET, signed_by(OLD_SECRET, "e1", NOW + SECONDS(301))));
    ck_assert_ptr_nonnull(strstr(err.message, "webhook-timestamp"));
}
END_TEST

UNIT(an_id_that_is_ambiguous_or_unfit_to_store_is_refused) {
    g_autofree char *too_long = g_strnfill(WEBHOOK_MAX_ID_BYTES + 1, 'e');
    const char *const ids[] = {"", "e.1", "e 1", "e\xff", too_long};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        ck_assert(!is_accepted(OLD_SECRET, signed_by(OLD_SECRET, ids[i], NOW)));
    ck_assert(is_accepted(OLD_SECRET, signed_by(OLD_SECRET, too_long + 1, NOW)));
}
END_TEST

UNIT(either_side_can_hold_two_secrets_during_a_rotation) {
    ck_assert(is_accepted(OLD_SECRET ", " NEW_SECRET, signed_by(OLD_SECRET, "e1", NOW)));
    ck_assert(is_accepted(OLD_SECRET ", " NEW_SECRET, signed_by(NEW_SECRET, "e1", NOW)));
    ck_assert(is_accepted(OLD_SECRET, signed_by(OLD_SECRET "," NEW_SECRET, "e1", NOW)));
    ck_assert(is_accepted(NEW_SECRET, signed_by(OLD_SECRET "," NEW_SECRET, "e1", NOW)));
}
END_TEST

UNIT(a_bad_secret_is_refused_without_being_quoted) {
    g_autofree char *too_long = g_strnfill(88, 'b');
    const char *const secrets[] = {"",
                                   "b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQt",
                                   "whsec_b2xkLW9sZC1vbGQt",
                                   OLD_SECRET "!!!!",
                                   OLD_SECRET "b",
                                   OLD_SECRET ",",
                                   OLD_SECRET "," OLD_SECRET "," OLD_SECRET "," OLD_SECRET "," OLD_SECRET,
                                   arena_printf(test_arena, "whsec_%s", too_long)};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++) {
        struct webhook_keys keys;
        ck_assert_msg(!webhook_keys_parse(&keys, secrets[i], &err), "accepted \"%s\"", secrets[i]);
        ck_assert_ptr_null(strstr(err.message, "b2xk"));
    }
}
END_TEST
