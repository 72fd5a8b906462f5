# FOLDER becomes the program unit-FOLDER. Further arguments are the layers that it tests.
function(add_unit_tests folder)
  add_test_program(unit-${folder} ${folder} unit_runner ${ARGN})
  register_test(unit-${folder} unit 600)
  add_dependencies(unit-tests unit-${folder})
endfunction()

pkg_check_modules(CJOSE REQUIRED IMPORTED_TARGET cjose) # signs tokens independently
add_custom_target(unit-tests)
add_unit_tests(common)
add_unit_tests(gateway services_gateway PkgConfig::CJOSE)
add_unit_tests(inventory services_inventory_rules)
add_unit_tests(load tools_development)
add_unit_tests(operations tools_operations)
add_unit_tests(order services_order_rules)
add_unit_tests(payment services_payment-callback)
add_unit_tests(routing services_gateway services_inventory services_order services_payment-callback services_timeout)

embed_text(unit-order architecture_md ${PROJECT_SOURCE_DIR}/docs/architecture.md)
target_compile_definitions(unit-operations PRIVATE SAMPLE_BILLS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/bills")

add_subdirectory(fuzz)
