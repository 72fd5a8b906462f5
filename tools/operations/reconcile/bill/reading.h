/* What the readers of the several forms of bill share. */
#pragma once

#include "tools/operations/reconcile/bill/bill.h"

#include <sys/types.h>

/* A file, or a member of a ZIP. `read` fills the buffer unless the end has come, and gives -1 after a failure. */
struct input {
    ssize_t (*read)(void *handle, char *buffer, size_t size, struct error *err);
    void *handle;
};

/* `has_header` tells a faulty bill from a file that is none. */
MUST_CHECK bool csv_bill_read(struct bill *bill, struct input input, bool *has_header, struct error *err);

bool bill_covers(const struct bill *bill, int64_t time);
/* A bill_row_adder whose context is the bill. Checks what holds for every format, and hands the row over. */
MUST_CHECK bool bill_add(void *bill, const struct bill_row *row, struct error *err);
