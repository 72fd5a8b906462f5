# A layer is a folder, built as one library, that may include only itself and the layers that it names.
# CONTRIBUTING.md draws them.

# Sets `out` to the innermost of `layers` that holds the path.
function(find_layer path out)
  while(path MATCHES / AND NOT path IN_LIST layers)
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${out} ${path} PARENT_SCOPE)
endfunction()

# add_layer(FOLDER [USES layer...] [LIBRARIES library...])
# FOLDER is relative to the project, and its target is that path with _ for /. A layer can lie inside another.
# Only layers that are declared already can be used, so there is no cycle.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  get_property(layers GLOBAL PROPERTY layers)
  foreach(used ${arg_USES})
    if(NOT used IN_LIST layers)
      message(FATAL_ERROR "${folder} cannot use ${used}, which is no layer below it")
    endif()
    if(used MATCHES "^services/[^/]+")
      set(service ${CMAKE_MATCH_0})
      if(NOT folder MATCHES "^${service}(/|$)" AND NOT (folder MATCHES "^tools/" AND used MATCHES "/(admin|providers)$"))
        message(FATAL_ERROR "${folder} cannot use ${used}: a service is open only to tools, through its admin/")
      endif()
    endif()
  endforeach()

  set_property(GLOBAL APPEND PROPERTY layers ${folder})
  set_property(GLOBAL APPEND_STRING PROPERTY layer_rules "set(uses_${folder} ${folder} ${arg_USES})\n")

  string(REPLACE / _ target ${folder})
  list(TRANSFORM arg_USES REPLACE / _)
  add_library(${target} STATIC)
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  add_dependencies(${target} check-includes)
endfunction()

# Builds the program NAME from the main.c of a layer. Further arguments are libraries to link first.
function(add_program name folder)
  string(REPLACE / _ target ${folder})
  add_executable(${name} ${PROJECT_SOURCE_DIR}/${folder}/main.c)
  target_link_libraries(${name} PRIVATE ${ARGN} ${target})
endfunction()

# add_service(NAME PREFIX [USES layer...])
# The layers that each service has: rules/ if it is there, store/, admin/, and the rest, which may also use USES.
# Its SQL becomes PREFIX_statements, PREFIX_migrations and PREFIX_admin_statements.
function(add_service name prefix)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" USES)
  set(here services/${name})
  set(below ${COMMON})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${here}/rules)
    list(APPEND below ${here}/rules)
  endif()
  add_layer(${here}/store USES ${below})
  embed_sql(services_${name}_store ${prefix}_statements store/sql)
  embed_sql(services_${name}_store ${prefix}_migrations store/migrations)
  add_layer(${here}/admin USES ${below} ${here}/store)
  embed_sql(services_${name}_admin ${prefix}_admin_statements admin/sql)
  add_layer(${here} USES ${below} ${here}/store ${arg_USES})
  add_program(orderly-${name} ${here} ${FAST_ALLOCATOR})
endfunction()

# Gives each source to its innermost layer, and has the build check the includes. Call it after the last layer.
function(finish_layers)
  get_property(layers GLOBAL PROPERTY layers)
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS common/*.[ch] services/*.[ch] tools/*.[ch])
  foreach(file ${files})
    find_layer(${file} layer)
    string(REPLACE / _ target ${layer})
    if(NOT layer IN_LIST layers)
      message(FATAL_ERROR "${file} is in no layer")
    elseif(NOT file MATCHES "/main\\.c$")
      target_sources(${target} PRIVATE ${file})
    endif()
  endforeach()

  get_property(rules GLOBAL PROPERTY layer_rules)
  set(declared ${PROJECT_BINARY_DIR}/generated/layers.cmake)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  file(CONFIGURE OUTPUT ${declared} CONTENT "set(layers ${layers})\nset(files ${files})\n${rules}" @ONLY)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -D DECLARED=${declared} -D ROOT=${PROJECT_SOURCE_DIR} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${declared} ${script}
    COMMENT "Checking what each layer includes")
  add_custom_target(check-includes DEPENDS includes.checked)
endfunction()
