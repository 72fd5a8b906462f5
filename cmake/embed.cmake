# Sets `out` to the bytes of `file` as a C initializer that ends in a NUL.
function(file_as_c_array file out)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  set(${out} "{${bytes}0}" PARENT_SCOPE)
endfunction()

# Writes generated/NAME.h and NAME.c, and adds them to `target`.
function(add_generated_source target name header source)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/${name}.h CONTENT "#pragma once\n${header}" @ONLY)
  file(CONFIGURE OUTPUT ${folder}/${name}.c CONTENT "#include \"${name}.h\"\n${source}" @ONLY)
  target_sources(${target} PRIVATE ${folder}/${name}.c)
  target_include_directories(${target} SYSTEM PUBLIC ${folder})
endfunction()

# Makes `file` available as `const char NAME[]`, declared in NAME.h.
function(embed_text target name file)
  file_as_c_array(${file} bytes)
  add_generated_source(${target} ${name} "extern const char ${name}[];\n" "const char ${name}[] = ${bytes};\n")
endfunction()

# Makes the text files under `folder` available as `const struct embedded_file NAME[]`, declared in NAME.h.
function(embed_folder target name folder)
  file(GLOB_RECURSE files RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*)
  list(FILTER files EXCLUDE REGEX "(^|/)\\.|~$") # what editors leave behind
  foreach(file ${files})
    file_as_c_array(${folder}/${file} bytes)
    file(SHA1 ${folder}/${file} digest)
    string(APPEND all "{\"${file}\", \"\\\"${digest}\\\"\", (const char[])${bytes}},\n")
  endforeach()
  add_generated_source(${target} ${name}
                       "#include \"services/gateway/http/pages.h\"\nextern const struct embedded_file ${name}[];\n"
                       "const struct embedded_file ${name}[] = {${all}{0}};\n")
endfunction()

# Makes the library NAME from FOLDER/*.sql. NAME.h declares NAME[], every file in the order of their names, and
# for a file such as lock_orders.sql also `const struct sql sql_lock_orders`.
function(add_sql_library name folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.sql)
  set(header "#include \"common/sql.h\"\nextern const struct sql *const ${name}[];\n")
  foreach(file ${files})
    cmake_path(GET file STEM stem)
    file_as_c_array(${file} bytes)
    string(APPEND header "extern const struct sql sql_${stem};\n")
    string(APPEND source "const struct sql sql_${stem} = {\"${stem}\", (const char[])${bytes}};\n")
    string(APPEND all "&sql_${stem}, ")
  endforeach()
  add_library(${name} STATIC)
  add_generated_source(${name} ${name} "${header}" "${source}const struct sql *const ${name}[] = {${all}0};\n")
endfunction()

# Builds this folder as the program orderly-NAME. Everything but main.c is also the library PREFIX_service, for tests;
# sql/ becomes PREFIX_statements and migrations/ becomes PREFIX_migrations. Further arguments are libraries to link.
function(add_service name prefix)
  add_sql_library(${prefix}_statements sql)
  add_sql_library(${prefix}_migrations migrations)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
  add_library(${prefix}_service STATIC ${sources})
  target_link_libraries(${prefix}_service PUBLIC common ${prefix}_statements ${prefix}_migrations ${ARGN})
  add_executable(orderly-${name} main.c)
  target_link_libraries(orderly-${name} PRIVATE ${FAST_ALLOCATOR} ${prefix}_service)
endfunction()
