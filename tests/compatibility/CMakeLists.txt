# This needs libfaketime, and `npm ci` in tests/clients. `make -f Makefile.ci test` sees to both.
add_test(NAME release COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/release.test.mjs)
set_tests_properties(release PROPERTIES LABELS release TIMEOUT 300
                     ENVIRONMENT ORDERLY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
