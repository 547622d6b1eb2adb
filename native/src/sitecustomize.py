# Managed by ssg. `ssg init` rewrites this file.
"""Asks ssg before Python reads, writes, deletes or renames a file, or starts a command.

A denial is a PermissionError with the rule's message. The hook runs in the middle of
imports, where a library module may be half made, so it keeps to built-in ones.
"""

from __future__ import annotations

import _socket
import _thread
import errno
import os
import stat
import sys
import time

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

SSG_BINARY = os.fsdecode(b"@BINARY@")
HOME = os.fsdecode(b"@HOME@")
SOCKET = os.environ.get("SSG_SOCKET") or os.fsdecode(b"@SOCKET@")
WORKSPACE = os.environ.get("SSG_WORKSPACE")
VARIABLES = "@VARIABLES@"
ENV = {name: os.environ[name] for name in VARIABLES.split() if os.environ.get(name)}
ENV["@HOME_VARIABLE@"] = HOME
PROGRAM = os.path.basename(os.path.realpath(sys.executable or "python"))
DAEMON_WAIT, DAEMON_REST, EVAL_WAIT = 2, 30, 25

ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), ord('"'), ord("\\"))}
# A hook cannot prompt, and the user may have just approved the call, so an ask passes.
PASSING = ("allow", "log", "shadow", "ask")
MARKER = "/.ssg-supervised"  # No file: a call on it is a question to the supervisor.

# Taken now: test frameworks and gevent replace these.
_stat, _open, _getcwd, _realpath = os.stat, os.open, os.getcwd, os.path.realpath
_lstat, _readlink = os.lstat, os.readlink
_unlink, _rmdir, _rename, _link = os.unlink, os.rmdir, os.rename, os.link
_now, _thread_id, _Socket = time.monotonic, _thread.get_ident, _socket.socket

checking: set[int] = set()  # The threads that are inside the hook.
daemon_rests_until = 0.0


def json_string(text: str) -> str:
    return '"' + text.translate(ESCAPES) + '"'


ENV_JSON = ",".join(f'"{name}":{json_string(value)}' for name, value in ENV.items())


def read_line(connection: _socket.socket, deadline: float) -> bytes:
    answer = b""
    while not answer.endswith(b"\n") and _now() < deadline:
        chunk = connection.recv(4096)
        if not chunk:
            break
        answer += chunk
    return answer


if sys.platform == "win32":
    import subprocess

    def ask_daemon(line: bytes) -> bytes:
        return b""  # Python has no Unix sockets here.

    def ask_eval(line: bytes) -> bytes:
        try:
            return subprocess.run(
                [SSG_BINARY, "eval"],
                input=line,
                capture_output=True,
                check=False,
                timeout=EVAL_WAIT,
                creationflags=subprocess.CREATE_NO_WINDOW,
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            return b""

else:

    def ask_daemon(line: bytes) -> bytes:
        """Connects each time, so threads, fork and closerange need no care."""
        global daemon_rests_until
        if _now() < daemon_rests_until:
            return b""
        connection = _Socket(_socket.AF_UNIX)
        try:
            connection.settimeout(DAEMON_WAIT)
            connection.connect(SOCKET)
            connection.sendall(line, getattr(_socket, "MSG_NOSIGNAL", 0))
            answer = read_line(connection, _now() + DAEMON_WAIT)
            return answer if answer.endswith(b"\n") else b""
        except OSError as error:
            if isinstance(error, _socket.timeout):
                daemon_rests_until = _now() + DAEMON_REST
            return b""
        finally:
            connection.close()

    def ask_eval(line: bytes) -> bytes:
        ours, theirs = _socket.socketpair()
        child = 0
        try:
            streams = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), fd) for fd in (0, 1)]
            arguments = [SSG_BINARY, "eval"]
            child = os.posix_spawn(SSG_BINARY, arguments, ENV, file_actions=streams)
            theirs.close()
            ours.settimeout(EVAL_WAIT)
            ours.sendall(line, getattr(_socket, "MSG_NOSIGNAL", 0))
            ours.shutdown(_socket.SHUT_WR)
            return read_line(ours, _now() + EVAL_WAIT)
        except OSError as error:
            if isinstance(error, _socket.timeout):
                os.kill(child, 9)
            return b""
        finally:
            ours.close()
            theirs.close()
            if child:
                quietly(os.waitpid, child, 0)  # The program may reap it first.


