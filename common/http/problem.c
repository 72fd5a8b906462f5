#include "common/http/problem.h"

#include "common/base/json_writer.h"

GString *http_problem_open(GString *out, struct http_problem problem) {
    json_write_open(out, '{');
    json_write_text(json_write_key(out, "type"), "about:blank");
    json_write_text(json_write_key(out, "title"), http_reason(problem.status));
    json_write_int(json_write_key(out, "status"), problem.status);
    json_write_text(json_write_key(out, "code"), problem.code);
    json_write_text(json_write_key(out, "detail"), problem.detail);
    return out;
}

void http_respond_problem(struct http_request *request, unsigned status, const char *code, const char *detail) {
    GString *out = http_problem_open(arena_string(&request->arena), (struct http_problem){status, code, detail});
    json_write_close(out, '}');
    http_respond(request, status, HTTP_PROBLEM_JSON, BYTES(out->str, out->len));
}
