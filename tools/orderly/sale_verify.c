/* It computes with GLib, and so shares no code with the draw. */
#include "tools/operations/members.h"
#include "tools/orderly/commands.h"

#include <inttypes.h>

enum { SEED_BYTES = 32 };

struct verification {
    uint8_t seed[SEED_BYTES];
    int64_t drawn, late, erased;
    char previous_key[2 * SEED_BYTES + 1];
};

static bool check_entry(void *context, const json_t *entry, struct error *err) {
    struct verification *state = context;
    const char *shown = member_text(entry, "draw_key");
    const char *name = member_text(entry, *member_text(entry, "person") ? "person" : "buyer");
    if (!*shown || !*name) {
        ++*(*shown ? &state->erased : &state->late);
        return true;
    }
    g_autofree char *key = g_compute_hmac_for_string(G_CHECKSUM_SHA256, state->seed, SEED_BYTES, name, -1);
    state->drawn++;
    if (state->late || !g_str_has_prefix(key, shown) || strncmp(key, state->previous_key, strlen(shown)) < 0)
        return error_set(err, "entry %" PRId64 " of the draw, whose key is %s, is out of order", state->drawn, key);
    g_strlcpy(state->previous_key, key, sizeof state->previous_key);
    return true;
}

static bool run(const struct invocation *call, struct error *err) {
    g_autofree char *name = g_uri_escape_string(call->operand, NULL, false);
    const char *path = arena_printf(call->arena, "/admin/v1/sales/%s", name);
    const json_t *sale = admin_api_call(call->arena, &admin_api, "GET", path, NULL, err);
    if (!sale)
        return false;
    const json_t *draw = json_object_get(sale, "draw");
    struct verification state = {0};
    if (!hex_decode(state.seed, SEED_BYTES, member_text(draw, "seed")))
        return error_set(err, "this sale has not been drawn");
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, state.seed, SEED_BYTES);
    if (strcmp(digest, member_text(draw, "commitment")) != 0)
        return error_set(err, "the seed is not the one that was committed to");
    if (!admin_api_list(&admin_api, arena_printf(call->arena, "%s/entries?limit=100", path), check_entry, &state, err))
        return false;
    printf("The seed has the commitment %s. Compare that with the one published before the start.\n"
           "%" PRId64 " entries are in the order of the draw, and %" PRId64 " later ones follow them.\n",
           digest, state.drawn, state.late);
    if (state.erased)
        printf("%" PRId64 " more cannot be checked, since their buyers were erased.\n", state.erased);
    return true;
}

const struct command sale_verify_command = {
    .name = "sale verify",
    .operand = "SALE",
    .summary = "Recompute a sale's draw from its seed and its entries",
    .settings = {admin_api_settings},
    .run = run,
};
