add_service(inventory inventory)
