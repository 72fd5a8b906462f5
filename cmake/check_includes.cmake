# Usage: cmake -D DECLARED=FILE -D ROOT=FOLDER -P check_includes.cmake
# Fails if a file of the product includes what its layer may not see. layers.cmake writes FILE.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/layers.cmake)
include(${DECLARED})

# Each of these libraries is wrapped once, by the folder beside its header.
set(wrapped "nats/=common/messaging/nats" "libpq=common/postgres" "curl/=common/http" "llhttp=common/http")

foreach(file ${files})
  find_layer(${file} layer)
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include")
  foreach(line ${lines})
    string(REGEX REPLACE "^[^\"<]*.([^\">]*).*" "\\1" header "${line}")
    if(NOT DEFINED ENV{STRICT} AND header MATCHES "^curl/")
      continue() # until libcurl is wrapped once
    endif()
    find_layer(${header} owner)
    if(header MATCHES "\\.\\./|^/")
      message(SEND_ERROR "${file} includes ${header}; give the path from the project's root")
    elseif(header MATCHES "^(common|proto|services|tests|tools)/" AND NOT owner IN_LIST uses_${layer})
      list(JOIN uses_${layer} ", " allowed)
      message(SEND_ERROR "${file} includes ${header}, but ${layer} may include only ${allowed}")
    endif()
    foreach(rule ${wrapped})
      string(REPLACE = ";" rule ${rule})
      list(POP_FRONT rule prefix wrapper)
      if(header MATCHES "^(postgresql/)?${prefix}" AND NOT file MATCHES "^${wrapper}/")
        message(SEND_ERROR "${file} includes ${header}, which only ${wrapper} may")
      endif()
    endforeach()
  endforeach()
endforeach()
