#include "services/gateway/http/input.h"

#include "common/base/json_writer.h"
#include "common/domain/money.h"
#include "common/postgres/page.h"
#include "common/protobuf/pb_json.h"
#include "services/gateway/http/respond.h"

#include <float.h>
#include <inttypes.h>

enum { MAX_KEY_LENGTH = 255, USUAL_LIMIT = 50 };

static struct arena *arena_of(const struct input *input) {
    return input->request->arena;
}

static void release_json(void *json) {
    json_decref(json);
}

void input_refuse(struct input *input, Problem *problem) {
    if (!input->top->problem)
        input->top->problem = problem;
}

void input_complain(struct input *input, const char *name, const char *complaint, ...) {
    if (input->top->problem)
        return;
    struct arena *arena = arena_of(input);
    for (const struct input *inner = input; inner->parent; inner = inner->parent)
        name = inner->index < 0 ? arena_printf(arena, "%s.%s", inner->name, name)
                                : arena_printf(arena, "%s[%ld].%s", inner->name, inner->index, name);
    va_list arguments;
    va_start(arguments, complaint);
    g_autofree char *text = g_strdup_vprintf(complaint, arguments);
    va_end(arguments);
    input_refuse(input, problem_in_field(arena, arena_text(arena, name), "%s", text));
}

struct input *input_none(struct request *request) {
    struct input *input = ARENA_NEW(request->arena, struct input, .request = request);
    input->top = input;
    LIST_ADD(request->arena, input->objects, input);
    return input;
}

struct input *input_body(struct request *request, enum need need) {
    struct input *input = input_none(request);
    const bytes body = request->http->body;
    if (body.len == 0 && need == OPTIONAL)
        return input;
    json_error_t error;
    json_t *json = json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES, &error);
    input->has_huge_number = !json && json_error_code(&error) == json_error_numeric_overflow;
    if (input->has_huge_number) /* will be refused, but is read again so that the refusal can name the field */
        json = json_loadb((const char *)body.data, body.len, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    arena_defer(request->arena, release_json, json);
    if (json_is_object(json)) {
        input->object = json;
    } else if (!json && json_error_code(&error) == json_error_stack_overflow && *body.data == '{') {
        input_complain(input, "body", "is nested too deeply: metadata may have %d levels", JSON_MAX_DEPTH);
    } else {
        g_autofree char *cause = g_utf8_make_valid(json ? "it is an array" : error.text, -1);
        input_refuse(input, PROBLEM(request->arena, MALFORMED_REQUEST, "The body is not a JSON object: %s.", cause));
    }
    return input;
}

static bool was_read(const struct input *top, const char *parameter) {
    EACH (name, top->parameters_read)
        if (strcasecmp(*name, parameter) == 0)
            return true;
    return false;
}

/* A misspelt filter must not list everything. Buyers are spared, since browsers add parameters to defeat caches. */
static void refuse_unknown_parameters(struct input *top) {
    EACH (parameter, top->request->http->query) {
        if (*parameter->name && !was_read(top, parameter->name)) {
            g_autofree char *name = g_utf8_make_valid(parameter->name, -1);
            input_complain(top, name, "is not a query parameter of this request");
        }
    }
}

bool input_is_accepted(struct input *input) {
    if (input->request->is_staff)
        refuse_unknown_parameters(input->top);
    EACH (inner, input->top->objects) {
        void *unread = json_object_iter((*inner)->object);
        if (unread)
            input_complain(*inner, json_object_iter_key(unread), "is not a field of this request");
    }
    if (input->top->has_huge_number)
        input_complain(input->top, "body", "holds a whole number that does not fit 64 bits");
    if (input->top->problem)
        respond_problem(input->request, input->top->problem);
    return !input->top->problem;
}

bool input_has(const struct input *input, const char *name) {
    const json_t *value = json_object_get(input->object, name);
    return value && !json_is_null(value);
}

/* Removes the member. Its value lasts as long as the request. */
static json_t *take(struct input *input, const char *name, enum need need) {
    json_t *value = json_object_get(input->object, name);
    if (value) {
        arena_defer(arena_of(input), release_json, json_incref(value));
        json_object_del(input->object, name);
    }
    if (json_is_null(value))
        value = NULL;
    if (!value && need == REQUIRED)
        input_complain(input, name, "is required");
    return value;
}

void input_skip_shown(struct input *input, const ProtobufCMessageDescriptor *type) {
    for (unsigned i = 0; i < type->n_fields && type->fields[i].id < FOR_STAFF; i++)
        take(input, type->fields[i].name, OPTIONAL);
}