def quietly(function: Any, *arguments: object) -> Any:
    """Returns None where a system call fails."""
    try:
        return function(*arguments)
    except (OSError, ValueError):
        return None


def objection(answer: bytes) -> str:
    """Returns the end of a denial's message, or "" if the answer lets the call pass."""
    if not answer or answer.startswith(b'{"decision":"allow",'):
        return ""
    try:
        import json

        verdict = json.loads(answer)
        if verdict["decision"] in PASSING:
            return ""
        if verdict["decision"] in ("block", "force"):
            rule = f" ({verdict['rule_id']})" if verdict.get("rule_id") else ""
            return f"{rule}: {verdict.get('reason', '')}"
    except (ValueError, LookupError, TypeError, AttributeError, ImportError, OSError):
        pass
    return ": its answer was unreadable; run 'ssg doctor'"


def ask(tool: str, subject: str, directory: Any = None, operation: str = "", to: str = "") -> None:
    here = quietly(_getcwd) or os.sep
    cwd = os.path.join(here, os.fsdecode(directory)) if directory else here
    field, what = ("command", "command") if tool == "shell" else ("path", tool)
    line = (
        f'{{"layer":"python","tool":"{tool}",'
        f'"input":{{"{field}":{json_string(subject)}}},'
        f'"operation":"{operation}","to":{json_string(to)},'
        f'"program":{json_string(PROGRAM)},"cwd":{json_string(cwd)},'
        f'"workspace":{json_string(WORKSPACE or here)},"env":{{{ENV_JSON}}}}}\n'
    ).encode("utf-8", "replace")
    why = objection(ask_daemon(line) or ask_eval(line))
    if why:
        raise PermissionError(errno.EACCES, f"ssg blocked this {what}{why}", subject)


def supervisor_agrees(function: Any, question: str, *arguments: object, **options: object) -> bool:
    try:
        function(MARKER + question, *arguments, **options)
    except OSError as error:
        return error.errno == errno.EALREADY
    except ValueError:
        pass
    return False


def concerns_no_rule(function: Any, file: Any, *arguments: object, **options: object) -> bool:
    """The supervisor will judge the call itself, so ask only where a rule has a say."""
    return SUPERVISED and supervisor_agrees(function, "?" + os.fsdecode(file), *arguments, **options)


def check_open(file: Any, _mode: object, flags: int) -> None:
    if not isinstance(file, int) and not concerns_no_rule(_open, file, flags):
        check_file(file, flags)


def check_file(file: Any, flags: int) -> None:
    if isinstance(file, int) or flags & getattr(os, "O_PATH", 0):
        return
    named = os.fsdecode(file)
    status = quietly(_stat, named)
    mode = status.st_mode if status else 0
    if stat.S_ISDIR(mode) or stat.S_ISCHR(mode) or stat.S_ISSOCK(mode):
        return
    if not named or "\0" in named or not (status or flags & os.O_CREAT):
        return  # The call fails by itself.
    if not os.path.isabs(named):
        named = os.path.join(quietly(_getcwd) or os.sep, named)
    resolved = _realpath(named)
    kernel = resolved.startswith(("/proc/", "/sys/", "/dev/"))
    if kernel and not resolved.startswith("/dev/shm/") and not stat.S_ISBLK(mode):
        return
    # Both spellings count, and only this process knows what /proc/self means in one.
    for spelling in dict.fromkeys((resolved, named)):
        if status and not flags & os.O_WRONLY:
            ask("read", spelling)
        if not status or flags & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC):
            ask("write", spelling)


