/* Managed by ssg. `ssg init` rewrites this file.
 *
 * libssg asks ssg before the C library opens, deletes, renames, links or truncates a file, or starts a program, and
 * fails the call with EACCES unless the answer lets it pass. Under ssg-seccomp it leaves the asking to the filter.
 * Each question has its own connection and memory. With no descriptor or lock kept between calls, threads, fork
 * and programs that close every descriptor need no care.
 */
#undef _FORTIFY_SOURCE   /* It would define open in the headers. */
#undef _FILE_OFFSET_BITS /* It would rename open to open64. */
#undef _TIME_BITS
#define _GNU_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
enum { O_PATH = 0, O_TMPFILE = -1, SOCK_CLOEXEC = 0, AT_EMPTY_PATH = 0 }; /* macOS has none of these. */
#else
#include <sched.h>
#include <sys/syscall.h>
#endif
#ifndef MSG_NOSIGNAL
#define MSG_NOSIGNAL 0
#endif

static const char ssg_binary[] = "@BINARY@";
static const char user_home[] = "@HOME@";
static const char daemon_socket[] = "@SOCKET@";

enum { DAEMON_WAIT_MS = 2000, EVAL_WAIT_MS = 25000, DAEMON_REST_MS = 30000 };
enum { LONGEST_PATH = 1 << 15 }; /* A directory and a path below it can together be longer than PATH_MAX. */
enum verdict { NO_ANSWER, PASS, STOP };

#ifdef __APPLE__
/* dyld sends every other image's calls to the replacement, and leaves this one's alone. */
#define REPLACE(type, name, parameters)                                                   \
    static type ssg_##name parameters;                                                    \
    __attribute__((used, section("__DATA,__interpose"))) static const struct {            \
        const void *replacement, *original;                                               \
    } interpose_##name = {(const void *)ssg_##name, (const void *)name};                  \
    static type ssg_##name parameters
#define ORIGINAL(name) name
#else
static void *find_next(void **cache, const char *name) {
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!function) __atomic_store_n(cache, function = dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
    return function;
}
#define REPLACE(type, name, parameters) type name parameters
#define ORIGINAL(name) ({ static void *next; (__typeof__(&name))find_next(&next, #name); })
#endif

/* A text that is full has lost its end and must not be sent. */
struct text {
    size_t length;
    bool full;
    char bytes[8 * LONGEST_PATH];
};

/* This is too large for the smallest thread stacks, and malloc may be what called open. */
struct scratch {
    _Alignas(16) char stack[1 << 16]; /* For ask_eval_unseen. */
    char cwd[LONGEST_PATH], named[LONGEST_PATH], resolved[LONGEST_PATH], to[LONGEST_PATH];
    struct text line;
};

/* Copied at start: a program may clear its environment, or overwrite it with a title. */
static struct {
    bool idle;     /* This library has nothing to ask in this process. */
    bool filtered; /* It runs under ssg-seccomp. */
    struct sockaddr_un address;
    char program[PATH_MAX], workspace[PATH_MAX];
    struct text env;
} settings;

static long long daemon_rests_until; /* Set when the daemon hangs, so that not every open waits for it. */

