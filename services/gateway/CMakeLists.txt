add_service(gateway gateway PkgConfig::CJOSE PkgConfig::CURL)
embed_text(gateway_service openapi_yaml ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
