/* The folder of gzip files. A file has its name only once it is whole and on the disk. */
#pragma once

#include "common/base/error.h"

#include <glib.h>
#include <zlib.h>

/* Starts as {0}. */
struct archive_folder {
    const char *path; /* NULL until it is open */
    int descriptor;
    gzFile file; /* the one being written, or NULL */
    int file_descriptor;
    /* Its name meanwhile. On a network disk the lock may not reach other machines, and a run that sealed another's
     * draft would remove orders that are in no file. So each run has its own. */
    char draft[64];
};

/* Locks it. It must exist: were it made here, a volume that is not mounted would go unnoticed. */
MUST_CHECK bool archive_folder_open(struct archive_folder *folder, const char *path, struct error *err);
void archive_folder_drop(struct archive_folder *folder);

/* Begins a file if there is none. */
MUST_CHECK bool archive_folder_write(struct archive_folder *folder, const GString *line, struct error *err);
MUST_CHECK bool archive_folder_seal(struct archive_folder *folder, const char *name, struct error *err);