static void add(struct text *text, const char *bytes, size_t count) {
    text->full |= count >= sizeof text->bytes - text->length;
    if (text->full) return;
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

static void add_raw(struct text *text, const char *raw) { add(text, raw, strlen(raw)); }

/* Adds some JSON, then a value as a JSON string. */
static void add_string(struct text *text, const char *before, const char *value) {
    add_raw(text, before);
    add_raw(text, "\"");
    for (; *value; value++) {
        unsigned char c = (unsigned char)*value;
        if (c < ' ' || c == '"' || c == '\\') {
            const char escape[] = {'\\', 'u', '0', '0', (char)('0' + (c >> 4)), "0123456789abcdef"[c & 15]};
            add(text, escape, sizeof escape);
        } else {
            add(text, value, 1);
        }
    }
    add_raw(text, "\"");
}

static bool append(char *to, size_t size, const char *more) {
    size_t used = strlen(to), count = strlen(more) + 1;
    return used + count <= size && memcpy(to + used, more, count);
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static const char *variable(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

#ifdef __APPLE__
static bool find_program(char *path) {
    char started[PATH_MAX];
    uint32_t size = sizeof started;
    return _NSGetExecutablePath(started, &size) == 0 && realpath(started, path);
}

static bool find_directory(int fd, char *path) { return fcntl(fd, F_GETPATH, path) == 0; }

static bool supervised(void) { return false; }

static bool filtered(void) { return false; }
#else
static bool read_link(const char *link, char *path) {
    ssize_t length = readlink(link, path, PATH_MAX);
    if (length <= 0 || length == PATH_MAX) return false;
    path[length] = '\0';
    return true;
}

static bool find_program(char *path) { return read_link("/proc/self/exe", path); }

/* The kernel spells no name longer than PATH_MAX. "..." then stands for each directory below the last that it spells. */
static bool find_directory(int fd, char *path) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (read_link(link, path)) return true;
    int parent = errno == ENAMETOOLONG ? (int)syscall(SYS_openat, fd, "..", O_PATH | O_CLOEXEC) : -1;
    if (parent < 0) return false;
    bool found = find_directory(parent, path) && append(path, LONGEST_PATH, "/...");
    close(parent);
    return found;
}

static bool answers(const char *marker, int error) {
    long fd;
    while ((fd = syscall(SYS_openat, AT_FDCWD, marker, O_PATH | O_CLOEXEC)) < 0 && errno == EINTR) {}
    return fd < 0 && errno == error;
}

static bool filtered(void) { return answers("/.ssg-supervised", EBUSY); }

/* Only a supervisor that judges by this home and workspace gives this answer, and its filter cannot be left. */
static bool supervised(void) {
    static char marker[2 * PATH_MAX] = "/.ssg-supervised";
    return append(marker, sizeof marker, user_home) && append(marker, sizeof marker, ":") &&
           append(marker, sizeof marker, settings.workspace) && answers(marker, EALREADY);
}
#endif

static void load_settings(void) {
    append(settings.workspace, sizeof settings.workspace, variable("SSG_WORKSPACE", ""));
    settings.address.sun_family = AF_UNIX;
    append(settings.address.sun_path, sizeof settings.address.sun_path, variable("SSG_SOCKET", daemon_socket));

    char names[] = "@VARIABLES@", *rest;
    add_string(&settings.env, ",\"env\":{\"HOME\":", user_home);
    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const char *value = variable(name, NULL);
        if (!value) continue;
        add_string(&settings.env, ",", name);
        add_string(&settings.env, ":", value);
    }
    add_raw(&settings.env, "}}\n");
}

/* Another library's constructor may open a file before this one has run. */
__attribute__((constructor)) static void start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, load_settings);
    errno = saved;
}

static void look_around(void) {
    settings.idle = supervised();
    settings.filtered = settings.idle || filtered();
    if (settings.idle) return;
    /* ssg must not wait for its own verdict on reading the rules. */
    struct stat self, ssg;
    settings.idle = find_program(settings.program) && stat(settings.program, &self) == 0 &&
                    stat(ssg_binary, &ssg) == 0 && self.st_dev == ssg.st_dev && self.st_ino == ssg.st_ino;
}

/* It looks only when first needed, because each question to the supervisor slows the start of every program. */
static bool idle(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    start();
    pthread_once(&once, look_around);
    errno = saved;
    return settings.idle;
}

static long long now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void prepare_socket(int fd) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
#ifdef __APPLE__
    int on = 1;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
}

/* After a send or recv that failed: waits until it is worth another try. */
static bool may_retry(int fd, short event, long long deadline) {
    long long left = deadline - now_ms();
    if ((errno != EAGAIN && errno != EINTR) || left <= 0) return false;
    struct pollfd wanted = {.fd = fd, .events = event};
    poll(&wanted, 1, (int)left);
    return true;
}

