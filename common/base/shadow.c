#include "common/base/shadow.h"

static bool is_on;

const struct setting shadow_settings[] = {
    {"ORDERLY_SHADOW", SETTING_SWITCH, &is_on, "off",
     .help = "Whether this is a shadow deployment, for `orderly bench`: database names then begin with `shadow_`, and "
             "subjects and streams with `shadow-`."},
    {0},
};

bool shadow_is_on(void) {
    return is_on;
}
