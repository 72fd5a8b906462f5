/* The settings with which commands call a stack's HTTP APIs. */
#include "tools/orderly/commands.h"

struct admin_api admin_api;
struct jwt_key buyer_key;
const char *quote_key;

const struct setting admin_api_settings[] = {
    {"ORDERLY_ADMIN_URL", SETTING_TEXT, &admin_api.url, .help = "The base URL of a gateway's admin port."},
    {"ORDERLY_ADMIN_TOKEN", SETTING_SECRET, &admin_api.token,
     .help = "A staff token. `sku import` needs the scope `catalog`; `bench` needs `read` too, and `place` for `bench "
             "staff`."},
    {0},
};

const struct setting buyer_key_settings[] = {
    {"ORDERLY_JWT_SECRET", SETTING_SECRET, &buyer_key.secret,
     .help = "The gateway's HS256 key, with which `token buyer` and `bench` sign."},
    {"ORDERLY_JWT_ISSUER", SETTING_TEXT, &buyer_key.issuer, "", .help = "The `iss` of the tokens that they sign."},
    {"ORDERLY_JWT_AUDIENCE", SETTING_TEXT, &buyer_key.audience, "", .help = "The `aud` of the tokens that they sign."},
    {0},
};

const struct setting quote_key_settings[] = {
    {"ORDERLY_QUOTE_SECRET", SETTING_SECRET, &quote_key, "",
     .help = "The gateway's HS256 key for quotes, with which `token quote` and `bench quote` sign."},
    {0},
};
