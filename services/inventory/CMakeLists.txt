add_layer(services/inventory/rules USES ${PURE})
add_service(inventory inventory)
