#include "services/payment-callback/providers/alipay/gateway.h"

/* The MD5 of the issuer's name, last attribute first, followed by the serial number in decimal. */
static const char *name_of(struct arena *arena, const X509 *certificate) {
    BIO *text = BIO_new(BIO_s_mem());
    BIGNUM *serial = ASN1_INTEGER_to_BN(X509_get0_serialNumber(certificate), NULL);
    char *decimal = BN_bn2dec(serial), *data = NULL;
    X509_NAME_print_ex(text, X509_get_issuer_name(certificate), 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    BIO_puts(text, decimal);
    const long size = BIO_get_mem_data(text, &data);
    char *name = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)data, (gsize)size);
    OPENSSL_free(decimal);
    BN_free(serial);
    BIO_free(text);
    return arena_defer(arena, g_free, name);
}

static bool is_signed_with_rsa(const X509 *certificate) {
    int algorithm = NID_undef;
    return certificate && OBJ_find_sigid_algs(X509_get_signature_nid(certificate), NULL, &algorithm) &&
           algorithm == NID_rsaEncryption;
}

bool alipay_name_certificates(struct arena *arena, struct alipay *alipay, const char *app_cert, const char *root_cert,
                              struct error *err) {
    alipay->app_cert_sn = alipay->root_cert_sn = "";
    if (!*app_cert && !*root_cert)
        return true;
    public_key_list ours = {0}, roots = {0};
    if (!rsa_read_public_keys(arena, "ORDERLY_ALIPAY_APP_CERT", app_cert, &ours, err) ||
        !rsa_read_public_keys(arena, "ORDERLY_ALIPAY_ROOT_CERT", root_cert, &roots, err))
        return false;
    if (!ours.at[0].certificate || !ours.at[0].key || EVP_PKEY_eq(ours.at[0].key, alipay->private_key) != 1)
        return error_set(err, "ORDERLY_ALIPAY_APP_CERT must be the certificate of ORDERLY_ALIPAY_PRIVATE_KEY");
    alipay->app_cert_expires_at = rsa_keys_expire_at((public_key_list){ours.at, 1});
    alipay->app_cert_sn = name_of(arena, ours.at[0].certificate);

    GString *names = arena_string(arena);
    EACH (root, roots)
        if (is_signed_with_rsa(root->certificate))
            g_string_append_printf(names, "%s%s", names->len ? "_" : "", name_of(arena, root->certificate));
    alipay->root_cert_sn = names->str;
    return names->len > 0 || error_set(err, "ORDERLY_ALIPAY_ROOT_CERT holds no certificate that is signed with RSA");
}
