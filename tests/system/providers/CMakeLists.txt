# These need `npm ci` in this folder and in tests/clients, which `make -f Makefile.ci test` runs.
file(GLOB tests CONFIGURE_DEPENDS *.test.js)
foreach(test ${tests})
  cmake_path(GET test STEM name)
  add_test(NAME provider-${name} COMMAND node --test-reporter=spec ${test})
  set_tests_properties(provider-${name} PROPERTIES LABELS provider TIMEOUT 180
                       ENVIRONMENT ORDERLY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
