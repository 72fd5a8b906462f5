/* Starting and stopping a stack. */
#include "tests/support/stack_fixture.h"

#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned mode_of(const char *path) {
    struct stat file;
    ck_assert_int_eq(stat(path, &file), 0);
    return file.st_mode & 0777;
}

/* Copies the programs to where any user can run them, and gives that folder. */
static const char *copy_of_programs(const struct stack *stack) {
    const char *copy = text("%s/bin", stack->folder);
    expect_success(RUN(WORDS("-R", ORDERLY_BIN_DIR, copy), .program = "/bin/cp"));
    expect_success(RUN(WORDS("-R", "a+rX", copy), .program = "/bin/chmod"));
    ck_assert_int_eq(chmod(stack->folder, 0711), 0);
    return copy;
}

UNIT(a_wrong_command_line_says_what_is_wrong) {
    ck_assert_ptr_nonnull(strstr(expect_success(ORDERLY("--help")), "token create NAME"));
    ck_assert_ptr_nonnull(strstr(expect_success(ORDERLY("up", "--help")), "--replicas"));
    ck_assert_str_eq(expect_line(ORDERLY("--version")), "orderly " ORDERLY_VERSION);
    expect_failure(ORDERLY("down"), 2, "no command");
    expect_failure(ORDERLY("up", "--prot", "1"), 2, "--prot");
    expect_failure(ORDERLY("up", "now"), 2, "\"now\" is one argument too many");
    expect_failure(ORDERLY("token", "buyer"), 2, "NAME is missing");
    expect_failure(ORDERLY("up", "--replicas", "10"), 2, "from 1 to 9");
    expect_failure(ORDERLY("up", "--order-databases", "0"), 2, "from 1 to 8");
    expect_failure(ORDERLY("up", "--port", "65500"), 2, "from 1 to 65436");
    expect_failure(ORDERLY("status", "--wait", "soon"), 2, "must be a duration");
    expect_failure(ORDERLY("archive", "--older-than", "400d", "--to", ""), 2, "--to is missing");
    const struct outcome zone = ORDERLY("sku", "import", "a.csv", "--timezone", ORDERLY_BIN_DIR "/orderly");
    expect_failure(zone, 2, "must be like Europe/Berlin");
    ck_assert_ptr_null(strstr(zone.errors, "CRITICAL"));
    expect_failure(ORDERLY("status", "--json"), 1, "no stack is running");
}

UNIT(a_taken_port_is_named_with_the_fix) {
    struct stack *stack = new_stack();
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)(stack->port + 1)), {htonl(INADDR_LOOPBACK)}};
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    ck_assert(bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0);

    const struct outcome outcome = RUN(up_words(stack, NULL));
    expect_failure(outcome, 1, text("port %d", stack->port + 1));
    expect_failure(outcome, 1, "--port");
}

UNIT(a_missing_program_is_named_with_the_fix) {
    struct stack *stack = new_stack();
    const char *programs = copy_of_programs(stack);
    ck_assert_int_eq(unlink(text("%s/orderly-timeout", programs)), 0);

    const struct outcome outcome = RUN(up_words(stack, NULL), WORDS("PATH=/nonexistent"), text("%s/orderly", programs));
    expect_failure(outcome, 1, "orderly-timeout is neither in");
    expect_failure(outcome, 1, "make -f Makefile.ci build");
}

UNIT(a_child_that_cannot_start_ends_up_with_its_message) {
    struct stack *stack = new_stack();
    expect_failure(RUN(up_words(stack, NULL), WORDS("ORDERLY_STREAM_MIB=plenty")), 1,
                   "ORDERLY_STREAM_MIB is \"plenty\"");
    expect_failure(RUN(up_words(stack, NULL), WORDS("ORDERLY_NATS_NAMESPACE=a.b")), 1,
                   "ORDERLY_NATS_NAMESPACE must be");
    stack_comes_up(stack, (struct command){up_words(stack, NULL)});
}

UNIT(a_folder_without_its_secrets_or_of_a_later_release_is_refused) {
    struct stack *stack = new_stack();
    ck_assert_int_eq(g_mkdir_with_parents(text("%s/postgres/data", stack->dir), 0700), 0);
    expect_failure(RUN(up_words(stack, NULL)), 1, "Restore secrets.json");

    const char *format = text("%s/format", stack->dir);
    ck_assert_str_eq(expect_line(RUN(WORDS(format), .program = "/bin/cat")), "1");
    ck_assert(g_file_set_contents(format, "2\n", -1, NULL));
    expect_failure(RUN(up_words(stack, NULL)), 1, "this release cannot use the folder");
    expect_failure(ORDERLY("migrate", "--dir", stack->dir), 1, "this release cannot use the folder");
}

UNIT(a_second_up_on_one_folder_is_refused_and_disturbs_nothing) {
    struct stack *stack = running_stack();
    expect_failure(RUN(up_words(stack, NULL)), 1, text("already running in %s, as pid %d", stack->dir, stack->up));
    expect_success(ORDERLY("status", "--dir", stack->dir));
}

