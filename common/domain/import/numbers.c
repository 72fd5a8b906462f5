/* Numbers as people type them. Readers return NULL, or a complaint that follows the quoted cell in a sentence. */
#include "common/domain/import/sheet.h"

#include "common/domain/money.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 64, EITHER_MARK = DECIMAL_POINT | DECIMAL_COMMA };

/* A sign of another currency than the row's is a mistake in one of the two cells. */
static const struct {
    const char *signs, *currencies;
} currency_signs[] = {
    {"$", "ARS AUD BBD BMD BND BSD BZD CAD CLP COP CUP DOP FJD GYD HKD JMD KYD LRD MOP MXN NAD NZD SBD SGD SRD TTD TWD "
          "USD UYU XCD"},
    {"US$", "USD"},
    {"A$ AU$", "AUD"},
    {"C$ CA$", "CAD"},
    {"HK$", "HKD"},
    {"MX$", "MXN"},
    {"NT$", "TWD"},
    {"NZ$", "NZD"},
    {"R$", "BRL"},
    {"S$", "SGD"},
    {"€", "EUR"},
    {"£", "GBP EGP FKP GIP SHP"},
    {"¥ ￥", "CNY JPY"},
    {"元 CN¥ RMB", "CNY"},
    {"円 JP¥", "JPY"},
    {"₩ ￦ 원", "KRW"},
    {"₹", "INR"},
    {"Rs Rs.", "INR LKR NPR PKR"},
    {"kr kr.", "DKK ISK NOK SEK"},
    {"Fr Fr.", "CHF"},
    {"zł", "PLN"},
    {"Kč", "CZK"},
    {"Ft", "HUF"},
    {"lei", "RON"},
    {"₺ TL", "TRY"},
    {"₽", "RUB"},
    {"₴", "UAH"},
    {"₪", "ILS"},
    {"₫", "VND"},
    {"฿", "THB"},
    {"₱", "PHP"},
    {"₦", "NGN"},
    {"R", "ZAR"},
    {"RM", "MYR"},
    {"Rp", "IDR"},
    {"KD", "KWD"},
};

static bool is_sign_of(const char *sign, const char *currency) {
    if (!*sign || g_ascii_strcasecmp(sign, currency) == 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(currency_signs); i++) {
        g_auto(GStrv) signs =
            strstr(currency_signs[i].currencies, currency) ? g_strsplit(currency_signs[i].signs, " ", 0) : NULL;
        if (signs && g_strv_contains((const char *const *)signs, sign))
            return true;
    }
    return false;
}

/* A cell cut into what stands before its first digit, from there to its last, and after that. */
struct cut {
    const char *before, *figures, *after;
};

static struct cut cut_cell(struct arena *arena, const char *cell) {
    const char *start = cell + strcspn(cell, G_CSET_DIGITS), *end = cell + strlen(cell);
    while (end > start && !g_ascii_isdigit(end[-1]))
        end--;
    if (start > cell && strchr(".,", start[-1]) && (start - 1 == cell || !g_ascii_isalpha(start[-2])))
        start--; /* ".50", but not "Rs.50" */
    return (struct cut){text_trimmed(arena, cell, start - cell), arena_copy(arena, start, end - start),
                        text_trimmed(arena, end, strlen(end))};
}

/* Thousands are grouped by one separator throughout, in threes or, as in India, in twos before the last three. */
#define NUMBER_PATTERN(mark, other)                                                                                    \
    "^(?:\\d+|[1-9]\\d{0,2}([" other "'’\\p{Zs}])(?:(?:\\d{3}\\1)*|(?:\\d{2}\\1)*)\\d{3}|(?=[" mark "]))"              \
    "(?:[" mark "]\\d+)?$"

static bool fits(const char *figures, enum decimal_mark mark) {
    static GRegex *patterns[DECIMAL_COMMA + 1];
    if (!patterns[mark])
        patterns[mark] =
            g_regex_new(mark == DECIMAL_POINT ? NUMBER_PATTERN(".", ",") : NUMBER_PATTERN(",", "."), 0, 0, NULL);
    if (strlen(figures) > MAX_NUMBER_BYTES)
        return false;
    for (const char *at = figures; *at; at = g_utf8_next_char(at))
        if (g_unichar_isdigit(g_utf8_get_char(at)) && !g_ascii_isdigit(*at))
            return false; /* \d also matches other scripts' digits */
    return g_regex_match(patterns[mark], figures, 0, NULL);
}

static unsigned fitting_marks(const char *figures) {
    return (fits(figures, DECIMAL_POINT) ? DECIMAL_POINT : 0) | (fits(figures, DECIMAL_COMMA) ? DECIMAL_COMMA : 0);
}

