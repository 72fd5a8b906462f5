# What talks to providers needs neither Postgres nor NATS, and the `orderly` command links it too.
file(GLOB_RECURSE provider_sources CONFIGURE_DEPENDS providers/*.c)
add_library(payment_providers STATIC ${provider_sources})
target_link_libraries(payment_providers PUBLIC common PkgConfig::CURL)

add_service(payment-callback payment payment_providers)
get_target_property(sources payment_service SOURCES)
list(REMOVE_ITEM sources ${provider_sources})
set_target_properties(payment_service PROPERTIES SOURCES "${sources}")
