/* Managed by ssg. `ssg init` rewrites this file.
 *
 * ssg-seccomp COMMAND... runs a command under a filter that holds every open, delete, rename, link, truncation
 * and exec until ssg has judged it.
 *
 *     ssg-seccomp        stands in for the command: passes signals on, stops and ends as it does
 *     `- ssg supervise   answers the filter, and stays until the last guarded process has gone
 *        `- COMMAND
 *
 * The supervisor is an ancestor and adopts orphans, because many kernels let a process read only its descendants.
 */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void become(char **command) {
    execvp(command[0], command);
    int status = errno == ENOENT ? 127 : 126;
    fprintf(stderr, "ssg-seccomp: %s: %s\n", command[0], strerror(errno));
    _exit(status);
}

#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__AARCH64EL__))

#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#ifdef __x86_64__
#define NATIVE_ABI AUDIT_ARCH_X86_64
#else
#define NATIVE_ABI AUDIT_ARCH_AARCH64
#endif

/* Numbers that the installed headers may be too old to have. */
enum { NR_IO_URING_SETUP = 425, NR_IO_URING_ENTER, NR_IO_URING_REGISTER, NR_OPENAT2 = 437 };
enum { WAIT_KILLABLE_RECV = 1 << 5, X32_BIT = 0x40000000 };

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define RETURN_IF(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(action)
#define RETURN_UNLESS(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), RETURN(action)
#define HOLD(call) RETURN_IF(call, SECCOMP_RET_USER_NOTIF)

static struct sock_filter filter[] = {
    LOAD(arch),
    RETURN_UNLESS(NATIVE_ABI, SECCOMP_RET_KILL_PROCESS),
    LOAD(nr),
#ifdef __x86_64__
    RETURN_IF(-1U, SECCOMP_RET_ALLOW), /* How a debugger skips a call. */
    BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, X32_BIT, 0, 1),
    RETURN(SECCOMP_RET_KILL_PROCESS),
    HOLD(SYS_open), HOLD(SYS_creat), HOLD(SYS_unlink), HOLD(SYS_rmdir), HOLD(SYS_rename), HOLD(SYS_link), HOLD(SYS_symlink),
#endif
    HOLD(SYS_openat), HOLD(NR_OPENAT2), HOLD(SYS_unlinkat), HOLD(SYS_renameat), HOLD(SYS_renameat2),
    HOLD(SYS_linkat), HOLD(SYS_symlinkat), HOLD(SYS_truncate), HOLD(SYS_ftruncate), HOLD(SYS_execve), HOLD(SYS_execveat),
    /* A ring opens files unseen. Programs take this error for an old kernel and do without. */
    RETURN_IF(NR_IO_URING_SETUP, SECCOMP_RET_ERRNO | ENOSYS),
    RETURN_IF(NR_IO_URING_ENTER, SECCOMP_RET_ERRNO | ENOSYS),
    RETURN_IF(NR_IO_URING_REGISTER, SECCOMP_RET_ERRNO | ENOSYS),
    /* The supervisor cannot read the paths of an undumpable process, so that request succeeds and does nothing. */
    RETURN_UNLESS(SYS_prctl, SECCOMP_RET_ALLOW),
    LOAD(args[0]),
    RETURN_UNLESS(PR_SET_DUMPABLE, SECCOMP_RET_ALLOW),
    LOAD(args[1]),
    RETURN_IF(0, SECCOMP_RET_ERRNO | 0),
    RETURN(SECCOMP_RET_ALLOW),
};

static const char ssg_binary[] = "@BINARY@";
static const char user_home[] = "@HOME@";
static pid_t command_pid;

static _Noreturn void fail(const char *what) {
    fprintf(stderr, "ssg-seccomp: %s: %s; run `ssg doctor`\n", what, strerror(errno));
    _exit(126);
}

static void send_descriptor(int channel, int fd) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec byte = {.iov_base = "", .iov_len = 1};
    struct msghdr message = {.msg_iov = &byte, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    if (sendmsg(channel, &message, MSG_NOSIGNAL) < 0) _exit(126); /* The supervisor has said why it left. */
}

/* Once the supervisor holds the only listener, its death makes the kernel fail every call that the filter holds. */
static void enter_filter(int channel) {
    struct sock_fprog program = {.len = sizeof filter / sizeof *filter, .filter = filter};
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) fail("cannot give up new privileges");
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, &program);
    if (listener < 0 && errno == EINVAL) listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (listener < 0) fail("cannot install the filter, which needs Linux 5.6 and no other seccomp supervisor");
    send_descriptor(channel, (int)listener);
    close((int)listener);

    char socket_path[PATH_MAX] = "";
    if (recv(channel, socket_path, sizeof socket_path - 1, 0) <= 0) _exit(126);
    setenv("SSG_SOCKET", socket_path, 1);
    unsetenv("SSG_RUN_DIR");
    unsetenv("SSG_RUN_CHECKPOINT");
}

