pkg_check_modules(FILE_FORMATS REQUIRED IMPORTED_TARGET libzip sqlite3 zlib)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(cli_service STATIC ${sources} ${PROJECT_SOURCE_DIR}/services/gateway/auth/signing.c)
target_link_libraries(
  cli_service
  PUBLIC common gateway_migrations order_migrations inventory_migrations payment_migrations timeout_migrations
         payment_providers payment_statements PkgConfig::CJOSE PkgConfig::CURL PkgConfig::FILE_FORMATS ${CSV_LIBRARY})

# sql/archive/orders becomes archive_orders_statements.h.
foreach(folder archive/inventory archive/orders archive/payment migrate reconcile/inventory reconcile/orders
               reconcile/outbox reconcile/payment reconcile/spool shard token)
  string(REPLACE / _ name ${folder}_statements)
  add_sql_library(${name} sql/${folder})
  target_link_libraries(cli_service PUBLIC ${name})
endforeach()

add_executable(orderly main.c)
target_link_libraries(orderly PRIVATE cli_service)
