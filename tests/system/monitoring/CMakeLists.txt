# These need Prometheus, and `npm ci` in tests/clients. `make -f Makefile.ci test` sees to both.
# alerts.test.mjs waits out the rules' real thresholds, so it is left to `make -f Makefile.ci test-alerts`.
add_test(NAME monitoring-rules COMMAND promtool test rules ${CMAKE_CURRENT_SOURCE_DIR}/rules.test.yml)
add_test(NAME monitoring-scrape COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/scrape.test.mjs)
set_tests_properties(monitoring-rules monitoring-scrape PROPERTIES LABELS monitoring TIMEOUT 180
                     ENVIRONMENT ORDERLY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
