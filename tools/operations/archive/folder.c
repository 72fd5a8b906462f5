#include "tools/operations/archive/folder.h"

#include "common/base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define DRAFT_PREFIX ".unfinished-"

static bool fail(const char *path, struct error *err) {
    return error_set(err, "could not write to the folder %s: %s", path, g_strerror(errno));
}

static bool remove_drafts(const struct archive_folder *folder, struct error *err) {
    g_autoptr(GDir) files = g_dir_open(folder->path, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        if (g_str_has_prefix(name, DRAFT_PREFIX) && unlinkat(folder->descriptor, name, 0) != 0)
            return fail(folder->path, err);
    return true;
}

bool archive_folder_open(struct archive_folder *folder, const char *path, struct error *err) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(path, err);
    *folder = (struct archive_folder){path, descriptor};
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? error_set(err, "another run is writing to %s", path) : fail(path, err);
    g_snprintf(folder->draft, sizeof folder->draft, DRAFT_PREFIX "%016" PRIx64, (uint64_t)random_below(INT64_MAX));
    return remove_drafts(folder, err);
}

void archive_folder_drop(struct archive_folder *folder) {
    if (folder->file) {
        gzclose(folder->file);
        unlinkat(folder->descriptor, folder->draft, 0);
    }
    if (folder->path)
        close(folder->descriptor);
}

bool archive_folder_write(struct archive_folder *folder, const GString *line, struct error *err) {
    if (!folder->file) {
        folder->file_descriptor =
            openat(folder->descriptor, folder->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        folder->file = gzdopen(folder->file_descriptor, "wb");
    }
    return (folder->file && gzfwrite(line->str, line->len, 1, folder->file) == 1) || fail(folder->path, err);
}

bool archive_folder_seal(struct archive_folder *folder, const char *name, struct error *err) {
    const int at = folder->descriptor;
    return (gzflush(folder->file, Z_FINISH) == Z_OK && fsync(folder->file_descriptor) == 0 &&
            gzclose(g_steal_pointer(&folder->file)) == Z_OK && renameat(at, folder->draft, at, name) == 0 &&
            fsync(at) == 0) ||
           fail(folder->path, err);
}
