#include "services/gateway/rules/ranking.h"
#include "tests/support/unit.h"

UNIT(a_ranking_counts_like_a_plain_array) {
    enum { NUMBERS = 20000, STEPS = 120000 };
    static bool is_in[NUMBERS];
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    struct ranking ranking = {0};
    for (int step = 0; step < STEPS; step++) {
        const int number = step < STEPS - NUMBERS ? g_rand_int_range(dice, 0, NUMBERS) : STEPS - 1 - step;
        if (is_in[number])
            ranking_remove(&ranking, (uint64_t)number);
        else if (step < STEPS - NUMBERS) /* the last steps empty it */
            ranking_add(&ranking, (uint64_t)number);
        is_in[number] = !is_in[number] && step < STEPS - NUMBERS;
        if (step % 97)
            continue;
        const int bound = g_rand_int_range(dice, 0, NUMBERS);
        int64_t below = 0;
        for (int other = 0; other < bound; other++)
            below += is_in[other];
        ck_assert_int_eq(ranking_count_below(&ranking, (uint64_t)bound), below);
    }
    ck_assert_int_eq(ranking_count_below(&ranking, NUMBERS), 0);
    ranking_drop(&ranking);
}
