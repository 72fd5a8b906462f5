pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# FOLDER/*_test.c becomes the program unit-FOLDER, linked with what it tests.
file(GLOB tests CONFIGURE_DEPENDS */*_test.c)
foreach(test ${tests})
  cmake_path(GET test PARENT_PATH folder)
  cmake_path(GET folder FILENAME part)
  if(NOT TARGET unit-${part})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(unit-${part} unit.c ${sources})
    set_target_properties(unit-${part} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(unit-${part} PRIVATE common PkgConfig::CHECK)
    add_test(NAME unit-${part} COMMAND unit-${part})
    set_tests_properties(unit-${part} PROPERTIES LABELS unit)
  endif()
endforeach()

target_link_libraries(unit-cli PRIVATE tools)
target_link_libraries(unit-gateway PRIVATE services_gateway)
target_link_libraries(unit-inventory PRIVATE services_inventory_rules)
target_link_libraries(unit-load PRIVATE tools)
target_link_libraries(unit-order PRIVATE services_order_rules)
target_link_libraries(unit-payment PRIVATE services_payment-callback)

# One simulated world runs the rules of three services, and counts the transitions that they make.
target_link_libraries(unit-property PRIVATE services_order_rules services_inventory_rules services_payment-callback)
target_link_options(unit-property PRIVATE LINKER:--wrap=decision_change_status)

embed_text(unit-order architecture_md ${PROJECT_SOURCE_DIR}/docs/architecture.md)
target_compile_definitions(unit-cli PRIVATE SAMPLE_BILLS="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/bills")
