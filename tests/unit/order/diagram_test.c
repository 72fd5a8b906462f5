#include "architecture_md.h"
#include "services/order/rules/transitions.h"
#include "tests/support/unit.h"

#include <string.h>

typedef bool edges[STATUS_COUNT][STATUS_COUNT];

/* The diagram's start, [*], is NO_STATUS. */
static int status_called(const char *name) {
    const int status = pb_enum_value(&order__status__descriptor, name);
    ck_assert_msg(status || strcmp(name, "[*]") == 0, "the diagram has an unknown status, %s", name);
    return status;
}

static void read_diagram(edges drawn) {
    const char *start = strstr(architecture_md, "stateDiagram-v2\n");
    ck_assert_msg(start && strstr(start, "```"), "docs/architecture.md has no state diagram");
    g_auto(GStrv) lines = g_strsplit(arena_copy(test_arena, start, strstr(start, "```") - start), "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) ends = g_strsplit(g_strdelimit(*line, ":", '\0'), "-->", 2);
        if (g_strv_length(ends) == 2)
            drawn[status_called(g_strstrip(ends[0]))][status_called(g_strstrip(ends[1]))] = true;
    }
}

static void read_table(edges declared) {
    declared[ORDER__STATUS__NO_STATUS][ORDER__STATUS__RESERVING] = true;
    for (int from = 1; from < STATUS_COUNT; from++) {
        for (enum trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
            const Order__Status to = transition_of(from, trigger, ORDER__STATUS__NO_STATUS).next;
            if (to)
                declared[from][to] = true;
            if (to == ORDER__STATUS__REFUNDING)
                declared[to][transition_of(to, ON_RESUME, from).next] = true;
        }
    }
}

UNIT(the_diagram_in_the_docs_has_exactly_the_edges_of_the_table) {
    edges drawn = {0}, declared = {0};
    read_diagram(drawn);
    read_table(declared);
    for (int from = 0; from < STATUS_COUNT; from++)
        for (int to = 1; to < STATUS_COUNT; to++)
            ck_assert_msg(from == to || drawn[from][to] == declared[from][to], "only the %s has %s --> %s",
                          drawn[from][to] ? "diagram" : "table", status_name(from).text, status_name(to).text);
}
END_TEST
