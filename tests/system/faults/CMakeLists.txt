foreach(plan mixed wipe rolling)
  add_test(NAME faults-${plan}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --plan ${plan} --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  set_tests_properties(faults-${plan} PROPERTIES LABELS faults TIMEOUT 400 RESOURCE_LOCK fault_ports)
endforeach()
