#include "common/base/base64url.h"
#include "services/gateway/routes/routes.h"

char *ticket_format(struct arena *arena, const PollRequest *ticket) {
    return base64url_append(arena_string(arena), pb_pack(arena, ticket))->str;
}

PollRequest *ticket_parse(struct arena *arena, const char *text) {
    PollRequest *ticket = PB_UNPACK(arena, PollRequest, base64url_decode(arena, text, strlen(text)));
    const bool is_whole = ticket && pb_is_valid(ticket) && *ticket->buyer &&
                          ticket->envelope_id.len == ENVELOPE_ID_BYTES && ticket->key_digest.len == KEY_DIGEST_BYTES &&
                          ticket->position < ENVELOPE_FULL_ITEMS && ticket->database < MAX_ORDER_DATABASES &&
                          !ticket->finding;
    return is_whole ? ticket : NULL;
}
