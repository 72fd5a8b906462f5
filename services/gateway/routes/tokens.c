#include "common/domain/staff_tokens.h"
#include "services/gateway/routes/routes.h"

enum { MAX_SCOPES = 6 };

void list_tokens(struct request *request) {
    forward(input_none(request), PB_NEW(request->arena, TokenCall));
}

void create_token(struct request *request) {
    struct input *input = input_body(request, REQUIRED);
    const text_list scopes = input_texts(input, "scopes", REQUIRED, MAX_SCOPES, MAX_NAME_LENGTH);
    ListedToken *token =
        PB_NEW(request->arena, ListedToken, .name = input_text(input, "name", REQUIRED, MAX_NAME_LENGTH),
               .scopes = scopes.at, .n_scopes = scopes.count, .expires_at = input_time(input, "expires_at"));
    if (!is_token_name(token->name))
        input_complain(input, "name", "must be " TOKEN_NAME_RULE);
    if (scopes.count == 0)
        input_complain(input, "scopes", "must be some of " ALL_SCOPES);
    if (token->expires_at && token->expires_at <= clock_now())
        input_complain(input, "expires_at", "must be in the future");
    input_reason(input, OPTIONAL);
    forward(input, PB_NEW(request->arena, TokenCall, .create = token));
}

void revoke_token(struct request *request) {
    struct input *input = input_body(request, OPTIONAL);
    input_reason(input, OPTIONAL);
    forward(input, PB_NEW(request->arena, TokenCall, .revoke = request->parameter));
}
