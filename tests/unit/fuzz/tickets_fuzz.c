/* The input is what a client hands back: the ticket in a 202's Location, a list's cursor, or the event feed's. */
#include "tests/unit/fuzz/gateway.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena) arena = {0};
    const char *escaped = arena_defer(&arena, g_free, g_uri_escape_bytes(data, size, NULL));
    const char *const targets[][2] = {
        {"/v1/order-requests/", fuzz_base64url(&arena, BYTES(data, size))},
        {"/admin/v1/order-requests/", escaped},
        {"/v1/orders?cursor=", escaped},
        {"/admin/v1/events?after=", escaped},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        gateway_is_asked(arena_printf(&arena, "GET %s%s HTTP/1.1", targets[i][0], targets[i][1]), BYTES("", 0));
    return 0;
}
