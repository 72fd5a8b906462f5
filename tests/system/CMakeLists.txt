set(here ${CMAKE_CURRENT_SOURCE_DIR})

foreach(folder buying crowds operating outages paying reconciling sales sharding staff)
  add_test_program(scenario-${folder} scenarios/${folder} scenario_harness)
  register_test(scenario-${folder} scenario 1500)
endforeach()
target_link_libraries(scenario-operating PRIVATE services_order_rules) # for its transition table
target_sources(scenario-reconciling PRIVATE scenarios/sharding/moves.c)

add_test_program(scenario-cli cli unit_runner scenario_harness)
register_test(scenario-cli scenario 1500)

add_test_program(scenario-crash-points crash_points scenario_harness)
if(ORDERLY_CRASH_POINTS)
  register_test(scenario-crash-points crash-points 1500)
endif()

# Makefile.ci runs these two, as test-clusters and test-moves.
add_test_program(scenario-clusters clusters unit_runner scenario_harness)
add_test_program(scenario-moves moves scenario_harness)
target_sources(scenario-moves PRIVATE scenarios/sharding/moves.c)

foreach(plan mixed wipe rolling)
  register_test(faults-${plan} faults 400 ${here}/faults/run --plan ${plan})
endforeach()
register_test(faults-grow faults 400 ${here}/faults/run --plan grow --rate 100)
set_tests_properties(faults-mixed faults-wipe faults-rolling PROPERTIES RESOURCE_LOCK fault_run)
# It bounds how long a move keeps buyers waiting, so no other test may take the cores from it.
set_tests_properties(faults-grow PROPERTIES RUN_SERIAL ON)
register_test(sabotage-edits faults 60 node ${here}/faults/sabotage.js --dry-run)

register_test(layers layers 120 ${here}/layers/run ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}/generated/layers.cmake)

# FOLDER/NAME.test.js becomes the test LABEL-NAME.
function(register_node_tests folder label timeout_seconds)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.test.js)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    register_node_test(${label}-${name} ${label} ${timeout_seconds} ${file})
  endforeach()
endfunction()

register_node_tests(browser browser 600)
register_node_tests(clients client 180)
register_node_tests(hosting hosting 180)
register_node_tests(providers provider 180)
register_test(client-types client 180 npm --prefix ${here}/.. run --silent types:client)

# alerts.test.js waits out the rules' real thresholds, so it is left to `make -f Makefile.ci test-alerts`.
register_test(monitoring-rules monitoring 180 promtool test rules ${here}/monitoring/rules.test.yml)
register_node_test(monitoring-scrape monitoring 180 monitoring/scrape.test.js)

# install/run takes long and needs root, so it is left to `make -f Makefile.ci test-install`.
if(NOT is_sanitized)
  register_test(installed install 180 ${here}/install/installed ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
endif()
