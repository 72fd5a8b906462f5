/* What `orderly doctor` looks at. It changes nothing that stays. */
#pragma once

#include "common/base/arena.h"

struct diagnosis {
    bool is_grave;
    const char *subject;
    const char *text; /* what is wrong, and then what to do */
};

struct examination {
    struct arena *arena;
    int64_t connections; /* that each Postgres server must allow, or 0 */
    LIST(struct diagnosis) findings;
};

/* Each needs its settings loaded. */
void examine_databases(struct examination *examination);
void examine_broker(struct examination *examination);
void examine_providers(struct examination *examination);
/* `setting` names a PEM file, if it is set. */
void examine_certificate(struct examination *examination, const char *setting);