def shell_word(word: str) -> str:
    if word and all(c.isalnum() or c in "@%+:,./-_" for c in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def check_command(program: Any, arguments: Any, directory: Any = None) -> None:
    operation = ""
    if isinstance(arguments, (str, bytes)):
        command = os.fsdecode(arguments)
    else:
        words = [os.fsdecode(word) for word in arguments]
        if program and not isinstance(program, int):
            words[:1] = [os.fsdecode(program)]
        is_line = len(words) == 3 and words[1] == "-c"
        if is_line and os.path.basename(words[0]) in ("sh", "bash"):
            command = words[2]
        else:
            command, operation = " ".join(map(shell_word, words)), "spawn"
    if command.strip():
        ask("shell", command, directory, operation)


def descriptor(dir_fd: int | None) -> int | None:
    """An audit event has a negative number for no dir_fd."""
    return None if dir_fd is None or dir_fd < 0 else dir_fd


def name_of(fd: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode((quietly(fcntl.fcntl, fd, 50, bytes(1024)) or b"").rstrip(b"\0"))  # F_GETPATH
    return quietly(_readlink, f"/proc/self/fd/{fd}") or ""


def absolute(file: Any, dir_fd: int | None = None) -> str:
    """Returns "" for what has no name."""
    if isinstance(file, int):
        name = name_of(file)
    else:
        start = quietly(_getcwd) if dir_fd is None or dir_fd < 0 else name_of(dir_fd)
        name = os.fsdecode(file) and os.path.join(start or "", os.fsdecode(file))
    return name if os.path.isabs(name) and "\0" not in name else ""


def check_change(operation: str, name: str, to: str = "") -> None:
    if name and (operation == "link-to" or quietly(_lstat, name)):
        ask("write", name, operation=operation, to=to)


def check_removal(operation: str, function: Any, file: Any, dir_fd: int) -> None:
    if not concerns_no_rule(function, file, dir_fd=descriptor(dir_fd)):
        check_change(operation, absolute(file, dir_fd))


def check_new_name(operation: str, function: Any, old: Any, new: Any, old_dir: int, new_dir: int) -> None:
    if not concerns_no_rule(function, old, new, src_dir_fd=descriptor(old_dir), dst_dir_fd=descriptor(new_dir)):
        check_change(operation, absolute(old, old_dir), absolute(new, new_dir))


CHECKS: dict[str, Any] = {
    "open": check_open,
    "os.remove": lambda *event: check_removal("unlink", _unlink, *event),
    "os.rmdir": lambda *event: check_removal("rmdir", _rmdir, *event),
    "shutil.rmtree": lambda *event: check_change("rmtree", absolute(*event)),
    "os.rename": lambda *event: check_new_name("rename", _rename, *event),
    "os.link": lambda *event: check_new_name("link", _link, *event),
    "os.symlink": lambda _text, file, dir_fd: check_change("link-to", absolute(file, dir_fd)),
    "os.truncate": lambda file, _length: check_change("truncate", absolute(file)),
    "os.system": lambda line: check_command(None, line),
    "os.exec": lambda program, words, _env: check_command(program, words),
    "os.posix_spawn": lambda program, words, _env: check_command(program, words),
    "os.spawn": lambda _mode, program, words, _env: check_command(program, words),
    "subprocess.Popen": lambda program, words, cwd, _env: check_command(
        program, words, cwd
    ),
}


def audit(event: str, arguments: tuple[Any, ...], checks: Any = CHECKS) -> None:
    if event not in checks:
        return
    thread = _thread_id()
    if thread in checking:
        return
    checking.add(thread)
    try:
        checks[event](*arguments)
    finally:
        checking.discard(thread)


def remove_own_cache() -> None:
    """Leaves nothing in the hooks directory that `ssg uninstall` does not know."""
    cached = globals().get("__spec__") and globals()["__spec__"].cached
    if cached:
        quietly(os.unlink, cached)
        quietly(os.rmdir, os.path.dirname(cached))


def run_next_sitecustomize() -> None:
    """Python imports only the first one on its path, which is now this one."""
    here = _realpath(os.path.dirname(__file__))
    path, module = sys.path[:], sys.modules.pop(__name__)
    hidden = [entry for entry in path if _realpath(entry) == here]
    sys.path[:] = [entry for entry in path if entry not in hidden]
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, module)
        sys.modules["_ssg_hook"] = module  # The hook needs its globals until exit.
        for index, entry in enumerate(path):
            if entry in hidden:
                sys.path.insert(index, entry)


# Whether ssg-seccomp judges every file operation of this process by the same rules.
SUPERVISED = sys.platform == "linux" and supervisor_agrees(_open, f"{HOME}:{WORKSPACE}", 0)
remove_own_cache()
if hasattr(sys, "addaudithook"):  # From Python 3.8.
    sys.addaudithook(audit)
if __name__ == "sitecustomize":
    run_next_sitecustomize()
