add_sql_library(migrate_statements sql/migrate)
add_sql_library(token_statements sql/tokens)

file(GLOB sources CONFIGURE_DEPENDS *.c archive/*.c reconcile/*.c reconcile/*/*.c sheet/*.c sku_import/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(cli_service STATIC ${sources} ${PROJECT_SOURCE_DIR}/services/gateway/auth/signing.c)
target_link_libraries(
  cli_service PUBLIC common migrate_statements token_statements gateway_migrations order_migrations
                     inventory_migrations payment_migrations timeout_migrations PkgConfig::CJOSE PkgConfig::CURL)
find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(cli_service PUBLIC ${CSV_LIBRARY} payment_providers)

pkg_check_modules(BILLS REQUIRED IMPORTED_TARGET libzip sqlite3)
target_link_libraries(cli_service PUBLIC payment_statements PkgConfig::BILLS)
foreach(part inventory orders outbox payment spool)
  add_sql_library(reconcile_${part}_statements sql/reconcile/${part})
  target_link_libraries(cli_service PUBLIC reconcile_${part}_statements)
endforeach()

file(GLOB shard_sources CONFIGURE_DEPENDS shard/*.c)
add_sql_library(shard_statements sql/shard)
target_sources(cli_service PRIVATE ${shard_sources})
target_link_libraries(cli_service PUBLIC shard_statements)

find_package(ZLIB REQUIRED)
target_link_libraries(cli_service PUBLIC ZLIB::ZLIB)
foreach(part inventory orders payment)
  add_sql_library(archive_${part}_statements sql/archive/${part})
  target_link_libraries(cli_service PUBLIC archive_${part}_statements)
endforeach()

add_executable(orderly main.c)
target_link_libraries(orderly PRIVATE cli_service)
