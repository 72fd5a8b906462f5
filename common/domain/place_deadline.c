#include "common/domain/place_deadline.h"

#include "common/base/clock.h"

int64_t place_deadline;

const struct setting place_deadline_settings[] = {
    {"ORDERLY_PLACE_DEADLINE", SETTING_DURATION, &place_deadline, "30s", SECONDS(1), MINUTES(10),
     .help = "How long a request to place an order may stay undecided. After that it is refused for good."},
    {0},
};
