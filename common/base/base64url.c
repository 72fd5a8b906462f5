#include "common/base/base64url.h"

#include <openssl/evp.h>

GString *base64url_append(GString *out, bytes data) {
    const size_t start = out->len;
    g_string_set_size(out, start + (data.len + 2) / 3 * 4);
    EVP_EncodeBlock((uint8_t *)out->str + start, data.data, (int)data.len);
    g_string_truncate(out, start + (data.len * 4 + 2) / 3);
    for (char *at = out->str + start; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    return out;
}

bytes base64url_decode(struct arena *arena, const char *text, size_t length) {
    char *padded = memcpy(arena_alloc(arena, length + sizeof "=="), text, length);
    memcpy(padded + length, "==", sizeof "==");
    for (char *at = padded; (at = strpbrk(at, "-_"));)
        *at = *at == '-' ? '+' : '/';
    bytes decoded = {0};
    decoded.data = g_base64_decode_inplace(padded, &decoded.len);
    decoded.data[decoded.len] = '\0';
    return decoded;
}
