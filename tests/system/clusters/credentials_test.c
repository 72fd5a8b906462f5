/* NATS run by an operator: a chain of JWTs from it to an account to a user, who proves that it holds an NKey. */
#include "common/base/bytes.h"
#include "common/base/random.h"
#include "tests/system/clusters/sale.h"
#include "tests/system/clusters/servers.h"

#include <openssl/evp.h>

/* The first letter of an NKey's text, as a base32 digit. */
enum kind { ACCOUNT = 'A' - 'A', OPERATOR = 'O' - 'A', SEED = 'S' - 'A', USER = 'U' - 'A' };
enum { KEY_BYTES = 32, SIGNATURE_BYTES = 64 };

#define NO_LIMITS "'subs': -1, 'data': -1, 'payload': -1"

struct nkey {
    EVP_PKEY *key;
    const char *name, *seed;
};

/* In base32, followed by their CRC-16. */
static const char *nkey_text(const uint8_t *prefix, size_t prefix_size, const uint8_t *key) {
    GString *raw = g_string_append_len(arena_string(story_arena), (const char *)prefix, (gssize)prefix_size);
    g_string_append_len(raw, (const char *)key, KEY_BYTES);
    unsigned crc = 0;
    for (size_t i = 0; i < raw->len; i++) {
        crc ^= (unsigned)(uint8_t)raw->str[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
    }
    g_string_append_c(g_string_append_c(raw, (char)crc), (char)(crc >> 8));
    GString *digits = arena_string(story_arena);
    for (size_t bit = 0; bit < raw->len * 8; bit += 5) {
        const unsigned window = (unsigned)(uint8_t)raw->str[bit / 8] << 8 | (uint8_t)raw->str[bit / 8 + 1];
        g_string_append_c(digits, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[window >> (11 - bit % 8) & 31]);
    }
    return digits->str;
}

static void release_key(void *key) {
    EVP_PKEY_free(key);
}

static struct nkey new_nkey(enum kind kind) {
    uint8_t seed[KEY_BYTES], public[KEY_BYTES];
    random_fill(seed, sizeof seed);
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, sizeof seed);
    EXPECT(EVP_PKEY_get_raw_public_key(arena_defer(story_arena, release_key, key), public, &(size_t){sizeof public}));
    return (struct nkey){key, nkey_text((uint8_t[]){(uint8_t)(kind << 3)}, 1, public),
                         nkey_text((uint8_t[]){(uint8_t)(SEED << 3 | kind >> 2), (uint8_t)(kind << 6)}, 2, seed)};
}

static const char *base64url(const void *data, size_t size) {
    char *digits = arena_defer(story_arena, g_free, g_base64_encode(data, size));
    return g_strdelimit(g_strdelimit(g_strdelimit(digits, "+", '-'), "/", '_'), "=", '\0');
}

static const char *jwt_for(struct nkey subject, struct nkey issuer, const char *members) {
    const char *header = spelled_out("{'typ': 'JWT', 'alg': 'ed25519-nkey'}");
    const char *claims = spelled_out(
        text("{'iat': 1, 'iss': '%s', 'sub': '%s', 'nats': {'version': 2, %s}}", issuer.name, subject.name, members));
    const char *content = text("%s.%s", base64url(header, strlen(header)), base64url(claims, strlen(claims)));
    uint8_t signature[SIGNATURE_BYTES];
    EVP_MD_CTX *signer = EVP_MD_CTX_new();
    EXPECT(EVP_DigestSignInit(signer, NULL, NULL, NULL, issuer.key) &&
           EVP_DigestSign(signer, signature, &(size_t){sizeof signature}, (const uint8_t *)content, strlen(content)));
    EVP_MD_CTX_free(signer);
    return text("%s.%s", content, base64url(signature, sizeof signature));
}

UNIT(services_log_in_to_nats_with_a_credentials_file) {
    const struct nkey owner = new_nkey(OPERATOR), system = new_nkey(ACCOUNT), account = new_nkey(ACCOUNT),
                      user = new_nkey(USER);
    const char *with_jetstream =
        "'type': 'account', 'limits': {" NO_LIMITS ", 'conn': -1, 'disk_storage': -1, 'streams': -1, 'consumer': -1}";
    const struct server *nats = nats_started(
        "nats", spare_port(),
        text("operator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %s: %s, %s: %s }",
             jwt_for(owner, owner, "'type': 'operator'"), system.name, system.name,
             jwt_for(system, owner, "'type': 'account'"), account.name, jwt_for(account, owner, with_jetstream)));
    const char *credentials = server_file("user.creds",
                                          "-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n\n"
                                          "-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n",
                                          jwt_for(user, account, "'type': 'user', " NO_LIMITS), user.seed);
    shop_opens("ORDERLY_UP_NATS_URL=nats://127.0.0.1:%d ORDERLY_NATS_CREDENTIALS_FILE=%s", nats->port, credentials);
    sale_ends_well(sale_begins("kettle"));
    EXPECT(g_file_test(server_path(text("nats/jetstream/%s/streams", account.name)), G_FILE_TEST_IS_DIR));
}

UNIT(services_need_only_the_subjects_that_the_docs_list) {
    const char *subjects = "[\"orderly.>\", \"$JS.API.>\", \"$JS.ACK.>\", \"_INBOX.>\"]";
    const struct server *nats = nats_started("nats", spare_port(),
                                             text("authorization { users = [{user: orderly, password: " PASSWORD
                                                  ", permissions: {publish: %1$s, subscribe: %1$s}}] }",
                                                  subjects));
    shop_opens("ORDERLY_UP_NATS_URL=nats://orderly:" PASSWORD "@127.0.0.1:%d", nats->port);
    sale_ends_well(sale_begins("kettle"));
    EXPECT(!strstr(server_file_content("nats.log"), "Violation"));
}
