file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(load_service STATIC ${sources})
target_link_libraries(load_service PUBLIC cli_service m)
target_link_libraries(cli_service PUBLIC load_service) # for its table of commands
embed_text(load_service report_head_html ${CMAKE_CURRENT_SOURCE_DIR}/report_head.html)
