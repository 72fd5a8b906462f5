pkg_check_modules(FILE_FORMATS REQUIRED IMPORTED_TARGET libzip sqlite3 zlib)
find_library(CSV_LIBRARY csv REQUIRED)

add_layer(tools/development/sandbox USES ${COMMON} LIBRARIES PkgConfig::FILE_FORMATS)
embed_sql(tools_development_sandbox sandbox_statements development/sandbox/sql)
embed_text(tools_development_sandbox sandbox_schema ${CMAKE_CURRENT_SOURCE_DIR}/development/sandbox/schema.sql)
embed_text(tools_development_sandbox sandbox_pay_page ${CMAKE_CURRENT_SOURCE_DIR}/development/sandbox/pay_page.html)
add_program(orderly-sandbox tools/development/sandbox)

add_layer(tools USES ${COMMON} LIBRARIES services_gateway services_order_store services_inventory_store
          services_payment-callback services_timeout_store PkgConfig::FILE_FORMATS ${CSV_LIBRARY} m)
foreach(folder archive/inventory archive/orders archive/payment migrate reconcile/inventory reconcile/orders
               reconcile/outbox reconcile/payment reconcile/spool shard token)
  string(REPLACE / _ name ${folder}_statements)
  embed_sql(tools ${name} operations/sql/${folder})
endforeach()
embed_text(tools report_head_html ${CMAKE_CURRENT_SOURCE_DIR}/development/load/report_head.html)
add_executable(orderly orderly/main.c)
target_link_libraries(orderly PRIVATE tools)
