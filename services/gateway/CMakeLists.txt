pkg_check_modules(QRENCODE REQUIRED IMPORTED_TARGET libqrencode)

add_service(gateway gateway PkgConfig::CJOSE PkgConfig::CURL PkgConfig::QRENCODE)
embed_text(gateway_service openapi_yaml ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
embed_folder(gateway_service console_pages ${CMAKE_CURRENT_SOURCE_DIR}/console/pages)
embed_folder(gateway_service demo_pages ${CMAKE_CURRENT_SOURCE_DIR}/demo/pages)
