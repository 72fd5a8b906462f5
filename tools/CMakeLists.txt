pkg_check_modules(FILE_FORMATS REQUIRED IMPORTED_TARGET libzip sqlite3 zlib)

add_layer(tools/development/sandbox USES ${COMMON} LIBRARIES PkgConfig::FILE_FORMATS)
embed_sql(tools_development_sandbox sandbox_statements development/sandbox/sql)
embed_text(tools_development_sandbox sandbox_schema ${CMAKE_CURRENT_SOURCE_DIR}/development/sandbox/schema.sql)
embed_text(tools_development_sandbox sandbox_pay_page ${CMAKE_CURRENT_SOURCE_DIR}/development/sandbox/pay_page.html)
add_program(orderly-sandbox tools/development/sandbox ${FAST_ALLOCATOR})

set(below ${COMMON} services/payment-callback/providers)
foreach(service gateway order inventory payment-callback timeout)
  list(APPEND below services/${service}/admin)
endforeach()
add_layer(tools/operations USES ${below} LIBRARIES services_payment-callback PkgConfig::FILE_FORMATS m)
embed_sql(tools_operations migrate_statements operations/migrate/sql)
embed_sql(tools_operations doctor_statements operations/doctor/sql)
embed_sql(tools_operations spool_statements operations/reconcile/sql)

add_layer(tools/development USES ${below} tools/operations)
embed_text(tools_development report_head_html ${CMAKE_CURRENT_SOURCE_DIR}/development/load/report_head.html)

add_layer(tools/orderly USES ${below} tools/operations tools/development)
add_program(orderly tools/orderly ${FAST_ALLOCATOR})
