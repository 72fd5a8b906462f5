#include "common/domain/staff_tokens.h"

#include "common/base/bytes.h"
#include "common/base/random.h"

enum { TOKEN_BYTES = 32 };

bool is_token_name(const char *name) {
    return g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

const char *token_new(struct arena *arena) {
    uint8_t random[TOKEN_BYTES];
    char hex[2 * TOKEN_BYTES + 1];
    random_fill(random, sizeof random);
    return arena_printf(arena, "orderly_%s", hex_encode(hex, random, sizeof random));
}
