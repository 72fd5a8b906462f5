#include "tests/support/feed.h"

size_t feed_read_page(struct shop *shop, struct feed_reader *reader) {
    const char *after = reader->cursor ? text("&after=%s", reader->cursor) : "";
    const json_t *page = expect_status(as_staff(shop, "GET /admin/v1/events?limit=7%s", after), 200);
    reader->cursor = text_at(page, "next_cursor");
    json_array_extend(reader->events, value_at(page, "data"));
    return json_array_size(value_at(page, "data"));
}

json_t *feed_read_on(struct shop *shop, struct feed_reader *reader, const char *pattern) {
    while (feed_read_page(shop, reader) > 0)
        continue;
    return those_like(reader->events, "%s", pattern);
}

struct feed_reader feed_reader_from_now(struct shop *shop) {
    struct feed_reader reader = {.events = json_spelled("[]")};
    feed_read_on(shop, &reader, "{}");
    json_array_clear(reader.events);
    return reader;
}

const char *feed_story_of(struct shop *shop, struct feed_reader *reader, struct order order) {
    GString *types = arena_string(story_arena);
    EACH_ELEMENT(event, feed_read_on(shop, reader, text("{'order_id': '%s'}", order.id)))
    g_string_append_printf(types, "%s%s", types->len ? " " : "", text_at(event, "type"));
    return types->str;
}
