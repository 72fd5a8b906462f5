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

# Adds FOLDER/*.sql to `target`. FOLDER.h declares NAME[], every file in the order of their names, and for a file such
# as lock_orders.sql also `const struct sql sql_lock_orders`.
function(embed_sql target name folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.sql)
  set(header "#include \"common/postgres/sql.h\"\nextern const struct sql *const ${name}[];\n")
  foreach(file ${files})
    cmake_path(GET file STEM stem)
    file_as_c_array(${file} bytes)
    string(APPEND header "extern const struct sql sql_${stem};\n")
    string(APPEND source "const struct sql sql_${stem} = {\"${stem}\", (const char[])${bytes}};\n")
    string(APPEND all "&sql_${stem}, ")
  endforeach()
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_generated_source(${target} ${folder} "${header}" "${source}const struct sql *const ${name}[] = {${all}0};\n")
endfunction()
