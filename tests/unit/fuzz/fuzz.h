/* What each target defines for libFuzzer, and what they share. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); /* NOLINT(readability-identifier-naming) */

/* Takes what comes before the separator, or all that is left, off the front of the input. */
static inline char *fuzz_take(struct arena *arena, bytes *input, const char *separator) {
    const uint8_t *end = memmem(input->data, input->len, separator, strlen(separator));
    const size_t length = end ? (size_t)(end - input->data) : input->len;
    char *text = arena_copy(arena, input->data, length);
    const size_t taken = end ? length + strlen(separator) : length;
    *input = BYTES(input->data + taken, input->len - taken);
    return text;
}

static inline char *fuzz_base64url(struct arena *arena, bytes data) {
    char *text = arena_defer(arena, g_free, g_base64_encode(data.data, data.len));
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

static inline bool fuzz_is_text(const char *text) {
    return text && g_utf8_validate(text, -1, NULL);
}