const char *input_text(struct input *input, const char *name, enum need need, long max_length) {
    const json_t *value = take(input, name, need);
    const char *text = json_string_value(value);
    if (text && (*text || need == OPTIONAL) && g_utf8_strlen(text, -1) <= max_length)
        return text;
    if (value)
        input_complain(input, name, "must be a string of %s %ld characters", need == REQUIRED ? "1 to" : "at most",
                       max_length);
    return "";
}

text_list input_texts(struct input *input, const char *name, enum need need, size_t max_count, long max_length) {
    const json_t *value = take(input, name, need);
    text_list texts = {0};
    for (const char *text = NULL; texts.count < max_count &&
                                  (text = json_string_value(json_array_get(value, texts.count))) && *text &&
                                  g_utf8_strlen(text, -1) <= max_length;)
        LIST_ADD(arena_of(input), texts, text);
    if (value && (!json_is_array(value) || texts.count < json_array_size(value) || (need == REQUIRED && !texts.count)))
        input_complain(input, name, "must be an array of %s %zu strings of 1 to %ld characters",
                       need == REQUIRED ? "1 to" : "at most", max_count, max_length);
    return texts;
}

uint64_t input_id(struct input *input, const char *name) {
    const json_t *value = take(input, name, OPTIONAL);
    uint64_t id = 0;
    if (value && !(json_is_string(value) && id_parse(json_string_value(value), &id)))
        input_complain(input, name, "must be an id, as a string");
    return id;
}

const char *input_reason(struct input *input, enum need need) {
    input->top->reason = input_text(input, "reason", need, MAX_REASON_LENGTH);
    return input->top->reason;
}

int64_t input_int(struct input *input, const char *name, enum need need, int64_t min, int64_t max) {
    const json_t *value = take(input, name, need);
    if (json_is_integer(value) && json_integer_value(value) >= min && json_integer_value(value) <= max)
        return json_integer_value(value);
    const bool is_innocent = input->top->has_huge_number && json_is_real(value) &&
                             json_real_value(value) >= (double)min && json_real_value(value) <= (double)max;
    if (value && !is_innocent)
        input_complain(input, name, "must be a whole number from %" PRId64 " to %" PRId64, min, max);
    return 0;
}

int64_t input_money(struct input *input, const char *name, enum need need) {
    return input_int(input, name, need, 0, MONEY_MAX);
}

bool input_bool(struct input *input, const char *name) {
    const json_t *value = take(input, name, OPTIONAL);
    if (value && !json_is_boolean(value))
        input_complain(input, name, "must be true or false");
    return json_is_true(value);
}

static int64_t read_time(struct input *input, const char *name, const char *text) {
    int64_t time = 0;
    if (!text || !time_parse(text, &time))
        input_complain(input, name, "must be an RFC 3339 time with an offset, such as 2027-01-31T09:00:00Z");
    return MAX(time, 1); /* 0 means none */
}

int64_t input_time(struct input *input, const char *name) {
    const json_t *value = take(input, name, OPTIONAL);
    return value ? read_time(input, name, json_string_value(value)) : 0;
}

int64_t input_duration(struct input *input, const char *name, int64_t min, int64_t max) {
    const json_t *value = take(input, name, OPTIONAL);
    int64_t duration = 0;
    if (value && !(json_is_string(value) && duration_parse(json_string_value(value), &duration) && duration >= min &&
                   duration <= max))
        input_complain(input, name, "must be a duration such as \"90s\" or \"15m\", from %s to %s",
                       duration_format(min).text, duration_format(max).text);
    return duration;
}

/* With the fewest digits that keep each number's value. Jansson's usual 17 turn 19.99 into 19.989999999999998. */
static const char *dump_canonical(struct arena *arena, const json_t *object) {
    for (int digits = DBL_DIG;; digits++) {
        const char *text =
            arena_defer(arena, free, json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS | JSON_REAL_PRECISION(digits)));
        if (!text || digits == DBL_DECIMAL_DIG)
            return text;
        json_auto_t *read_back = json_loads(text, 0, NULL);
        if (json_equal(read_back, object))
            return text;
    }
}

