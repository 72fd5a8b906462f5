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
function(register_test name label timeout_seconds)
  set(command ${ARGN})
  if(NOT command)
    set(command ${name})
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT ${timeout_seconds}
                       ENVIRONMENT ORDERLY_BIN_DIR=${programs})
endfunction()

# These need `npm ci` in this folder, which `make -f Makefile.ci test` runs.
function(register_node_test name label timeout_seconds file)
  cmake_path(ABSOLUTE_PATH file)
  register_test(${name} ${label} ${timeout_seconds} node --test-reporter=spec ${file})
endfunction()

add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(simulation)
add_subdirectory(system)
register_node_test(release release 300 compatibility/release.test.js)
