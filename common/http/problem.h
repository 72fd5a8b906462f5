/* Refusals as RFC 9457 problem details. */
#pragma once

#include "common/http/server.h"

#define HTTP_PROBLEM_JSON "application/problem+json"

struct http_problem {
    unsigned status;
    const char *code, *detail; /* UTF-8 */
};

/* Leaves the JSON object open, for further members. Returns `out`. */
GString *http_problem_open(GString *out, struct http_problem problem);
void http_respond_problem(struct http_request *request, unsigned status, const char *code, const char *detail);
