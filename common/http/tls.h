/* TLS for a server's connections, with a certificate that is read again when its files change. */
#pragma once

#include "common/base/settings.h"

#include <glib.h>
#include <openssl/types.h>
#include <sys/types.h>

extern const struct setting tls_settings[];

/* Starts as {0}, which is plain HTTP. */
struct tls {
    SSL_CTX *context;
    guint64 files; /* changes with them */
};

/* Does nothing unless the settings name a certificate. */
MUST_CHECK bool tls_load(struct tls *tls, struct error *err);
/* If the new files cannot be used, the old certificate stays. */
void tls_reload(struct tls *tls);
void tls_drop(struct tls *tls);

/* NULL for plain HTTP. */
SSL *tls_accept(const struct tls *tls, int socket);
/* Says goodbye, and frees it. Accepts NULL. */
void tls_end(SSL *session);
/* Like recv and send, for either kind of connection. */
ssize_t tls_receive(SSL *session, int socket, void *data, size_t size);
ssize_t tls_send(SSL *session, int socket, const void *data, size_t size);

/* When the first certificate in a PEM file ends. */
MUST_CHECK bool certificate_expiry(const char *path, int64_t *expires_at, struct error *err);
