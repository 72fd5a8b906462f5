pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
set(programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Builds the C files of FOLDER into the program NAME. Further arguments are libraries.
function(add_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# Has ctest run a command, or else the program NAME, against this build's programs.
# The exit status 77 says that nothing failed, but that something was skipped.
function(register_test name label timeout_seconds)
  set(command ${ARGN})
  if(NOT command)
    set(command ${name})
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT ${timeout_seconds} SKIP_RETURN_CODE 77
                       ENVIRONMENT ORDERLY_BIN_DIR=${programs})
endfunction()

# These need `npm ci` in this folder, which `make -f Makefile.ci test` runs.
function(register_node_test name label timeout_seconds file)
  cmake_path(ABSOLUTE_PATH file)
  register_test(${name} ${label} ${timeout_seconds} node --test-reporter=spec ${file})
  # Node exits with 0 after a skip, and tells of it only in its summary.
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION " fail 0\n[^ ]+ cancelled 0\n[^ ]+ skipped [1-9]")
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(simulation)
add_subdirectory(system)
register_node_test(release release 300 compatibility/release.test.js)
