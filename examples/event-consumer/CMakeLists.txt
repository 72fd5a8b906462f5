# Outside this tree, compile main.c with what protoc-c makes of proto/events.proto, and link nats and protobuf-c.
add_executable(example-event-consumer main.c)
target_link_libraries(example-event-consumer PRIVATE proto ${NATS_LIBRARY})
