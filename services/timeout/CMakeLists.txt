add_service(timeout timeout)
