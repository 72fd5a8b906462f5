#include "tests/system/scenarios/reconciling/reconcile.h"

#include "tests/support/scenario.h"

#include <signal.h>
#include <sys/wait.h>

SCENARIO(nothing_is_found_while_buyers_order_pay_and_cancel, "ORDERLY_BUYER_RATE=0") {
    const struct program crowd = operator_starts(shop, "bench mixed --rate 60 --duration 5m");
    expect_sql(shop, "t", "SELECT count(*) > 20 FROM payment.charge");
    const int64_t orders_at_first = number_at(reconciles(shop, 0, "--repair"), "orders");
    const json_t *report = reconciles(shop, 0, text("--repair --date %.10s", time_format(clock_now()).text));
    expect_like(report, "{'bills': [{'source': 'download'}]}");
    for (int runs = 0; runs < 5 || number_at(report, "orders") < orders_at_first + 50; runs++) {
        EXPECT(waitpid(crowd.pid, NULL, WNOHANG) == 0);
        report = reconciles(shop, 0, "--repair");
    }
    EXPECT(kill(crowd.pid, SIGINT) == 0);
    expect_success(program_ends(crowd));
    expect_text(sql(shop, "SELECT count(*) FROM payment.exception"), "0");
}
