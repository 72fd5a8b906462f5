# One simulated world runs the rules of three services, and counts the transitions that they make.
add_test_program(unit-property . unit_runner services_order_rules services_inventory_rules services_payment-callback)
target_link_options(unit-property PRIVATE LINKER:--wrap=decision_change_status)
register_test(unit-property simulation 600)
add_dependencies(unit-tests unit-property)
