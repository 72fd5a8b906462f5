#include "common/domain/money.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

/* ISO 4217's codes that have a minor unit, by its number of digits. A withdrawn code stays, for stored orders. */
static const char *const codes_by_decimals[] = {
    [0] = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    [1] = "",
    [2] = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE "
          "CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD "
          "HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU "
          "MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG "
          "SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST "
          "XCD XCG YER ZAR ZMW ZWG",
    [3] = "BHD IQD JOD KWD LYD OMR TND",
    [4] = "CLF UYW",
};

static bool is_money(int64_t amount) {
    return amount >= 0 && amount <= MONEY_MAX;
}

bool money_is_in_range(const int64_t *amounts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_money(amounts[i]))
            return false;
    return true;
}

bool money_add(int64_t a, int64_t b, int64_t *sum) {
    return is_money(a) && is_money(b) && is_money(*sum = a + b);
}

bool money_multiply(int64_t amount, int64_t count, int64_t *product) {
    return is_money(amount) && count >= 0 && !__builtin_mul_overflow(amount, count, product) && is_money(*product);
}

int64_t money_share(int64_t amount, int64_t part, int64_t whole) {
    return whole ? (int64_t)((__int128)amount * part / whole) : 0;
}

int currency_decimals(const char *code) {
    if (strspn(code, G_CSET_A_2_Z) != 3 || code[3])
        return -1;
    for (int decimals = 0; decimals < (int)G_N_ELEMENTS(codes_by_decimals); decimals++)
        if (strstr(codes_by_decimals[decimals], code))
            return decimals;
    return -1;
}

struct short_text money_format(int64_t amount, const char *currency) {
    const int decimals = MAX(currency_decimals(currency), 0);
    struct short_text shown;
    const int digits = g_snprintf(shown.text, sizeof shown.text, "%0*" PRId64, decimals + 1, amount);
    if (decimals > 0) {
        char *point = shown.text + digits - decimals;
        memmove(point + 1, point, (size_t)decimals + 1);
        *point = '.';
    }
    return shown;
}
