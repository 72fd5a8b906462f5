find_program(PROTOC_C protoc-c REQUIRED)
pkg_get_variable(protobuf_c_includes libprotobuf-c includedir)

set(out ${PROJECT_BINARY_DIR}/generated/proto)
file(MAKE_DIRECTORY ${out})
file(GLOB protos CONFIGURE_DEPENDS *.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})

foreach(proto ${protos})
  cmake_path(GET proto STEM stem)
  list(APPEND generated ${out}/${stem}.pb-c.c ${out}/${stem}.pb-c.h)
  if(NOT stem STREQUAL events)
    file(STRINGS ${proto} declarations REGEX "^message ")
    list(APPEND messages ${declarations})
  endif()
endforeach()

# Lets the macros of common/protobuf/pb.h find a message's descriptor from its type name.
foreach(message ${messages})
  string(REGEX REPLACE "^message ([A-Za-z]+).*" "\\1" type "${message}")
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" snake ${type})
  string(TOLOWER ${snake} snake)
  string(APPEND descriptors "#define DESCRIPTOR_OF_${type} ${snake}__descriptor\n")
endforeach()
file(CONFIGURE OUTPUT ${out}/descriptors.h CONTENT "#pragma once\n${descriptors}")

add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC_C} -I${CMAKE_CURRENT_SOURCE_DIR} -I${protobuf_c_includes} --c_out=${out} ${protos}
  DEPENDS ${protos})

add_layer(proto LIBRARIES PkgConfig::CORE)
target_sources(proto PRIVATE ${generated})
target_compile_options(proto PRIVATE -w)
target_include_directories(proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
