/* One stretch of steady load, and its figures. A plain run is one stage; a ramp is several. */
#pragma once

#include "common/http/jwt.h"
#include "tools/development/load/histogram.h"
#include "tools/development/load/visit.h"

/* Lives as long as the arena. The prefix must need no escaping in JSON. */
struct signer *signer_new(struct arena *arena, const struct jwt_key *key, const char *buyer_prefix, int64_t expires_at);
/* The claims of the buyer whose name is the prefix followed by the number. More may be added, before they are signed.
 */
GString *signer_begin(struct signer *signer, int64_t number);
void signer_append(struct signer *signer, GString *out, const char *type);

struct load_target {
    struct pool *pool;
    LIST(struct server *) gateways;
    struct signer *signer, *quote_signer;
    const char *admin_token;
    enum scenario scenario;
    GString *body;          /* scratch */
    const char *sku_prefix; /* followed by a number below sku_count; also of the buyers */
    int sku_count;
};

/* Returns the server to send it to, or NULL if the pay_url is of no use. */
struct server *request_write(GString *out, const struct load_target *target, const struct visit *visit,
                             struct error *err);

struct load {
    enum scenario scenario;
    int64_t rate;    /* buyers who arrive each second; 0 is a closed loop */
    int connections; /* the most requests in flight, and in a closed loop the number of buyers */
    int64_t duration;
    int64_t max_buyers; /* 0 is no limit */
};

struct tally {
    int64_t verdicts[VERDICT_COUNT];
    int64_t unsure;           /* not done as far as we know, but possibly carried out */
    struct histogram latency; /* of those that were done, from when they should have been sent */
};

/* One second of a stage. */
struct sample {
    int64_t placed, errors;
    double p50_ms, p99_ms;
};

struct stage {
    struct load load;
    struct tally actions[ACTION_COUNT];
    int64_t buyers;
    double seconds;         /* for which load was offered */
    int64_t placed_in_time; /* within those seconds */
    int64_t placed_by_scripts;
    int64_t late; /* buyers whom the generator sent late or never */
    bool ran_out_of_connections;
    double generator_cores; /* the generator's own CPU time per second */
    char first_error[200];
    LIST(struct sample) samples;
};

/* Returns once every buyer has left. Numbers them from `first_buyer`, and shows progress on standard error. */
struct stage *stage_run(struct arena *arena, const struct load_target *target, struct load load, int64_t first_buyer);

static inline int64_t tally_errors(const struct tally *tally) {
    return tally->verdicts[VERDICT_REFUSED] + tally->verdicts[VERDICT_FAILED];
}

static inline const struct tally *stage_first_tally(const struct stage *stage) {
    return &stage->actions[*scenarios[stage->load.scenario].route];
}

/* In a drop, the first 2% of the buyers stand for scripts, and the others come this much later. */
enum { SCRIPT_LEAD_MS = 300 };
static inline int64_t script_count(const struct load *load) {
    return load->scenario == SCENARIO_DROP ? load->max_buyers / 50 : 0;
}

static inline double stage_rate(const struct stage *stage) {
    return (double)stage->placed_in_time / stage->seconds;
}

/* Whether all but 1% of the buyers were sent on time. */
static inline bool stage_kept_rate(const struct stage *stage) {
    return stage->late * 100 <= stage->buyers;
}