/* A hook cannot prompt, and the user may have just approved the call, so an ask passes. */
static enum verdict parse_verdict(const char *answer) {
    static const char *const passing[] = {"\"allow\"", "\"log\"", "\"shadow\"", "\"ask\""};
    static const char key[] = "{\"decision\":";
    if (!starts_with(answer, key)) return STOP;
    answer += strlen(key) + strspn(answer + strlen(key), " ");
    for (size_t i = 0; i < sizeof passing / sizeof *passing; i++)
        if (starts_with(answer, passing[i])) return PASS;
    return STOP;
}

static enum verdict exchange(int fd, const struct text *line, bool end_input, long long deadline) {
    for (size_t sent = 0; sent < line->length;) {
        ssize_t count = send(fd, line->bytes + sent, line->length - sent, MSG_NOSIGNAL);
        if (count >= 0) sent += (size_t)count;
        else if (!may_retry(fd, POLLOUT, deadline)) return NO_ANSWER;
    }
    if (end_input) shutdown(fd, SHUT_WR);

    char answer[32] = "", chunk[256];
    for (size_t kept = 0;;) {
        ssize_t count = recv(fd, chunk, sizeof chunk, 0);
        if (count < 0 && may_retry(fd, POLLIN, deadline)) continue;
        if (count <= 0) return end_input && kept ? parse_verdict(answer) : NO_ANSWER;
        for (ssize_t i = 0; i < count; i++) {
            if (chunk[i] == '\n') return parse_verdict(answer);
            if (kept < sizeof answer - 1) answer[kept++] = chunk[i];
        }
        if (now_ms() > deadline) return NO_ANSWER;
    }
}

static enum verdict ask_daemon(const struct text *line) {
    long long now = now_ms(), deadline = now + DAEMON_WAIT_MS;
    if (!settings.address.sun_path[0] || now < __atomic_load_n(&daemon_rests_until, __ATOMIC_RELAXED)) return NO_ANSWER;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return NO_ANSWER;
    prepare_socket(fd);
    enum verdict verdict = NO_ANSWER;
    if (connect(fd, (const struct sockaddr *)&settings.address, sizeof settings.address) == 0)
        verdict = exchange(fd, line, false, deadline);
    close(fd);
    if (verdict == NO_ANSWER && now_ms() >= deadline)
        __atomic_store_n(&daemon_rests_until, deadline + DAEMON_REST_MS, __ATOMIC_RELAXED);
    return verdict;
}

static int ask_eval(void *line) {
    static char home[] = "HOME=" "@HOME@";
    char *arguments[] = {(char *)ssg_binary, "eval", NULL}, *environment[] = {home, NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return NO_ANSWER;
    prepare_socket(ends[0]);

    pid_t child;
    posix_spawn_file_actions_t actions;
    bool started = posix_spawn_file_actions_init(&actions) == 0;
    if (started) {
        started = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO) == 0 &&
                  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0 &&
                  ORIGINAL(posix_spawn)(&child, ssg_binary, &actions, NULL, arguments, environment) == 0;
        posix_spawn_file_actions_destroy(&actions);
    }
    close(ends[1]);
    long long deadline = now_ms() + EVAL_WAIT_MS;
    enum verdict verdict = started ? exchange(ends[0], line, true, deadline) : NO_ANSWER;
    close(ends[0]);
    if (started) {
        if (now_ms() >= deadline) kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {} /* Only the answer counts, not the status. */
    }
    return verdict;
}

/* The program's wait and SIGCHLD handler must not meet a child of ours, and a clone with no exit signal meets neither. */
static enum verdict ask_eval_unseen(struct scratch *s) {
#ifdef __linux__
    sigset_t all, mask;
    int status = -1;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask); /* No handler may run in the clone, which shares our memory. */
    pid_t helper = clone(ask_eval, s->stack + sizeof s->stack, CLONE_VM | CLONE_VFORK, &s->line);
    if (helper > 0) waitpid(helper, &status, __WALL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (WIFEXITED(status)) return (enum verdict)WEXITSTATUS(status);
#endif
    return (enum verdict)ask_eval(&s->line);
}

