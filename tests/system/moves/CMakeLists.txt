# Run by `make -f Makefile.ci test-moves`, not by ctest.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(scenario-moves ${sources} ../scenario/sharding/moves.c)
set_target_properties(scenario-moves PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(scenario-moves PRIVATE scenario_harness)
