add_layer(services/order/rules USES ${PURE})
add_service(order order)
embed_sql(services_order_admin shard_statements admin/shards/sql)
