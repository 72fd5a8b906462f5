add_layer(services/order/rules USES ${PURE})
add_service(order order)
