#include "services/gateway/routes/routes.h"

char *ticket_format(struct arena *arena, const PollRequest *ticket) {
    const bytes packed = pb_pack(arena, ticket);
    char *text = arena_defer(arena, g_free, g_base64_encode(packed.data, packed.len));
    text[strcspn(text, "=")] = '\0';
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}

PollRequest *ticket_parse(struct arena *arena, const char *text) {
    char *standard = g_strdelimit(g_strdelimit(arena_printf(arena, "%s==", text), "-", '+'), "_", '/');
    bytes packed = {0};
    packed.data = arena_defer(arena, g_free, g_base64_decode(standard, &packed.len));
    PollRequest *ticket = PB_UNPACK(arena, PollRequest, packed);
    const bool is_whole = ticket && pb_is_valid(ticket) && *ticket->buyer &&
                          ticket->envelope_id.len == ENVELOPE_ID_BYTES && ticket->key_digest.len == KEY_DIGEST_BYTES &&
                          ticket->position < ENVELOPE_FULL_ITEMS && ticket->database < MAX_ORDER_DATABASES &&
                          !ticket->finding;
    return is_whole ? ticket : NULL;
}
