/* The ways in which a request ends. */
#pragma once

#include "common/domain/problem.h"
#include "common/protobuf/pb_json.h"
#include "services/gateway/http/request.h"

/* As RFC 9457 problem+json. */
void respond_problem(struct request *request, const Problem *problem);
/* As in REFUSE(request, NOT_FOUND, "There is no such page."). */
#define REFUSE(request, ...) respond_problem(request, PROBLEM((request)->arena, __VA_ARGS__))
/* A message as JSON. Staff see more of it than buyers do. */
void respond_message(struct request *request, unsigned status, const void *message);
void respond_order(struct request *request, unsigned status, const Order *order);
/* The same with an ETag, or 304 if the client has it. `fingerprint` is of what If-Match is to compare. */
void respond_with_etag(struct request *request, unsigned status, const void *message, uint64_t fingerprint);
/* A 304, for a client that has the JSON with that ETag. */
void respond_unchanged(struct request *request, const char *etag);

/* An answer_handler that shows whatever came: a problem, or the body with 200, or with 201 if it was created. */
void respond_with_answer(struct request *request, const Answer *answer);
/* Whether the answer's body is of that kind. If it is not, this has responded with the problem. */
bool respond_unless(struct request *request, const Answer *answer, Answer__BodyCase expected);

/* For JSON written by hand: fill the string from respond_begin_json, then call respond_json. */
GString *respond_begin_json(struct request *request);
void respond_json(struct request *request, unsigned status);

/* In whole seconds, rounded up. */
void respond_add_retry_after(struct request *request, int64_t delay);
const char *order_etag(struct arena *arena, const Order *order);