/* Sends the line, which so far holds what is particular to one question. */
static bool ask(struct scratch *s) {
    const char *slash = strrchr(settings.program, '/');
    struct text *line = &s->line;
    add_string(line, ",\"layer\":\"libssg\",\"program\":", slash ? slash + 1 : "");
    add_string(line, ",\"cwd\":", s->cwd[0] ? s->cwd : "/");
    add_string(line, ",\"workspace\":", settings.workspace[0] ? settings.workspace : s->cwd[0] ? s->cwd : "/");
    add_raw(line, settings.env.bytes);
    if (line->full || settings.env.full) return false;
    enum verdict verdict = ask_daemon(line);
    return (verdict == NO_ANSWER ? ask_eval_unseen(s) : verdict) == PASS;
}

static bool ask_about_file(struct scratch *s, const char *tool, const char *operation, const char *path) {
    s->line.length = 0;
    add_string(&s->line, "{\"tool\":", tool);
    add_string(&s->line, ",\"input\":{\"path\":", path);
    add_string(&s->line, "},\"operation\":", operation);
    add_string(&s->line, ",\"to\":", s->to);
    return ask(s);
}

/* What a function is about to do. */
struct deed {
    const char *operation;
    int dirfd, to_dirfd;
    const char *path, *to; /* An empty path stands for the descriptor itself. */
    int flags;             /* Of an open or a link. */
    mode_t type;           /* Of the file that is opened; 0 for one that the open creates. */
    char *const *arguments;
};

static bool make_absolute(const struct scratch *s, int dirfd, const char *path, char *named) {
    if (path[0] != '/') {
        if (dirfd == AT_FDCWD ? !s->cwd[0] || !append(named, LONGEST_PATH, s->cwd) : !find_directory(dirfd, named)) return false;
        if (named[1] && path[0] && !append(named, LONGEST_PATH, "/")) return false;
    }
    return append(named, LONGEST_PATH, path);
}

/* Fills in where the named path really leads. */
static bool resolve(struct scratch *s) {
    if (realpath(s->named, s->resolved)) return true;

    /* The file is yet to be made, or is a descriptor with no name. ssg follows a dangling link itself. */
    char *base = strrchr(s->named, '/');
    if (!base) return false;
    *base = '\0';
    bool found = base != s->named && realpath(s->named, s->resolved);
    *base = '/';
    if (!found) s->resolved[0] = '\0';
    return append(s->resolved, LONGEST_PATH, found ? base : s->named);
}

static bool is_kernel_file(const char *resolved, mode_t type) {
    return starts_with(resolved, "/proc/") || starts_with(resolved, "/sys/") ||
           (starts_with(resolved, "/dev/") && !starts_with(resolved, "/dev/shm/") && !S_ISBLK(type));
}

static bool judge_open(struct scratch *s, const struct deed *d) {
    if (!make_absolute(s, d->dirfd, d->path, s->named) || !resolve(s)) return false;
    if (is_kernel_file(s->resolved, d->type)) return true;
    bool reads = d->type && (d->flags & O_ACCMODE) != O_WRONLY;
    bool writes = !d->type || (d->flags & O_ACCMODE) != O_RDONLY || (d->flags & O_TRUNC);
    /* Both spellings count, and only this process knows what /proc/self or /dev/fd means in one. */
    const char *spellings[] = {s->resolved, strcmp(s->named, s->resolved) ? s->named : NULL, NULL};
    for (const char **spelling = spellings; *spelling; spelling++)
        if ((reads && !ask_about_file(s, "read", "open", *spelling)) || (writes && !ask_about_file(s, "write", "open", *spelling)))
            return false;
    return true;
}

static bool judge_change(struct scratch *s, const struct deed *d) {
    if (d->to && !make_absolute(s, d->to_dirfd, d->to, s->to)) return false;
    if (!make_absolute(s, d->dirfd, d->path, s->named)) return !d->path[0]; /* A descriptor's open has been judged. */
    if (s->named[0] != '/') return true;                                    /* It is a pipe or the like. */
    bool follows = (d->flags & AT_SYMLINK_FOLLOW) && resolve(s);
    return ask_about_file(s, "write", d->operation, follows ? s->resolved : s->named);
}

