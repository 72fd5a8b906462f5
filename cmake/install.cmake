include(GNUInstallDirs)

# `orderly up` looks for the others beside itself.
install(TARGETS orderly orderly-gateway orderly-order orderly-inventory orderly-payment-callback orderly-timeout
                orderly-sandbox)
