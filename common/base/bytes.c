#include "common/base/bytes.h"

#include <glib.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

bool bytes_equal(bytes a, bytes b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static EVP_MD *sha256;

/* Looking the algorithm up costs more than hashing a short text. */
static void fetch_sha256(void) {
    sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
}

struct digest digest_of(const void *data, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_sha256);
    struct digest digest;
    if (!EVP_Digest(data, size, digest.data, NULL, sha256, NULL))
        abort();
    return digest;
}

uint64_t digest_prefix(struct digest digest) {
    uint64_t prefix = 0;
    memcpy(&prefix, digest.data, sizeof prefix);
    return GUINT64_FROM_BE(prefix);
}

char *hex_encode(char *out, const void *data, size_t size) {
    const uint8_t *in = data;
    for (size_t i = 0; i < size; i++) {
        out[2 * i] = "0123456789abcdef"[in[i] >> 4];
        out[2 * i + 1] = "0123456789abcdef"[in[i] & 15];
    }
    out[2 * size] = '\0';
    return out;
}

bool hex_decode(void *out, size_t size, const char *text) {
    for (size_t i = 0; i < size; i++, text += 2) {
        if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
            return false;
        ((uint8_t *)out)[i] = (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    }
    return true;
}
