pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

add_sql_library(sandbox_statements sql)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(orderly-sandbox ${sources})
embed_text(orderly-sandbox sandbox_schema ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
embed_text(orderly-sandbox sandbox_pay_page ${CMAKE_CURRENT_SOURCE_DIR}/pay_page.html)
target_link_libraries(orderly-sandbox PRIVATE common sandbox_statements PkgConfig::CURL PkgConfig::SQLITE)
