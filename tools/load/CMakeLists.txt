file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(load_service STATIC ${sources})
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
target_link_libraries(load_service PUBLIC cli_service ${HTTP_PARSER_LIBRARY} m)
target_link_libraries(cli_service PUBLIC load_service) # for its table of commands
embed_text(load_service report_head_html ${CMAKE_CURRENT_SOURCE_DIR}/report_head.html)
