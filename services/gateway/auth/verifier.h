/* Checks the signature of a JWS against the keys of every source. */
#pragma once

#include "common/domain/problem.h"
#include "common/service/service.h"
#include "services/gateway/auth/key_source.h"

enum { MAX_KEY_SOURCES = 3 };

/* Buyers' tokens or quotes. Each has its own keys and its own type, so that one is never taken for the other. */
struct jws_kind {
    const char *noun;
    const char *secret_setting, *file_setting, *url_setting;
    bool is_quote;
    size_t max_length;
    Problem__Code refusal;
};

/* Nearly every JWS has the same header as the one before. */
struct jws_header {
    struct arena arena;
    bytes encoded;
    enum algorithm algorithm;
    const char *key_id; /* NULL if it has none */
    const char *fault;  /* NULL, or what follows "The token " */
};

struct verifier {
    const char *secret, *jwks_file, *jwks_url, *jwks_ca_file; /* "" if not set */
    int64_t jwks_refresh;
    const struct jws_kind *kind;

    struct key_source sources[MAX_KEY_SOURCES];
    size_t source_count;
    struct jws_header last_header;
};

/* Loads the secret and the file. The URL is left to the first refresh, so that its outage does not stop a start. */
MUST_CHECK bool verifier_open(struct verifier *verifier, struct error *err);
void verifier_keep_fresh(struct verifier *verifier, struct service *service);
void verifier_drop(struct verifier *verifier);

/* NULL and the claims, which live as long as the arena, or the Problem. For one thread at a time. */
Problem *verifier_check(struct verifier *verifier, struct arena *arena, const char *jws, json_t **claims);
