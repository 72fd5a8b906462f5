/* Byte strings and their digests. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <string.h>

typedef ProtobufCBinaryData bytes;
#define BYTES(pointer, size) ((bytes){.len = (size), .data = (uint8_t *)(pointer)})

#define TEXT_BYTES(text) BYTES(text, strlen(text))

bool bytes_equal(bytes a, bytes b);

struct digest {
    uint8_t data[32];
};

/* SHA-256. */
struct digest digest_of(const void *data, size_t size);
/* Its first eight bytes, read as a big-endian number. */
uint64_t digest_prefix(struct digest digest);

/* Lower case. `out` needs 2 * size + 1 bytes, and is returned. */
char *hex_encode(char *out, const void *data, size_t size);
/* Reads the first 2 * size characters of `text`. */
bool hex_decode(void *out, size_t size, const char *text);
