#include "tests/support/stack_fixture.h"

static void expect_finding(struct command doctor, const char *subject, const char *words) {
    const char *output = expect_complaint(program_ends(program_starts(doctor)), "to put right before a sale");
    const json_t *findings =
        those_like(json_from(output, strlen(output)), "{'level': 'error', 'subject': '%s'}", subject);
    ck_assert_msg(strstr(json_shown(findings), words), "nothing says \"%s\" in %s", words, output);
}

UNIT(the_doctor_passes_a_sound_stack_and_says_what_to_do_about_each_fault) {
    struct stack *stack = running_stack();
    struct shop *shop = shop_of(stack);
    ck_assert_str_eq(expect_line(operator_runs(shop, "doctor")), "Ready for a sale.");

    expect_finding(operator_command(shop, "doctor --json --connections 5000"), "gateway", "Raise max_connections");
    struct command doctor = operator_command(shop, "doctor --json");
    doctor.settings = WORDS("ORDERLY_TLS_CERT_FILE=/dev/null");
    expect_finding(doctor, "ORDERLY_TLS_CERT_FILE", "Name a PEM certificate");

    sql(shop, "ALTER DATABASE orderly SET synchronous_commit = off");
    sql(shop, "CREATE TABLE payment.stray ()");
    process_freezes(shop, "timeout");
    expect_finding(doctor, "gateway", "synchronous_commit is off");
    expect_finding(doctor, "payment", "Make it their owner");
    expect_finding(doctor, "timeout", "No process is running");
    process_thaws(shop, "timeout");
}
