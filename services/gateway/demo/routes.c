#include "services/gateway/demo/routes.h"

const struct route demo_routes[] = {
    {0},
};
