# These need `npm ci` in this folder, which `make -f Makefile.ci test` runs.
add_test(NAME client-types COMMAND npm run --silent types:client WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(client-types PROPERTIES LABELS client)

file(GLOB tests CONFIGURE_DEPENDS *.test.js)
foreach(test ${tests})
  cmake_path(GET test STEM name)
  add_test(NAME client-${name} COMMAND node --test-reporter=spec ${test})
  set_tests_properties(client-${name} PROPERTIES LABELS client TIMEOUT 180
                       ENVIRONMENT ORDERLY_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
