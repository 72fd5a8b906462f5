add_layer(common/base LIBRARIES PkgConfig::CORE Threads::Threads)

add_layer(common/postgres USES common/base LIBRARIES PkgConfig::LIBPQ)
add_layer(common/protobuf USES common/base)
add_layer(common/telemetry USES common/base)

add_layer(common/http USES common/base common/telemetry LIBRARIES llhttp PkgConfig::CURL)

set(below common/base common/postgres common/protobuf common/telemetry common/http proto)
add_layer(common/messaging USES ${below} LIBRARIES ${NATS_LIBRARY})
embed_sql(common_messaging messaging_statements messaging/sql)
embed_sql(common_messaging messaging_migrations messaging/migrations)
embed_sql(common_messaging timeline_statements messaging/timeline/sql)
embed_sql(common_messaging timeline_migrations messaging/timeline/migrations)

list(APPEND below common/messaging)
add_layer(common/jobs USES ${below})

list(APPEND below common/jobs)
add_layer(common/service USES ${below})

# The domain is pure, so that rules can use it. Its handlers/ are those that every service has.
list(APPEND below common/service common/domain)
add_layer(common/domain USES common/base common/protobuf proto)
add_layer(common/domain/handlers USES ${below})
find_library(CSV_LIBRARY csv REQUIRED)
add_layer(common/domain/import USES common/base common/domain LIBRARIES ${CSV_LIBRARY} m)

# What the layers of services and tools may use.
set(PURE common/base common/domain PARENT_SCOPE)
set(COMMON ${below} common/domain/handlers common/domain/import PARENT_SCOPE)
add_library(common INTERFACE)
target_link_libraries(common INTERFACE common_domain_handlers)
