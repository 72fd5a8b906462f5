/* Staff tokens, for the API and the command alike. */
#pragma once

#include "common/base/arena.h"

#define ALL_SCOPES "read,catalog,place,fulfil,refund,operate"
#define TOKEN_NAME_RULE "a letter or digit, then up to 63 letters, digits and . _ @ -"

bool is_token_name(const char *name);
const char *token_new(struct arena *arena);
