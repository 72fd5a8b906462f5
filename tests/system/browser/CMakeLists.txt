# These need Chromium, and `npm ci` in this folder and in tests/clients. `make -f Makefile.ci test` sees to both.
file(GLOB tests CONFIGURE_DEPENDS *.test.js)
foreach(test ${tests})
  cmake_path(GET test STEM name)
  add_test(NAME browser-${name} COMMAND node --test-reporter=spec ${test})
  set_tests_properties(browser-${name} PROPERTIES LABELS browser TIMEOUT 240
                       ENVIRONMENT ORDERLY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