static _Noreturn void become_supervisor(int reports, char **command, const sigset_t *mask) {
    int channel[2];
    if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0) fail("cannot adopt orphans");
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0) fail("socketpair");
    struct sigaction inherited, standard = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &standard, &inherited); /* Were it ignored, the exit status would be lost. */
    pid_t pid = fork();
    if (pid < 0) fail("fork");
    if (pid == 0) {
        close(reports);
        close(channel[0]);
        enter_filter(channel[1]);
        sigaction(SIGCHLD, &inherited, NULL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        become(command);
    }
    setsid(); /* The terminal's signals are for the command. */
    send(reports, &pid, sizeof pid, MSG_NOSIGNAL);
    char numbers[3][16];
    snprintf(numbers[0], sizeof *numbers, "%d", pid);
    snprintf(numbers[1], sizeof *numbers, "%d", fcntl(channel[0], F_DUPFD, 3));
    snprintf(numbers[2], sizeof *numbers, "%d", fcntl(reports, F_DUPFD, 3));
    /* Ignoring a signal drops one that came while this process was still in the command's group. */
    for (int number = 1; number < NSIG; number++)
        if (number != SIGCHLD) signal(number, signal(number, SIG_IGN));
    sigprocmask(SIG_SETMASK, mask, NULL);
    execl(ssg_binary, ssg_binary, "supervise", numbers[0], numbers[1], numbers[2], user_home, (char *)NULL);
    fail(ssg_binary);
}

static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    int saved = errno;
    /* The terminal signals the whole group, so the command has those already. A hang-up goes to the leader alone. */
    int shared = info->si_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());
    if (!shared && info->si_pid != command_pid) kill(command_pid, number);
    errno = saved;
}

/* Takes a signal's default action. */
static void suffer(int number) {
    struct sigaction before, standard = {.sa_handler = SIG_DFL};
    int changed = sigaction(number, &standard, &before) == 0;
    raise(number);
    if (changed) sigaction(number, &before, NULL);
}

/* When the whole group is stopped, this process reads the report of it only after both have been continued. */
static int command_is_stopped(void) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/stat", command_pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") T", 3) == 0;
}

static int stand_in(int reports) {
    static const int passed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGPIPE,
                                 SIGALRM, SIGTERM, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH};
    if (recv(reports, &command_pid, sizeof command_pid, 0) != sizeof command_pid) return 126;
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++) sigaction(passed[i], &action, NULL);
    sigprocmask(SIG_SETMASK, &action.sa_mask, NULL);

    int status;
    for (;;) {
        if (recv(reports, &status, sizeof status, 0) != sizeof status) {
            fputs("ssg-seccomp: the supervisor has gone, so the command can open no file\n", stderr);
            for (pid_t ended = 0; ended != command_pid;)
                if ((ended = wait(&status)) < 0) return 126;
        }
        if (!WIFSTOPPED(status)) break;
        if (command_is_stopped()) suffer(WSTOPSIG(status));
    }
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* Not over the command's own core file. */
    suffer(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

static int guard(char **command) {
    char cwd[PATH_MAX];
    if (getcwd(cwd, sizeof cwd)) setenv("SSG_WORKSPACE", cwd, 0);
    /* A process can have one supervisor. This is how ssg's says that it is there. */
    if (syscall(SYS_openat, AT_FDCWD, "/.ssg-supervised", O_PATH | O_CLOEXEC) < 0 && errno == EBUSY) become(command);

    int reports[2];
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); /* To wait for the command should the supervisor die. */
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, reports) != 0) fail("socketpair");
    pid_t supervisor = fork();
    if (supervisor < 0) fail("fork");
    close(reports[supervisor == 0 ? 0 : 1]);
    if (supervisor == 0) become_supervisor(reports[1], command, &mask);
    return stand_in(reports[0]);
}

#else

static int guard(char **command) {
#ifdef __linux__
    fputs("ssg-seccomp: warning: there is no filter for this processor, so the command starts unchecked\n", stderr);
#endif
    become(command);
}

#endif

int main(int argc, char **argv) {
    /* For `ssg doctor`: the system's own programs may be static, or protected from a preloaded library. */
    if (argc == 3 && strcmp(argv[1], "--try-read") == 0) {
        if (open(argv[2], O_RDONLY) >= 0) return 0;
        perror(argv[2]);
        return 1;
    }
    int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    if (first >= argc) {
        fputs("usage: ssg-seccomp [--] COMMAND [ARGUMENT...]\n", stderr);
        return 2;
    }
    return guard(argv + first);
}
