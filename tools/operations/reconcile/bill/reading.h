/* What the readers of the several forms of bill share. */
#pragma once

#include "tools/operations/reconcile/bill/layout.h"

#include <sys/types.h>

/* A file, or a member of a ZIP. `read` fills the buffer unless the end has come, and gives -1 after a failure. */
struct input {
    ssize_t (*read)(void *handle, char *buffer, size_t size, struct error *err);
    void *handle;
};

/* `has_header` tells a faulty bill from a file that is none. */
MUST_CHECK bool csv_bill_read(struct bill *bill, struct input input, bool *has_header, struct error *err);
MUST_CHECK bool stripe_pages_read(struct bill *bill, FILE *file, struct error *err);

/* False for a word that the kind does not have. */
bool bill_movement_named(const struct bill *bill, const char *word, enum movement *movement);
bool bill_covers(const struct bill *bill, int64_t time);
/* Checks what holds for every kind, and hands the row over. */
MUST_CHECK bool bill_add(struct bill *bill, const struct bill_row *row, struct error *err);
