add_service(payment-callback payment PkgConfig::CURL)
