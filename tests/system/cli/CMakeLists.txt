pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(scenario-cli ${sources} ../unit/unit.c)
set_target_properties(scenario-cli PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_definitions(scenario-cli PRIVATE README_PATH="${PROJECT_SOURCE_DIR}/README.md")
target_link_libraries(scenario-cli PRIVATE scenario_harness)
add_test(NAME scenario-cli COMMAND scenario-cli)
set_tests_properties(scenario-cli PROPERTIES LABELS scenario)
