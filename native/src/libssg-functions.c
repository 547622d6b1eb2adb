/* The functions that libssg replaces. ssg installs this text as the end of libssg.c. */

/* A signal that comes before the supervisor has taken a call from the filter ends the call with EINTR, which programs
 * expect only where they wait for a pipe or a device. */
static bool was_interrupted(void) { return errno == EINTR && (idle(), settings.filtered); }

static bool can_wait(int dirfd, const char *path) {
    struct stat file;
    bool waits = fstatat(dirfd, path, &file, 0) == 0 && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode));
    errno = EINTR;
    return waits;
}

/* The body of a replacement: if permitted, it calls the original, and again while that is interrupted and worth it. */
#define FORWARD_WHILE(worth_it, permitted, failure, name, arguments) \
    for (int saved = errno; permitted;) {                            \
        errno = saved;                                               \
        __auto_type result = ORIGINAL(name) arguments;               \
        if (result != failure || !was_interrupted() || !(worth_it)) return result; \
    }                                                                \
    return failure;
#define FORWARD(permitted, name, arguments) FORWARD_WHILE(true, permitted, -1, name, arguments)
#define FORWARD_OPEN(dirfd, flags, failure, name, arguments) \
    FORWARD_WHILE(!can_wait(dirfd, path), may_open(dirfd, path, flags), failure, name, arguments)

static int stream_flags(const char *mode) {
    int access = memchr(mode, '+', strcspn(mode, ",")) ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    return mode[0] == 'r' ? access : access | O_CREAT;
}

#define READ_MODE(flags)   \
    va_list rest;          \
    va_start(rest, flags); \
    int mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0; \
    va_end(rest);

