# `run` takes long and needs root, so it is left to `make -f Makefile.ci test-install`.
if(NOT is_sanitized)
  add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
  set_tests_properties(installed PROPERTIES LABELS install)
endif()
