#include "tools/development/up/stack.h"

#include "tools/operations/schemas.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOCK_FILE "lock"
#define FORMAT_FILE "format"
#define FORMAT "1"

const char *stack_default_dir(struct arena *arena) {
    return stack_path(arena, g_get_user_state_dir(), "orderly");
}

const char *stack_path(struct arena *arena, const char *dir, const char *name) {
    return arena_defer(arena, g_free, g_build_filename(dir, name, NULL));
}

bool stack_make_folder(const char *path, struct error *err) {
    return g_mkdir_with_parents(path, 0700) == 0 ||
           error_set(err, "could not make %s: %s. Choose another folder with --dir", path, g_strerror(errno));
}

bool stack_lock(const char *dir, struct error *err) {
    if (!stack_make_folder(dir, err))
        return false;
    g_autofree char *path = g_build_filename(dir, LOCK_FILE, NULL);
    const int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600); /* closing it would unlock it */
    if (file < 0)
        return error_set(err, "could not write in %s: %s. Choose another folder with --dir", dir, g_strerror(errno));
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(file, F_SETLK, &lock) == 0)
        return true;
    if (fcntl(file, F_GETLK, &lock) != 0)
        return error_set(err, "could not lock %s: %s. Choose another folder with --dir", path, g_strerror(errno));
    return error_set(err, "`orderly up` is already running in %s, as pid %d. Stop it, or give another --dir and --port",
                     dir, lock.l_pid);
}

static bool is_of_known_format(const char *dir, struct error *err) {
    g_autofree char *path = g_build_filename(dir, FORMAT_FILE, NULL), *format = NULL;
    return !g_file_get_contents(path, &format, NULL, NULL) || strcmp(g_strstrip(format), FORMAT) == 0 ||
           error_set(err,
                     "%s is not " FORMAT
                     ", so this release cannot use the folder. Run the one that made it, or choose another --dir",
                     path);
}

bool stack_mark_format(const char *dir, struct error *err) {
    return is_of_known_format(dir, err) && stack_write(dir, FORMAT_FILE, FORMAT "\n", true, err);
}

bool stack_exists(const char *dir) {
    g_autofree char *path = g_build_filename(dir, STACK_SETTINGS, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool stack_require_running(const char *dir, struct error *err) {
    g_autofree char *path = g_build_filename(dir, LOCK_FILE, NULL);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno != ENOENT)
        return error_set(err, "could not read %s: %s. Run this as the user who ran `up`", path, g_strerror(errno));
    struct flock lock = {.l_type = F_WRLCK};
    const bool is_locked = file >= 0 && fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (file >= 0)
        close(file);
    return is_locked || error_set(err, "no stack is running in %s. Start one with `orderly up --dir %s`", dir, dir);
}

bool stack_write(const char *dir, const char *name, const char *text, bool durable, struct error *err) {
    g_autofree char *path = g_build_filename(dir, name, NULL);
    g_autoptr(GError) failure = NULL;
    const GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | (durable ? G_FILE_SET_CONTENTS_DURABLE : 0);
    return g_file_set_contents_full(path, text, -1, flags, 0600, &failure) || error_set(err, "%s", failure->message);
}

bool stack_write_json(const char *dir, const char *name, const json_t *json, bool durable, struct error *err) {
    g_autofree char *text = json_dumps(json, JSON_INDENT(2));
    return stack_write(dir, name, text, durable, err);
}

json_t *stack_read_json(const char *dir, const char *name, struct error *err) {
    g_autofree char *path = g_build_filename(dir, name, NULL);
    json_error_t failure;
    json_t *json = json_load_file(path, 0, &failure);
    if (!json && json_error_code(&failure) == json_error_cannot_open_file)
        error_set(err, "%s", failure.text);
    else if (!json) /* jansson's message could quote a secret */
        error_set(err, "%s is damaged at line %d", path, failure.line);
    return json;
}

static void forget_setting(const char *name) {
    g_autofree char *file_variable = g_strconcat(name, "_FILE", NULL);
    g_unsetenv(file_variable);
    g_unsetenv(name);
}

bool stack_adopt_settings(const char *dir, struct error *err) {
    if (!is_of_known_format(dir, err))
        return false;
    json_auto_t *settings = stack_read_json(dir, STACK_SETTINGS, err);
    if (!settings)
        return error_wrap(err, "found no stack in %s, where `orderly up --dir` makes one", dir);
    for (const struct setting *setting = order_url_settings(); setting->name; setting++)
        forget_setting(setting->name); /* another stack may have more databases */
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);
        forget_setting(name);
        g_setenv(name, member_text(settings, name), true);
    }
    return true;
}
