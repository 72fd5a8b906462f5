#!/usr/bin/env bash
# What the cases share. Each runs in a shell of its own, with a stack that goes when that shell ends.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

here=$(dirname "${BASH_SOURCE[0]}")
: "${ORDERLY_BIN:=$here/../../build/bin}" "${BENCH_PORT:=18400}" "${BENCH_TMP:=/var/tmp}"
: "${BENCH_RUNS:=3}" "${BENCH_SECONDS:=10}" "${BENCH_BASELINE_SECONDS:=3}" "${BENCH_CONNECTIONS:=1024}"

services=(gateway order inventory payment-callback timeout)

fail() {
    echo "bench: $*" >&2
    exit 1
}

# --- The stack

# Usage: start_stack [OPTION...], of `orderly up`.
# shellcheck disable=SC2120
start_stack() {
    dir=$(mktemp -d "$BENCH_TMP/orderly-bench.XXXXXX")
    trap stop_stack EXIT
    trap 'exit 1' INT TERM
    [[ $(stat -f -c %T "$dir") != tmpfs ]] || fail "$BENCH_TMP is in memory, where fsync is free; set BENCH_TMP"
    "$ORDERLY_BIN/orderly" up --dir "$dir" --port "$BENCH_PORT" "$@" >/dev/null &
    up_pid=$!
    until "$ORDERLY_BIN/orderly" status --dir "$dir" --json --wait 1s >"$dir/ready.json" 2>/dev/null; do
        kill -0 "$up_pid" 2>/dev/null || fail "the stack did not start"
    done
    postgres_url=$(stack .postgres_url)
    [[ $(sql 'SHOW fsync') == on && $(sql 'SHOW synchronous_commit') == on ]] ||
        fail "fsync and synchronous_commit must be on"
}

warm_up() { bench hot --connections "$BENCH_CONNECTIONS" --duration 1s; }

# Usage: configure_postgres SETTING VALUE
configure_postgres() {
    sql "ALTER SYSTEM SET $1 = $2"
    sql 'SELECT pg_reload_conf()' >/dev/null
    await 10 "$1 = $2" sql_gives "$2" "SHOW $1"
}