UNIT(status_describes_every_replica_and_no_secret_is_left_in_view) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, "--replicas=2")});
    expect_like(stack->status, "{'gateways': ['http://127.0.0.1:%d', '*'], 'callback_url': '*', 'sandbox_url': '*'}",
                stack->port);
    ck_assert_int_eq(json_array_size(value_at(stack->status, "processes")), 2 * 5 + 3);
    ck_assert(g_file_test(text_at(stack->status, "nats_store"), G_FILE_TEST_IS_DIR));
    ck_assert_str_eq(sql_in(database_session(shop_of(stack)),
                            "SELECT current_setting('fsync'), current_setting('synchronous_commit')"),
                     "on on");

    GString *in_view = arena_string(story_arena);
    g_string_append(in_view, expect_success(ORDERLY("status", "--dir", stack->dir)));
    g_auto(GStrv) lines = stack_log_lines(stack);
    for (char **line = lines; *line; line++)
        g_string_append(in_view, *line);
    EACH_ELEMENT (process, value_at(stack->status, "processes")) {
        g_autofree char *arguments = NULL;
        size_t size = 0;
        ck_assert(
            g_file_get_contents(text("/proc/%" PRId64 "/cmdline", number_at(process, "pid")), &arguments, &size, NULL));
        g_string_append_len(in_view, arguments, (gssize)size);
    }
    json_auto_t *secrets = json_load_file(text("%s/secrets.json", stack->dir), 0, NULL);
    ck_assert_int_gt(json_object_size(secrets), 0);
    for (void *at = json_object_iter(secrets); at; at = json_object_iter_next(secrets, at)) {
        const char *secret = json_string_value(json_object_iter_value(at));
        ck_assert_msg(!memmem(in_view->str, in_view->len, secret, strlen(secret)), "%s shows",
                      json_object_iter_key(at));
    }
    for (const char *const *name = WORDS("secrets.json", "settings.json", "status.json", "nats.conf"); *name; name++)
        ck_assert_uint_eq(mode_of(text("%s/%s", stack->dir, *name)), 0600);
    ck_assert_uint_eq(mode_of(stack->dir), 0700);
}

UNIT(data_and_secrets_are_kept_and_the_samples_are_added_once) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, "--demo")});
    expect_reply(as_staff(shop_of(stack), "GET /admin/v1/skus/kettle"), 200, "{'available': 100}");
    expect_status(
        as_staff(shop_of(stack), "PUT /admin/v1/skus/kettle {'title': 'Mine', 'price': 1, 'currency': 'USD'}"), 200);
    json_auto_t *before = json_incref(stack->status);
    stack_goes_down(stack);
    expect_failure(ORDERLY("status", "--dir", stack->dir), 1, "no stack is running");

    stack_comes_up(stack, (struct command){up_words(stack, "--demo")});
    for (const char *const *name = WORDS("admin_token", "jwt_secret", "postgres_url", "nats_url"); *name; name++)
        ck_assert_str_eq(text_at(stack->status, *name), text_at(before, *name));
    expect_reply(as_staff(shop_of(stack), "GET /admin/v1/skus/kettle"), 200, "{'title': 'Mine', 'available': 100}");
}

UNIT(a_folder_gets_further_order_databases_empty_and_keeps_them) {
    struct stack *stack = running_stack();
    stack_goes_down(stack);
    stack_comes_up(stack, (struct command){up_words(stack, "--order-databases=2")});
    ck_assert_ptr_nonnull(strstr(expect_success(ORDERLY("shard", "list", "--dir", stack->dir)), " 0  none"));
    stack_goes_down(stack);
    expect_failure(RUN(up_words(stack, "--order-databases=1")), 1, "has 2, which may hold orders");
}

UNIT(without_demo_there_is_no_shop_and_no_log_in) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, NULL), WORDS("ORDERLY_DEMO=on")});
    const char *const *requests = WORDS("GET /", "GET /orderly.js", "GET /demo/shop", "GET /demo/qr-code?text=a",
                                        "POST /demo/sign-ins {'name': 'ada'}", "POST /demo/sales");
    for (const char *const *request = requests; *request; request++)
        expect_status(as_visitor(shop_of(stack), "%s", *request), 404);
}

UNIT(an_ordinary_user_can_run_it) {
    struct stack *stack = new_stack();
    const char *program = text("%s/orderly", copy_of_programs(stack));
    const uid_t user = unprivileged_user();
    ck_assert_int_eq(chown(stack->dir, user, (gid_t)-1), 0);
    stack_comes_up(stack, (struct command){up_words(stack, NULL), .program = program, .is_unprivileged = true});

    expect_success(RUN(WORDS("status", "--dir", stack->dir), .program = program, .is_unprivileged = true));
    struct stat process;
    ck_assert_int_eq(stat(text("/proc/%d", stack_pid_of(stack, "postgres")), &process), 0);
    ck_assert_uint_eq(process.st_uid, user);
}
