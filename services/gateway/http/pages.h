/* Serves web pages that are part of the program. */
#pragma once

/* embed_folder in cmake/embed.cmake makes lists of them, which end in {0}. */
struct embedded_file {
    const char *name; /* relative to the folder */
    const char *etag;
    const char *text;
};

/* A content security policy that allows only the page's own files, and no markup made from strings. It ends in
 * connect-src, so that further origins can be appended. */
#define PAGES_POLICY                                                                                                   \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "   \
    "frame-ancestors 'none'; require-trusted-types-for 'script'; connect-src 'self'"

struct request;

/* Responds with the named file, or with 304 or 404. The empty name stands for index.html. */
void pages_respond(struct request *request, const struct embedded_file *files, const char *name, const char *policy);