bool decimal_mark_named(const char *name, unsigned *mark, struct error *err) {
    if (!name)
        *mark = 0;
    else if (g_ascii_strcasecmp(name, "point") == 0 || strcmp(name, ".") == 0)
        *mark = DECIMAL_POINT;
    else if (g_ascii_strcasecmp(name, "comma") == 0 || strcmp(name, ",") == 0)
        *mark = DECIMAL_COMMA;
    else
        return error_set(err, "--decimal is \"%s\", but must be point or comma", name);
    return true;
}

void number_style_observe(struct number_style *style, const char *cell) {
    SCOPED(arena) scratch = {0};
    const unsigned marks = strpbrk(cell, ".,") ? fitting_marks(cut_cell(&scratch, cell).figures) : 0;
    style->seen |= marks == EITHER_MARK ? 0 : marks;
}

enum { TOO_PRECISE = -1 };

/* The figures times 10^decimals; INT64_MAX if that overflows. */
static int64_t scale(const char *figures, enum decimal_mark mark, int decimals) {
    const char *point = strchrnul(figures, mark == DECIMAL_POINT ? '.' : ',');
    const char *fraction = *point ? point + 1 : point;
    g_autoptr(GString) digits = g_string_new("0");
    for (; figures < point; figures++)
        if (g_ascii_isdigit(*figures))
            g_string_append_c(digits, *figures);
    for (int place = 0; place < decimals; place++)
        g_string_append_c(digits, *fraction ? *fraction++ : '0');
    return fraction[strspn(fraction, "0")] ? TOO_PRECISE : g_ascii_strtoll(digits->str, NULL, 10);
}

/* For figures that either mark fits: 1200, 1.200 or 1,200. EITHER_MARK if it stays open. */
static unsigned infer_mark(unsigned seen, const char *figures, int decimals) {
    const char *written = strpbrk(figures, ".,");
    if (!written)
        return DECIMAL_POINT;
    const unsigned as_fraction = *written == '.' ? DECIMAL_POINT : DECIMAL_COMMA,
                   as_thousands = EITHER_MARK ^ as_fraction;
    if (seen == as_fraction) /* 2.000 euros beside 9.99 is more likely a slip than a price of two */
        return decimals >= 3 ? as_fraction : EITHER_MARK;
    if (seen == as_thousands || (decimals == 0 && scale(figures, as_fraction, 0) == TOO_PRECISE))
        return as_thousands;
    return EITHER_MARK;
}

static const char *read_figures(const struct number_style *style, struct cut cut, int decimals, int64_t *value) {
    unsigned marks = fitting_marks(cut.figures);
    if (marks && (strpbrk(cut.before, "-(") || strstr(cut.before, "−")))
        return "must not be negative";
    if (!marks)
        return strpbrk(cut.figures, "eE") ? "is in scientific notation. Format the column to show every digit"
                                          : "is not a number";
    if (style->given && !(marks & style->given))
        return "does not use the decimal mark that --decimal names";
    if (marks == EITHER_MARK)
        marks = style->given ? style->given : infer_mark(style->seen, cut.figures, decimals);
    if (marks == EITHER_MARK)
        return "could have a decimal mark or a thousands separator. Say which mark is the decimal one with "
               "--decimal point or --decimal comma";
    *value = scale(cut.figures, marks, decimals);
    return NULL;
}

const char *read_price(struct arena *arena, const struct number_style *style, const char *cell, const char *currency,
                       int64_t *price) {
    const struct cut cut = cut_cell(arena, cell);
    const int decimals = currency_decimals(currency);
    const char *complaint = read_figures(style, cut, decimals, price);
    if (complaint)
        return complaint;
    if (!is_sign_of(cut.before, currency) || !is_sign_of(cut.after, currency))
        return arena_printf(arena, "is not an amount in %s, the row's currency. Write only the number", currency);
    if (*price == TOO_PRECISE)
        return arena_printf(arena, "has more decimals than the %d of %s. Round it", decimals, currency);
    if (*price > MONEY_MAX)
        return arena_printf(arena, "is above the highest price, %s", money_format(MONEY_MAX, currency).text);
    return NULL;
}

const char *read_count(struct arena *arena, const struct number_style *style, const char *cell, int64_t min,
                       int64_t max, int64_t *count) {
    const struct cut cut = cut_cell(arena, cell);
    const char *complaint = read_figures(style, cut, 0, count);
    if (!complaint && (*cut.before || *cut.after || *count < min || *count > max))
        return arena_printf(arena, "must be a whole number from %" PRId64 " to %" PRId64, min, max);
    return complaint;
}
