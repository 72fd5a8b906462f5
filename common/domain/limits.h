/* Limits on what users send, shared by those who check it and those who store it. Lengths count characters. */
#pragma once

#include "common/base/clock.h"

enum {
    MAX_LINES = 100,
    MAX_QUANTITY = 1000000,
    MAX_SKUS_PER_IMPORT = 100, /* in one request, which holds their row locks */
    MAX_SKU_LENGTH = 64,
    MAX_TITLE_LENGTH = 200,
    MAX_NAME_LENGTH = 255, /* buyers, sellers, carriers, the parts of an address */
    MAX_GROUPS = 32,
    MAX_SKUS_PER_SALE = 100,
    MAX_ENTRY_QUANTITY = 100,
    MAX_ENTRIES_PER_SALE = 2000000, /* which every gateway keeps in memory */
    MAX_NOTE_LENGTH = 2000,
    MAX_REASON_LENGTH = 500,
    MAX_URL_LENGTH = 2000,
    MAX_METADATA_BYTES = 16384,
};

#define MAX_STOCK INT64_C(1000000000000000)
#define MIN_PAY_WINDOW INT64_C(100)
#define MAX_PAY_WINDOW DAYS(30)
#define MAX_QUOTE_LIFETIME DAYS(1) /* far less than an order is kept, so that its key still finds it */
