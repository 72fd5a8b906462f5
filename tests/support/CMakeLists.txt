# Each of these two brings a main().
add_library(unit_runner STATIC unit.c)
target_link_libraries(unit_runner PUBLIC common PkgConfig::CHECK)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/unit\\.c$")
add_library(scenario_harness STATIC ${sources})
target_compile_definitions(scenario_harness PUBLIC ORDERLY_BIN_DIR="${programs}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
embed_sql(scenario_harness scenario_statements sql)
target_link_libraries(scenario_harness PUBLIC common PkgConfig::CHECK PkgConfig::CURL)
add_dependencies(scenario_harness orderly orderly-gateway orderly-order orderly-inventory orderly-payment-callback
                 orderly-timeout orderly-sandbox)
