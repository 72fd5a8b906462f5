#include "common/http/tls.h"

#include "common/base/clock.h"
#include "common/telemetry/log.h"
#include "common/telemetry/metrics.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)

METRIC(expiry, INFRASTRUCTURE, "orderly_tls_certificate_expiry_timestamp_seconds",
       "When the certificate that this process serves ends; 0 without TLS.");

static const char *certificate_file = "", *key_file = "";

const struct setting tls_settings[] = {
    {"ORDERLY_TLS_CERT_FILE", SETTING_TEXT, &certificate_file, "",
     .help = "A PEM certificate chain. With it, every port but that of the metrics speaks only TLS. A renewed one is "
             "used within a second."},
    {"ORDERLY_TLS_KEY_FILE", SETTING_TEXT, &key_file, "", .help = "The PEM file of that certificate's key."},
    {0},
};

static bool explain(struct error *err, const char *what) {
    const unsigned long code = ERR_get_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? g_strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return error_set(err, "could not use %s: %s", what, reason ? reason : "it is not PEM");
}

static int64_t end_of(const X509 *certificate) {
    struct tm end = {0};
    return ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &end) ? SECONDS(timegm(&end)) : 0;
}

bool certificate_expiry(const char *path, int64_t *expires_at, struct error *err) {
    g_autoptr(BIO) file = BIO_new_file(path, "r");
    g_autoptr(X509) certificate = file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;
    *expires_at = certificate ? end_of(certificate) : 0;
    return certificate || explain(err, path);
}

static guint64 state_of(const char *path) {
    struct stat file = {0};
    (void)stat(path, &file);
    return file.st_ino + 31 * (guint64)(file.st_ctim.tv_sec * G_GINT64_CONSTANT(1000000000) + file.st_ctim.tv_nsec);
}

bool tls_load(struct tls *tls, struct error *err) {
    if (!*certificate_file && !*key_file)
        return true;
    tls->files = state_of(certificate_file) + 3 * state_of(key_file);
    g_autoptr(SSL_CTX) context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_default_passwd_cb_userdata(context, (char[]){""}); /* or OpenSSL would ask at the terminal */
    if (SSL_CTX_use_certificate_chain_file(context, certificate_file) != 1)
        return explain(err, "ORDERLY_TLS_CERT_FILE");
    if (SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return explain(err, "ORDERLY_TLS_KEY_FILE");
    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF); /* tickets resume a session, and cost no memory */
    SSL_CTX_set_num_tickets(context, 1);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    (void)signal(SIGPIPE, SIG_IGN);
    metric_set(&expiry, 0, end_of(SSL_CTX_get0_certificate(context)));
    tls_drop(tls);
    tls->context = g_steal_pointer(&context);
    return true;
}

void tls_reload(struct tls *tls) {
    struct error err;
    if (!tls->context || tls->files == state_of(certificate_file) + 3 * state_of(key_file))
        return;
    if (tls_load(tls, &err))
        log_info("loaded a new certificate");
    else
        log_warning("kept the old certificate", LOG_ERROR(&err));
}

void tls_drop(struct tls *tls) {
    g_clear_pointer(&tls->context, SSL_CTX_free);
}

SSL *tls_accept(const struct tls *tls, int socket) {
    if (!tls->context)
        return NULL;
    SSL *session = SSL_new(tls->context);
    if (!session || !SSL_set_fd(session, socket))
        g_error("out of memory for TLS");
    SSL_set_accept_state(session);
    return session;
}

void tls_end(SSL *session) {
    if (session && SSL_shutdown(session) < 0)
        ERR_clear_error();
    SSL_free(session);
}

static ssize_t outcome(const SSL *session, int result) {
    if (result > 0)
        return result;
    const int cause = SSL_get_error(session, result);
    ERR_clear_error();
    errno = cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE ? EAGAIN : ECONNRESET;
    return -1;
}

ssize_t tls_receive(SSL *session, int socket, void *data, size_t size) {
    return session ? outcome(session, SSL_read(session, data, (int)size)) : recv(socket, data, size, 0);
}

ssize_t tls_send(SSL *session, int socket, const void *data, size_t size) {
    return session ? outcome(session, SSL_write(session, data, (int)size)) : send(socket, data, size, MSG_NOSIGNAL);
}