/* The functions that come in a plain and a 64-bit form. */
#define REPLACE_FAMILY(suffix)                                                                          \
    REPLACE(int, open##suffix, (const char *path, int flags, ...)) {                                    \
        READ_MODE(flags)                                                                                \
        FORWARD_OPEN(AT_FDCWD, flags, -1, open##suffix, (path, flags, mode))                            \
    }                                                                                                   \
    REPLACE(int, openat##suffix, (int dirfd, const char *path, int flags, ...)) {                       \
        READ_MODE(flags)                                                                                \
        FORWARD_OPEN(dirfd, flags, -1, openat##suffix, (dirfd, path, flags, mode))                      \
    }                                                                                                   \
    REPLACE(int, creat##suffix, (const char *path, mode_t mode)) {                                      \
        FORWARD_OPEN(AT_FDCWD, O_WRONLY | O_CREAT, -1, creat##suffix, (path, mode))                     \
    }                                                                                                   \
    REPLACE(FILE *, fopen##suffix, (const char *path, const char *mode)) {                              \
        FORWARD_OPEN(AT_FDCWD, stream_flags(mode), NULL, fopen##suffix, (path, mode))                   \
    }                                                                                                   \
    REPLACE(FILE *, freopen##suffix, (const char *path, const char *mode, FILE *stream)) {              \
        /* A failure has closed the stream, so there is no second try. */                               \
        FORWARD_WHILE(false, !path || may_open(AT_FDCWD, path, stream_flags(mode)), NULL, freopen##suffix, (path, mode, stream)) \
    }                                                                                                   \
    REPLACE(int, truncate##suffix, (const char *path, off##suffix##_t length)) {                        \
        FORWARD(may_change("truncate", AT_FDCWD, path), truncate##suffix, (path, length))               \
    }                                                                                                   \
    REPLACE(int, ftruncate##suffix, (int fd, off##suffix##_t length)) {                                 \
        FORWARD(may_truncate_open_file(fd), ftruncate##suffix, (fd, length))                            \
    }

/* What _FORTIFY_SOURCE turns an open without a mode into. */
#define REPLACE_FORTIFIED(suffix)                                                                       \
    REPLACE(int, __open##suffix, (const char *path, int flags)) {                                       \
        FORWARD_OPEN(AT_FDCWD, flags, -1, __open##suffix, (path, flags))                                \
    }                                                                                                   \
    REPLACE(int, __openat##suffix, (int dirfd, const char *path, int flags)) {                          \
        FORWARD_OPEN(dirfd, flags, -1, __openat##suffix, (dirfd, path, flags))                          \
    }

REPLACE_FAMILY()
#ifdef __GLIBC__
REPLACE_FAMILY(64)
REPLACE_FORTIFIED(_2)
REPLACE_FORTIFIED(64_2)
#endif

REPLACE(int, unlink, (const char *path)) { FORWARD(may_change("unlink", AT_FDCWD, path), unlink, (path)) }
REPLACE(int, rmdir, (const char *path)) { FORWARD(may_change("rmdir", AT_FDCWD, path), rmdir, (path)) }
REPLACE(int, remove, (const char *path)) { FORWARD(may_remove(path), remove, (path)) }
REPLACE(int, unlinkat, (int dirfd, const char *path, int flags)) {
    FORWARD(may_change(flags & AT_REMOVEDIR ? "rmdir" : "unlink", dirfd, path), unlinkat, (dirfd, path, flags))
}

REPLACE(int, rename, (const char *path, const char *to)) { FORWARD(may_rename(AT_FDCWD, path, AT_FDCWD, to, false), rename, (path, to)) }
REPLACE(int, renameat, (int dirfd, const char *path, int to_dirfd, const char *to)) {
    FORWARD(may_rename(dirfd, path, to_dirfd, to, false), renameat, (dirfd, path, to_dirfd, to))
}
#ifdef RENAME_EXCHANGE
REPLACE(int, renameat2, (int dirfd, const char *path, int to_dirfd, const char *to, unsigned flags)) {
    FORWARD(may_rename(dirfd, path, to_dirfd, to, flags & RENAME_EXCHANGE), renameat2, (dirfd, path, to_dirfd, to, flags))
}
#endif
#ifdef __APPLE__
REPLACE(int, renamex_np, (const char *path, const char *to, unsigned flags)) {
    FORWARD(may_rename(AT_FDCWD, path, AT_FDCWD, to, flags & RENAME_SWAP), renamex_np, (path, to, flags))
}
REPLACE(int, renameatx_np, (int dirfd, const char *path, int to_dirfd, const char *to, unsigned flags)) {
    FORWARD(may_rename(dirfd, path, to_dirfd, to, flags & RENAME_SWAP), renameatx_np, (dirfd, path, to_dirfd, to, flags))
}
#endif

REPLACE(int, link, (const char *path, const char *to)) { FORWARD(may_name("link", AT_FDCWD, path, AT_FDCWD, to, 0), link, (path, to)) }
REPLACE(int, linkat, (int dirfd, const char *path, int to_dirfd, const char *to, int flags)) {
    FORWARD(may_name("link", dirfd, path, to_dirfd, to, flags), linkat, (dirfd, path, to_dirfd, to, flags))
}
REPLACE(int, symlink, (const char *text, const char *path)) { FORWARD(may_change("link-to", AT_FDCWD, path), symlink, (text, path)) }
REPLACE(int, symlinkat, (const char *text, int dirfd, const char *path)) {
    FORWARD(may_change("link-to", dirfd, path), symlinkat, (text, dirfd, path))
}

typedef char *const words[];
#define FORWARD_EXEC(name, arguments) FORWARD(may_start(AT_FDCWD, path, argv), name, arguments)
REPLACE(int, execve, (const char *path, words argv, words envp)) { FORWARD_EXEC(execve, (path, argv, envp)) }
REPLACE(int, execv, (const char *path, words argv)) { FORWARD_EXEC(execv, (path, argv)) }
REPLACE(int, execvp, (const char *path, words argv)) { FORWARD_EXEC(execvp, (path, argv)) }
#ifdef __linux__
REPLACE(int, execvpe, (const char *path, words argv, words envp)) { FORWARD_EXEC(execvpe, (path, argv, envp)) }
REPLACE(int, fexecve, (int fd, words argv, words envp)) { FORWARD(may_start(fd, "", argv), fexecve, (fd, argv, envp)) }
#endif
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
REPLACE(int, execveat, (int dirfd, const char *path, words argv, words envp, int flags)) {
    FORWARD(may_start(dirfd, path, argv), execveat, (dirfd, path, argv, envp, flags))
}
#endif

/* Gathers the list of execl and its kin as argv, and what follows it in execle as envp. */
#define READ_WORDS(has_environment)                                                                   \
    va_list rest;                                                                                     \
    size_t count = 1;                                                                                 \
    va_start(rest, first);                                                                            \
    while (va_arg(rest, char *)) count++;                                                             \
    va_end(rest);                                                                                     \
    char *argv[count + 1];                                                                            \
    va_start(rest, first);                                                                            \
    for (size_t i = 0; i <= count; i++) argv[i] = i ? va_arg(rest, char *) : (char *)first;           \
    __attribute__((unused)) char *const *envp = has_environment ? va_arg(rest, char *const *) : NULL; \
    va_end(rest);

REPLACE(int, execl, (const char *path, const char *first, ...)) { READ_WORDS(false) FORWARD_EXEC(execv, (path, argv)) }
REPLACE(int, execlp, (const char *path, const char *first, ...)) { READ_WORDS(false) FORWARD_EXEC(execvp, (path, argv)) }
REPLACE(int, execle, (const char *path, const char *first, ...)) { READ_WORDS(true) FORWARD_EXEC(execve, (path, argv, envp)) }

#define REPLACE_SPAWN(name)                                                                                   \
    REPLACE(int, name, (pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,              \
                        const posix_spawnattr_t *attributes, words argv, words envp)) {                       \
        return may_start(AT_FDCWD, path, argv) ? ORIGINAL(name)(pid, path, actions, attributes, argv, envp) : EACCES; \
    }
REPLACE_SPAWN(posix_spawn)
REPLACE_SPAWN(posix_spawnp)

#ifdef __linux__
/* These open inside the C library, where only the filter sees it. They are replaced just to be tried again. */
static bool restore_template(char *name, int suffix) { return memset(name + strlen(name) - suffix - 6, 'X', 6); }

#define FORWARD_TEMPLATE(suffix, name, arguments) FORWARD_WHILE(restore_template(path, suffix), true, -1, name, arguments)
#define REPLACE_INDIRECT(bits)                                                                                          \
    REPLACE(FILE *, tmpfile##bits, (void)) { FORWARD_WHILE(true, true, NULL, tmpfile##bits, ()) }                       \
    REPLACE(int, mkstemp##bits, (char *path)) { FORWARD_TEMPLATE(0, mkstemp##bits, (path)) }                            \
    REPLACE(int, mkostemp##bits, (char *path, int flags)) { FORWARD_TEMPLATE(0, mkostemp##bits, (path, flags)) }        \
    REPLACE(int, mkstemps##bits, (char *path, int suffix)) { FORWARD_TEMPLATE(suffix, mkstemps##bits, (path, suffix)) } \
    REPLACE(int, mkostemps##bits, (char *path, int suffix, int flags)) {                                                \
        FORWARD_TEMPLATE(suffix, mkostemps##bits, (path, suffix, flags))                                                \
    }

REPLACE(DIR *, opendir, (const char *path)) { FORWARD_WHILE(true, true, NULL, opendir, (path)) }
REPLACE_INDIRECT()
#ifdef __GLIBC__
REPLACE_INDIRECT(64)
#endif
#endif