stop_stack() {
    local jobs
    mapfile -t jobs < <(jobs -p)
    ((${#frozen_pids[@]} == 0)) || kill -CONT "${frozen_pids[@]}" || true
    ((${#jobs[@]} == 0)) || kill "${jobs[@]}" 2>/dev/null || true
    wait
    if [[ ${BENCH_KEEP-} ]]; then echo "Kept $dir"; else rm -rf "$dir"; fi
}

# Usage: stack JQ_FILTER, over `orderly status --json`.
stack() { jq -r "$1" "$dir/ready.json"; }
pid_of() { stack ".processes[] | select(.name == \"$1\").pid"; }
sql() { psql -XqAt -v ON_ERROR_STOP=1 -c "$1" "$postgres_url"; }
sql_gives() { [[ $(sql "$2") == "$1" ]]; }

# In KiB. Usage: memory_of PROCESS VmRSS|VmHWM
memory_of() {
    pid_of "$1" | xargs -I{} cat /proc/{}/status | awk -v key="$2:" '$1 == key { print $2 }' | sort -n | tail -n 1
}

staff() { curl -fsS --noproxy '*' --oauth2-bearer "$(stack .admin_token)" "$(stack .admin_url)/admin/v1/$1" "${@:2}"; }

declare -A frozen_pids=()
freeze() {
    frozen_pids[$1]=$(pid_of "$1")
    kill -STOP "${frozen_pids[$1]}"
}

thaw() {
    kill -CONT "${frozen_pids[$1]}"
    unset "frozen_pids[$1]"
}

# Usage: metric PROCESS NAME
metric() {
    stack ".processes[] | select(.name == \"$1\").metrics_url" | xargs curl -fsS --noproxy '*' |
        awk -v name="$2" '$1 == name { sum += $2; found = 1 } END { print sum; exit !found }' || fail "$1 has no metric $2"
}

# Usage: await SECONDS WHAT COMMAND...
await() {
    local deadline=$((SECONDS + $1))
    until "${@:3}"; do
        ((SECONDS < deadline)) || fail "waited $1 s for $2"
        sleep 0.1
    done
}

# --- Load

# Usage: begin_bench NAME ARGUMENT..., which runs in the background until finish_bench NAME.
declare -A bench_pids
begin_bench() {
    : >"$dir/$1.log"
    "$ORDERLY_BIN/orderly" bench --dir "$dir" --json "${@:2}" >"$dir/$1.json" 2>>"$dir/$1.log" &
    bench_pids[$1]=$!
}

finish_bench() {
    wait "${bench_pids[$1]}" || fail "$(tail -n 1 "$dir/$1.log")"
    cp "$dir/$1.json" "$dir/result.json"
}

# Usage: await_second NAME N. A run writes one line of progress a second.
await_second() { await $(($2 + 60)) "second $2 of the run" grep -q "^ *$2s " "$dir/$1.log"; }

bench() {
    begin_bench only "$@"
    finish_bench only
}

# Usage: result JQ_FILTER, over the report of the run that finished last.
result() { jq -r "$1" "$dir/result.json"; }

# Usage: rate_of SCENARIO. Placements a second in a closed loop.
rate_of() {
    bench "$1" --connections "$BENCH_CONNECTIONS" --duration "${BENCH_SECONDS}s"
    result '.stages[0].rate'
}

# Usage: rates_in_turn SCENARIO... Sets `rates` to their medians. They take turns, so that a slow minute hits all.
declare -A rates
rates_in_turn() {
    local run scenario numbers
    local -A runs
    warm_up
    for ((run = 0; run < BENCH_RUNS; run++)); do
        for scenario; do runs[$scenario]+=" $(rate_of "$scenario")"; done
    done
    for scenario; do
        read -ra numbers <<<"${runs[$scenario]}"
        rates[$scenario]=$(median "${numbers[@]}")
        figure "$scenario, a second" "${rates[$scenario]}" "of ${numbers[*]}"
    done
}

# Usage: side_by_side SCENARIO NAME SETTING OTHER_NAME OTHER_SETTING, each setting as VARIABLE=VALUE.
# Two stacks share the cores at the same time, so that a slow second hits both. Sets `ratio`, of the first to the other.
# shellcheck disable=SC2034 # for the caller
side_by_side() {
    local first other ratios
    notes=$(mktemp -d)
    trap 'rm -rf "$notes"' EXIT
    measure_side "$notes" "$1" "$3" 0 &
    first=$!
    measure_side "$notes" "$1" "$5" 1 &
    other=$!
    wait "$first"
    wait "$other"
    figure "$2, a second" "" "$(xargs <"$notes/0")"
    figure "$4, a second" "" "$(xargs <"$notes/1")"
    mapfile -t ratios < <(paste "$notes/0" "$notes/1" | awk '{ printf "%.3f\n", $1 / $2 }')
    ratio=$(median "${ratios[@]}")
    rm -r "$notes"
}

# Usage: measure_side FOLDER SCENARIO SETTING 0|1, in a shell of its own.
measure_side() {
    export "${3?}"
    BENCH_PORT=$((BENCH_PORT + 100 * $4))
    start_stack
    warm_up
    for ((run = 0; run < BENCH_RUNS; run++)); do
        touch "$1/$4-$run"
        await 120 "the other stack" test -e "$1/$((1 - $4))-$run"
        rate_of "$2" >>"$1/$4"
    done
}

# Usage: baseline_rate SKUS. Orders a second of baseline.pgbench, with the number of clients that suits it best.
baseline_rate() {
    local clients
    for clients in 2 4 16 32; do
        psql -Xq -v ON_ERROR_STOP=1 -f "$here/baseline.sql" "$postgres_url"
        pgbench --no-vacuum --protocol=prepared --file="$here/baseline.pgbench" --define="skus=$1" \
            --client="$clients" --time="$BENCH_BASELINE_SECONDS" "$postgres_url" | awk '$1 == "tps" { print int($3) }'
    done | sort -n | tail -n 1
    sql 'SET client_min_messages = warning; DROP SCHEMA baseline CASCADE'
}

# Usage: against_baseline SCENARIO SKUS TARGET. The two take turns, so that a slow minute hits both.
against_baseline() {
    local run theirs=() ours=() baseline rate
    warm_up
    for ((run = 0; run < BENCH_RUNS; run++)); do
        theirs+=("$(baseline_rate "$2")")
        ours+=("$(rate_of "$1")")
    done
    baseline=$(median "${theirs[@]}") rate=$(median "${ours[@]}")
    figure "baseline, orders a second" "$baseline" "of ${theirs[*]}"
    figure "Orderly, $1, a second" "$rate" "of ${ours[*]}"
    target "times the baseline" "$(calc "$rate / $baseline")" '>=' "$3"
}

# --- Figures

median() { printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"; }

# Usage: median_of_runs COMMAND..., which prints one number.
median_of_runs() {
    local run numbers=()
    for ((run = 0; run < BENCH_RUNS; run++)); do
        numbers+=("$("$@")")
    done
    median "${numbers[@]}"
}

# Usage: calc EXPRESSION [DECIMALS]
calc() { awk "BEGIN { printf \"%.${2:-2}f\", ($1) }"; }

# Usage: figure NAME VALUE [REMARK]
figure() { printf '%-52s %10s  %s\n' "$1" "$2" "${3-}"; }

# Usage: target NAME VALUE COMPARISON BOUND
target() {
    local verdict=MISSED
    [[ $(calc "$2 $3 $4" 0) == 0 ]] || verdict=met
    figure "$1" "$2" "target $3 $4: $verdict"
}

peak_memory_targets() {
    local service
    for service in "${services[@]}"; do
        target "peak RSS, MiB: $service" "$(calc "$(memory_of "$service" VmHWM) / 1024" 1)" '<' \
            "$([[ $service == gateway ]] && echo 256 || echo 64)"
    done
}
