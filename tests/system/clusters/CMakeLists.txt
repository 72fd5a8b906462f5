pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# Run by `make -f Makefile.ci test-clusters`, not by ctest.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(scenario-clusters ${sources} ../unit/unit.c)
set_target_properties(scenario-clusters PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(scenario-clusters PRIVATE scenario_harness)
