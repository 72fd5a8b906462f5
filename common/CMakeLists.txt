add_sql_library(messaging_statements sql)
add_sql_library(messaging_migrations migrations)

file(GLOB sources CONFIGURE_DEPENDS *.c domain/*.c http/*.c tracing/*.c)
add_library(common STATIC ${sources})
target_link_libraries(common PUBLIC proto messaging_statements messaging_migrations ${NATS_LIBRARY} ${HTTP_PARSER_LIBRARY}
                                    PkgConfig::CURL Threads::Threads)
