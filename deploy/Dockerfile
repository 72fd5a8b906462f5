# From the top of the repository:
#   docker build -f deploy/Dockerfile -t orderly:dev .
#   docker build -f deploy/Dockerfile -t orderly-servers:dev --target servers .

# Any image of Debian 13, or of 12.
ARG BASE=debian:13-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages scripts/
RUN apt-get -qq update && apt-get -qq install --no-install-recommends make && scripts/install-packages build package
COPY . .
RUN make -f Makefile.ci package

FROM ${BASE} AS runtime
# A minimal Debian 13 has no useradd.
RUN echo 'orderly:x:10001:' >>/etc/group && echo 'orderly:*:10001:10001::/data:/bin/sh' >>/etc/passwd \
    && install -d -o orderly -g orderly /data

# Postgres and NATS, for development only.
FROM runtime AS servers
RUN mkdir -p /etc/postgresql-common/createcluster.d \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/orderly.conf \
    && apt-get -qq update \
    && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends postgresql nats-server \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /etc/ssl/private/*
COPY deploy/dev/start-postgres /usr/local/bin/
COPY deploy/dev/nats.conf /etc/orderly/
USER 10001:10001

# The five services, the sandbox and the `orderly` command. Name the program to run.
FROM runtime AS orderly
COPY --from=build /src/build-package/orderly_*.deb /tmp/
RUN apt-get -qq update \
    && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /tmp/orderly_*.deb \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /tmp/orderly_*.deb
USER 10001:10001
CMD ["orderly", "--help"]
