# Holds each Pod's namespaces.
ARG BASE
FROM ${BASE}
USER 65535:65535
ENTRYPOINT ["sleep", "infinity"]