bytes input_json(struct input *input, const char *name, size_t max_bytes) {
    const json_t *value = take(input, name, OPTIONAL);
    if (!value || (json_is_object(value) && json_object_size(value) == 0))
        return BYTES(NULL, 0);
    const char *text = json_is_object(value) ? dump_canonical(arena_of(input), value) : NULL;
    if (text && strlen(text) <= max_bytes && !json_is_too_deep(text, strlen(text)))
        return BYTES(text, strlen(text));
    input_complain(input, name, "must be an object of at most %zu bytes and %d levels", max_bytes, JSON_MAX_DEPTH);
    return BYTES(NULL, 0);
}

static struct input *descend(struct input *input, const char *name, long index, json_t *object) {
    struct input *inner =
        ARENA_NEW(arena_of(input), struct input, input->request, input->top, object, input, name, index);
    LIST_ADD(arena_of(input), input->top->objects, inner);
    return inner;
}

struct input *input_object(struct input *input, const char *name) {
    json_t *value = take(input, name, OPTIONAL);
    if (value && !json_is_object(value))
        input_complain(input, name, "must be an object");
    return json_is_object(value) ? descend(input, name, -1, value) : NULL;
}

struct input *input_adopt(struct input *input, const char *name, json_t *object) {
    return descend(input, name, -1, object);
}

input_list input_objects(struct input *input, const char *name, enum need need, size_t max_count) {
    const json_t *value = take(input, name, need);
    const size_t count = json_array_size(value);
    input_list objects = {0};
    for (size_t i = 0; count <= max_count && json_is_object(json_array_get(value, i)); i++)
        LIST_ADD(arena_of(input), objects, descend(input, name, (long)i, json_array_get(value, i)));
    if (value && (count == 0 || objects.count < count))
        input_complain(input, name, "must be an array of 1 to %zu objects", max_count);
    return objects;
}

bytes input_idempotency_key(struct input *input) {
    const char *key = http_header(input->request->http, "Idempotency-Key");
    size_t length = 0;
    while (key && g_ascii_isgraph(key[length]))
        length++;
    if (length > 0 && length <= MAX_KEY_LENGTH && key[length] == '\0')
        return key_digest(arena_of(input), key);
    Problem *problem = PROBLEM(arena_of(input), MALFORMED_REQUEST,
                               "Send an Idempotency-Key header of 1 to %d visible ASCII characters.", MAX_KEY_LENGTH);
    problem->field = "Idempotency-Key";
    input_refuse(input, problem);
    return BYTES(NULL, 0);
}

uint64_t input_path_id(struct input *input) {
    uint64_t id = 0;
    if (!id_parse(input->request->parameter, &id))
        input_refuse(input, PROBLEM(arena_of(input), NOT_FOUND, "Nothing has that id."));
    return id;
}

const char *input_query(struct input *input, const char *name) {
    LIST_ADD(arena_of(input), input->top->parameters_read, name);
    const char *encoded = http_query(input->request->http, name);
    const char *text = encoded ? http_decode(input->request->http, encoded) : "";
    if (!text)
        input_refuse(input,
                     PROBLEM(arena_of(input), MALFORMED_REQUEST, "?%s= is not percent-encoded UTF-8 text.", name));
    if (encoded && http_query_is_repeated(input->request->http, name))
        input_complain(input, name, "is given twice; where several values are allowed, separate them by commas");
    return text ? text : "";
}

uint64_t input_query_id(struct input *input, const char *name) {
    const char *text = input_query(input, name);
    guint64 id = 0;
    if (*text && !g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, &id, NULL))
        input_complain(input, name, "must be an id");
    return id;
}

int64_t input_query_time(struct input *input, const char *name) {
    char *text = arena_text(arena_of(input), input_query(input, name));
    /* The + of an offset arrives as a space unless it was encoded. */
    char *sign = strlen(text) > strlen("+00:00") ? text + strlen(text) - strlen("+00:00") : text;
    if (*sign == ' ')
        *sign = '+';
    return *text ? read_time(input, name, text) : 0;
}

int32_t input_limit(struct input *input) {
    const char *text = input_query(input, "limit");
    int64_t limit = USUAL_LIMIT;
    if (*text && !g_ascii_string_to_signed(text, 10, 1, PAGE_MAX_LIMIT, &limit, NULL))
        input_complain(input, "limit", "must be a whole number from 1 to %d", PAGE_MAX_LIMIT);
    return (int32_t)limit;
}

int64_t input_cursor(struct input *input) {
    const char *text = input_query(input, "cursor");
    uint64_t cursor = 0;
    if (*text && !id_parse(text, &cursor))
        input_complain(input, "cursor", "must be the next_cursor of an earlier page");
    return (int64_t)cursor;
}
