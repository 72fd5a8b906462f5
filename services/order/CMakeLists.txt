add_service(order order)
