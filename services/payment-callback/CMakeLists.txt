set(here services/payment-callback)
add_layer(${here}/rules USES ${PURE})
add_layer(${here}/providers USES ${PURE} common/http ${here}/rules)
add_service(payment-callback payment USES ${here}/providers)
