# `cpack` makes a Debian package of what install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Orderly maintainers" CACHE STRING "The package's Maintainer field: NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION "\
Orderly takes the orders behind a shop's \"buy\" button. It holds stock, takes
payments, makes refunds and closes unpaid orders, on PostgreSQL and NATS
JetStream.

This package has the five services, a sandbox payment provider and the orderly
command, which runs a local stack and manages a deployment. It starts nothing.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata") # for providers' TLS, and the time zones of bills and sheets
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "postgresql, nats-server") # for `orderly up`
include(CPack)
