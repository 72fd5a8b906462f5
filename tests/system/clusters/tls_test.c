#include "tests/system/clusters/sale.h"
#include "tests/system/clusters/servers.h"

#include <unistd.h>

#define NEW_CERTIFICATE "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"

static void make_certificate(const char *name, const char *authority, const char *host) {
    server_user_runs(NEW_CERTIFICATE " -subj /CN=%s -keyout %s.key -out %s.pem -CA %s.pem -CAkey %s.key"
                                     " -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:%s",
                     name, name, name, authority, authority, host);
}

static void make_certificates(void) {
    server_user_runs(NEW_CERTIFICATE " -subj /CN=ours -keyout ours.key -out ours.pem");
    server_user_runs(NEW_CERTIFICATE " -subj /CN=theirs -keyout theirs.key -out theirs.pem");
    make_certificate("server", "ours", "localhost");
    make_certificate("client", "ours", "client.invalid");
    make_certificate("stranger", "theirs", "localhost");
}

static struct server *nats_presenting(const char *certificate, int port) {
    return nats_started(text("nats-%s", certificate), port,
                        text("authorization { user: orderly, password: " PASSWORD " }\n"
                             "tls { cert_file: %s.pem, key_file: %s.key, ca_file: ours.pem, verify: true }",
                             certificate, certificate));
}

static const char *nats_settings(int port) {
    return text("ORDERLY_UP_NATS_URL=tls://orderly:" PASSWORD "@localhost:%d ORDERLY_NATS_CA_FILE=%s "
                "ORDERLY_NATS_CERT_FILE=%s ORDERLY_NATS_KEY_FILE=%s",
                port, server_path("ours.pem"), server_path("client.pem"), server_path("client.key"));
}

static const char *verifying_url(int port, const char *authority) {
    return text("postgresql://postgres:" PASSWORD
                "@localhost:%d/?sslmode=verify-full&sslrootcert=%s&sslcert=%s&sslkey=%s",
                port, server_path(authority), server_path("client.pem"), server_path("client.key"));
}

static struct outcome migrating_through(const char *url) {
    return RUN(WORDS("migrate"), WORDS(text("ORDERLY_TIMEOUT_DATABASE_URL=%s", url)));
}

UNIT(both_servers_demand_tls_a_certificate_and_a_password) {
    make_certificates();
    EXPECT(chown(server_path("client.key"), geteuid(), getegid()) == 0); /* libpq reads no other user's key */
    const char *rules = server_file("hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n");
    const int port = postgres_started(text("--ssl=on --ssl_cert_file=../server.pem --ssl_key_file=../server.key "
                                           "--ssl_ca_file=../ours.pem --hba_file='%s'",
                                           rules))
                         ->port;
    expect_complaint(migrating_through(postgres_url(port)), "certificate");
    expect_complaint(migrating_through(verifying_url(port, "theirs.pem")), "certificate verify failed");

    struct server *nats = nats_presenting("server", spare_port());
    shop_opens("ORDERLY_UP_POSTGRES_URL=%s %s", verifying_url(port, "ours.pem"), nats_settings(nats->port));
    sale_ends_well(sale_begins("kettle"));
    struct sale *sale = sale_begins("teapot");
    server_restarts(nats);
    sale_ends_well(sale);
}

static int count_in(const char *haystack, const char *needle) {
    int count = 0;
    for (; (haystack = strstr(haystack, needle)); haystack++)
        count++;
    return count;
}

/* A service that accepted the server would connect once and declare its stream. */
static void expect_refused_by_client(struct server *impostor, const char *sign_of_a_try) {
    const int tries = 5 * (int)json_array_size(value_at(shop->stack->status, "processes"));
    EVENTUALLY(count_in(server_file_content(text("%s.log", impostor->name)), sign_of_a_try) > tries, "nobody tried %s",
               impostor->name);
    EXPECT(!g_file_test(server_path(text("%s/jetstream/$G/streams/orderly-inventory", impostor->name)),
                        G_FILE_TEST_EXISTS));
    expect_problem(ordering(shop, "ada", "kettle", 1), 503, "unavailable");
    server_dies(impostor);
}

UNIT(a_broker_that_cannot_prove_its_name_is_not_used) {
    make_certificates();
    struct server *nats = nats_presenting("server", spare_port());
    shop_opens("%s", nats_settings(nats->port));
    EXPECT(g_file_test(server_path("nats-server/jetstream/$G/streams/orderly-inventory"), G_FILE_TEST_EXISTS));
    server_dies(nats);
    expect_refused_by_client(nats_presenting("stranger", nats->port), "TLS handshake error");
    expect_refused_by_client(nats_presenting("client", nats->port), "TLS handshake error");
    expect_refused_by_client(nats_started("nats-plain", nats->port, "debug: true"), "Client connection closed");
    server_restarts(nats);
    shop_recovers(shop);
    sale_ends_well(sale_begins("kettle"));
}

UNIT(a_file_that_cannot_be_used_stops_a_service_at_its_start) {
    const char *const settings[] = {"ORDERLY_NATS_CA_FILE", "ORDERLY_NATS_CERT_FILE", "ORDERLY_NATS_KEY_FILE",
                                    "ORDERLY_NATS_CREDENTIALS_FILE"};
    const int unused = spare_port();
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        expect_complaint(program_runs("env -i ORDERLY_METRICS_LISTEN=127.0.0.1:%d ORDERLY_TIMEOUT_DATABASE_URL=%s "
                                      "ORDERLY_NATS_URL=nats://127.0.0.1:%d '%s=%s' '" ORDERLY_BIN_DIR
                                      "/orderly-timeout'",
                                      spare_port(), postgres_url(unused), unused, settings[i], server_path("missing")),
                         settings[i]);
}
