#include "tests/support/stack_fixture.h"

static json_t *claims_of(const char *token) {
    g_auto(GStrv) parts = g_strsplit(token, ".", -1);
    ck_assert_uint_eq(g_strv_length(parts), 3);
    size_t size = 0;
    g_autofree guchar *claims =
        g_base64_decode(text("%s==", g_strdelimit(g_strdelimit(parts[1], "-", '+'), "_", '/')), &size);
    return json_from((const char *)claims, size);
}

UNIT(a_buyer_token_follows_the_settings) {
    const char *secret = "ORDERLY_JWT_SECRET=0123456789abcdef0123456789abcdef";
    const json_t *claims =
        claims_of(expect_line(RUN(WORDS("token", "buyer", "Zoë", "--ttl", "2h"),
                                  WORDS(secret, "ORDERLY_JWT_ISSUER=shop", "ORDERLY_JWT_AUDIENCE=orders"))));
    expect_like(claims, "{'sub': 'Zoë', 'iss': 'shop', 'aud': 'orders'}");
    ck_assert_int_eq(number_at(claims, "exp") - number_at(claims, "iat"), 7200);

    expect_failure(ORDERLY("token", "buyer", "ada"), 1, "ORDERLY_JWT_SECRET is not set");
    expect_failure(RUN(WORDS("token", "buyer", "ada", "--ttl", "0s"), WORDS(secret)), 2, "--ttl");
    expect_failure(RUN(WORDS("token", "buyer", "\xff"), WORDS(secret)), 2, "UTF-8");
}

UNIT(the_gateway_accepts_a_buyer_token_from_the_default_folder) {
    struct stack *stack = new_stack();
    g_free(stack->dir);
    stack->dir = g_build_filename(stack->folder, "orderly", NULL);
    const char *home = text("XDG_STATE_HOME=%s", stack->folder);
    stack_comes_up(stack, (struct command){WORDS("up", "--port", text("%d", stack->port)),
                                           WORDS(home, "ORDERLY_JWT_ISSUER=shop")});

    const char *token = expect_line(RUN(WORDS("token", "buyer", "ada"), WORDS(home)));
    expect_like(claims_of(token), "{'sub': 'ada', 'iss': 'shop'}");
    expect_status(with_token(token, as_visitor(shop_of(stack), "GET /v1/orders")), 200);

    /* Whoever names another stack by half does not mean this one. */
    expect_failure(RUN(WORDS("sku", "import", "/dev/null"),
                       WORDS(home, text("ORDERLY_ADMIN_URL=http://127.0.0.1:%d", stack->spare_port))),
                   1, "ORDERLY_ADMIN_TOKEN is not set");
}

UNIT(a_staff_token_works_within_its_scopes_until_it_is_revoked) {
    struct stack *stack = running_stack();
    const char *token = expect_line(ORDERLY("token", "create", "mia", "--scopes", "fulfil,read", "--dir", stack->dir));
    expect_soon(with_token(token, as_staff(shop_of(stack), "GET /admin/v1/skus")), 200, "{}");
    expect_status(with_token(token, as_staff(shop_of(stack), "PUT /admin/v1/skus/a {}")), 403);
    expect_failure(ORDERLY("token", "create", "mia", "--scopes", "read", "--dir", stack->dir), 1, "named mia exists");

    const char *list = expect_success(ORDERLY("token", "list", "--dir", stack->dir));
    ck_assert(g_regex_match_simple("^mia +read,fulfil +\\S+ +- +-$", list, G_REGEX_MULTILINE, 0));
    ck_assert_ptr_null(strstr(list, token));

    expect_success(ORDERLY("token", "revoke", "mia", "--dir", stack->dir));
    expect_soon(with_token(token, as_staff(shop_of(stack), "GET /admin/v1/skus")), 401, "{}");
    expect_failure(ORDERLY("token", "revoke", "mia", "--dir", stack->dir), 1, "no live token is named mia");

    PGconn *session = database_session(shop_of(stack));
    ck_assert_str_eq(sql_in(session, "SELECT name FROM gateway.staff_token WHERE digest = sha256('%s')", token), "mia");
    ck_assert_str_eq(sql_in(session, "SELECT path FROM gateway.audit WHERE path LIKE 'token %% mia%%' ORDER BY id"),
                     "token create mia --scopes read,fulfil\ntoken revoke mia");
}

UNIT(a_wrong_name_or_scope_is_a_wrong_command_line) {
    expect_failure(ORDERLY("token", "create", "mia"), 2, "--scopes is missing");
    expect_failure(ORDERLY("token", "create", "mia", "--scopes", "read,all"), 2, "\"all\" is no scope");
    expect_failure(ORDERLY("token", "create", "mia\n", "--scopes", "read"), 2, "a token's name is");
}

UNIT(a_revoked_admin_token_is_replaced_at_the_next_up) {
    struct stack *stack = running_stack();
    const char *revoked = text("%s", text_at(stack->status, "admin_token"));
    expect_success(ORDERLY("token", "revoke", "local-admin", "--dir", stack->dir));
    stack_goes_down(stack);
    expect_failure(ORDERLY("token", "list", "--dir", stack->dir), 1, "no stack is running");

    stack_comes_up(stack, (struct command){up_words(stack, NULL)});
    expect_status(as_staff(shop_of(stack), "GET /admin/v1/skus"), 200);
    expect_status(with_token(revoked, as_staff(shop_of(stack), "GET /admin/v1/skus")), 401);
}