static const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static bool judge_start(struct scratch *s, const struct deed *d) {
    const char *program = d->path, *told = d->arguments ? d->arguments[0] : NULL;
    if (!program[0] && find_directory(d->dirfd, s->named)) program = s->named;
    add_string(&s->line, "{\"tool\":\"shell\",\"args\":[", told && strcmp(base_name(told), base_name(program)) == 0 ? told : program);
    /* A linker may get megabytes of file names. Only the first are judged. */
    for (size_t i = 1; told && d->arguments[i] && s->line.length + 6 * strlen(d->arguments[i]) < sizeof s->line.bytes / 2; i++)
        add_string(&s->line, ",", d->arguments[i]);
    add_raw(&s->line, "]");
    return ask(s);
}

/* Reports whether a deed may go ahead. Otherwise errno is EACCES. */
static bool consult(bool judge(struct scratch *, const struct deed *), struct deed deed) {
    int cancel_state;
    bool passes = false;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct scratch *s = mmap(NULL, sizeof *s, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (s != MAP_FAILED) {
        if (!getcwd(s->cwd, sizeof s->cwd)) s->cwd[0] = '\0';
        passes = judge(s, &deed);
        munmap(s, sizeof *s);
    }
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = EACCES;
    return passes;
}

/* After a stat that failed: the call itself fails with the same error, which the program should see. */
static bool is_bad_path(void) { return errno == EFAULT || errno == EBADF || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG; }

static bool may_open(int dirfd, const char *path, int flags) {
    if (idle() || (flags & O_PATH)) return true;
    struct stat file;
    mode_t type = fstatat(dirfd, path, &file, 0) == 0 ? file.st_mode & S_IFMT : errno == ENOENT ? 0 : is_bad_path() ? S_IFDIR : S_IFREG;
    if (type ? S_ISDIR(type) || S_ISCHR(type) || S_ISSOCK(type) : !(flags & O_CREAT)) return true;
    return consult(judge_open, (struct deed){.dirfd = dirfd, .path = path, .flags = flags, .type = type});
}

/* Reports whether a call can only fail, because it needs a file that is not there, or because its path is bad. */
static bool is_futile(int dirfd, const char *path, bool needs_file) {
    struct stat file;
    return fstatat(dirfd, path, &file, AT_SYMLINK_NOFOLLOW) != 0 && (is_bad_path() || (errno == ENOENT && (needs_file || !path[0])));
}

static bool may_change(const char *operation, int dirfd, const char *path) {
    return idle() || is_futile(dirfd, path, strcmp(operation, "link-to") != 0) ||
           consult(judge_change, (struct deed){.operation = operation, .dirfd = dirfd, .path = path});
}

static bool may_truncate_open_file(int fd) {
    return idle() || consult(judge_change, (struct deed){.operation = "truncate", .dirfd = fd, .path = ""});
}

static bool may_remove(const char *path) {
    struct stat file;
    return idle() || may_change(lstat(path, &file) == 0 && S_ISDIR(file.st_mode) ? "rmdir" : "unlink", AT_FDCWD, path);
}

static bool may_name(const char *operation, int dirfd, const char *path, int to_dirfd, const char *to, int flags) {
    return idle() || (!(flags & AT_EMPTY_PATH) && is_futile(dirfd, path, true)) || is_futile(to_dirfd, to, false) ||
           consult(judge_change, (struct deed){.operation = operation, .dirfd = dirfd, .path = path, .to_dirfd = to_dirfd, .to = to, .flags = flags});
}

static bool may_rename(int dirfd, const char *path, int to_dirfd, const char *to, bool exchange) {
    return may_name("rename", dirfd, path, to_dirfd, to, 0) && (!exchange || may_name("rename", to_dirfd, to, dirfd, path, 0));
}

static bool may_start(int dirfd, const char *path, char *const *arguments) {
    return idle() || (strchr(path, '/') && is_futile(dirfd, path, true)) ||
           consult(judge_start, (struct deed){.dirfd = dirfd, .path = path, .arguments = arguments});
}
