/* The input is a request's head, an empty line, and its body. */
#include "tests/unit/fuzz/gateway.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena) arena = {0};
    bytes input = BYTES(data, size);
    const char *head = fuzz_take(&arena, &input, "\n\n");
    gateway_is_asked(head, input);
    return 0;
}
