#include "tools/operations/reconcile/finding.h"

#include "common/domain/money.h"

#include <inttypes.h>

#define AS_NAME(symbol, name) [symbol] = name,

const char *finding_kind_name(enum finding_kind kind) {
    static const char *const names[] = {FINDING_KINDS(AS_NAME)};
    return names[kind];
}

void findings_drop(struct findings *findings) {
    arena_drop(&findings->arena);
    *findings = (struct findings){0};
}

static char *kept(struct arena *arena, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return arena_text(arena, valid);
}

/* So that nothing from a bill can steer a terminal. */
static const char *without_controls(char *text) {
    for (char *at = text, *next = NULL; *at; at = next) {
        next = g_utf8_next_char(at);
        for (const bool is_control = g_unichar_iscntrl(g_utf8_get_char(at)); is_control && at < next; at++)
            *at = '?';
    }
    return text;
}

void findings_add(struct findings *findings, enum finding_kind kind, struct topic about, const char *detail_format,
                  ...) {
    struct arena *arena = &findings->arena;
    va_list arguments;
    va_start(arguments, detail_format);
    g_autofree char *detail = g_strdup_vprintf(detail_format, arguments);
    va_end(arguments);
    const char **texts[] = {&about.provider, &about.payment_id, &about.refund_id, &about.reference, &about.currency};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = kept(arena, *texts[i]);
    LIST_ADD(arena, findings->list, (struct finding){kind, about, without_controls(kept(arena, detail))});
}

void findings_offer_repair(struct findings *findings, enum repair_origin origin, const void *message) {
    struct arena *arena = &findings->arena;
    struct finding *latest = &findings->list.at[findings->list.count - 1];
    latest->repair_origin = origin;
    latest->repair = pb_pack(arena, pb_choose(PB_NEW(arena, Item), message));
}

void findings_offer_recovery(struct findings *findings, const void *message) {
    findings_offer_repair(findings, SENT_BY_ORDER, message);
    findings->list.at[findings->list.count - 1].needs_recovery = true;
}

char *finding_identity(struct arena *arena, const struct finding *finding) {
    const struct topic *about = &finding->about;
    return arena_printf(arena, "%d\n%" PRIu64 "\n%s\n%s\n%s\n%s", (int)finding->kind, about->order_id,
                        about->payment_id, about->refund_id, about->reference, finding->detail);
}

const char *shown_money(struct arena *arena, int64_t amount, const char *currency) {
    return arena_printf(arena, "%s %s", money_format(amount, currency).text, currency);
}
