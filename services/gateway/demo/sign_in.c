/* A log-in that asks for no password. The prefix keeps it from signing anyone in as a buyer of the shop's own. */
#include "common/base/json_writer.h"
#include "services/gateway/auth/signatures.h"
#include "services/gateway/demo/routes.h"

#define BUYER_PREFIX "demo-"
enum { MAX_NICKNAME_LENGTH = 64, TOKEN_SECONDS = 900 };

void demo_sign_in(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    const char *buyer =
        arena_printf(request->arena, BUYER_PREFIX "%s", input_text(input, "name", REQUIRED, MAX_NICKNAME_LENGTH));
    if (!input_is_accepted(input))
        return;
    struct error err;
    const struct jwt_key key = buyer_tokens_key();
    const char *token = jwt_sign(&key, request->arena, buyer, SECONDS(TOKEN_SECONDS), NULL, &err);
    if (!token) {
        REFUSE(request, INTERNAL_ERROR, "The gateway %s.", err.message);
        return;
    }
    GString *out = respond_begin_json(request);
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "buyer"), buyer);
    json_write_text(json_write_key(out, "token"), token);
    json_write_int(json_write_key(out, "expires_in"), TOKEN_SECONDS);
    json_write_close(out, '}');
    respond_json(request, 200);
}
