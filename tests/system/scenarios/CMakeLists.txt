pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB sources CONFIGURE_DEPENDS harness/*.c)
add_library(scenario_harness STATIC ${sources})
target_compile_definitions(scenario_harness PUBLIC ORDERLY_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
embed_sql(scenario_harness scenario_statements harness/sql)
target_link_libraries(scenario_harness PUBLIC common PkgConfig::CHECK PkgConfig::CURL)
add_dependencies(scenario_harness orderly orderly-gateway orderly-order orderly-inventory orderly-payment-callback
                 orderly-timeout orderly-sandbox)

# FOLDER/*_test.c becomes the program scenario-FOLDER.
file(GLOB tests CONFIGURE_DEPENDS */*_test.c)
foreach(test ${tests})
  cmake_path(GET test PARENT_PATH folder)
  cmake_path(GET folder FILENAME part)
  if(NOT TARGET scenario-${part})
    add_executable(scenario-${part})
    set_target_properties(scenario-${part} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(scenario-${part} PRIVATE scenario_harness)
    add_test(NAME scenario-${part} COMMAND scenario-${part})
    set_tests_properties(scenario-${part} PROPERTIES LABELS scenario)
  endif()
  target_sources(scenario-${part} PRIVATE ${test})
endforeach()

target_link_libraries(scenario-operating PRIVATE services_order_rules) # for its transition table
target_sources(scenario-sharding PRIVATE sharding/moves.c)
target_sources(scenario-reconciling PRIVATE reconciling/archiving.c reconciling/steps.c sharding/moves.c)
