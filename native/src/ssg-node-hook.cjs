// Managed by ssg. `ssg init` rewrites this file.
//
// Asks ssg before Node reads, writes, deletes or renames a file, or starts a command.
// A denial is an EACCES error with the rule's message.
"use strict";

const childProcess = require("child_process");
const fs = require("fs");
const { syncBuiltinESMExports } = require("module");
const path = require("path");
const { fileURLToPath } = require("url");

const SSG_BINARY = "@BINARY@";
const HOME = "@HOME@";
const DAEMON_SOCKET = "@SOCKET@";
const DAEMON_WAIT_MS = 2000;
const DAEMON_REST_MS = 30000;
const EVAL_WAIT_MS = 25000;
const MAX_SOCKET_PATH = 103;

/** @typedef {{operation: string, file: unknown, to?: unknown}} Change What a call does to a file other than open it. */
/** @typedef {[file: unknown, flags: unknown] | Change} Use A file and the flags that a call opens it with, or a change. */
/** @typedef {(args: any[]) => Use[]} Uses */
/** @typedef {NodeJS.ErrnoException | undefined} Denial */

// Taken now: test frameworks replace these, and programs change their environment.
const { existsSync, openSync, readSync, statSync, writeSync } = fs;
const realpath = fs.realpathSync.native;
const { spawnSync } = childProcess;
const { now } = Date;
const { nextTick } = process;
const socketPath = process.env.SSG_SOCKET || DAEMON_SOCKET;
const workspace = process.env.SSG_WORKSPACE;
const program = path.basename(process.execPath, ".exe");
/** @type {NodeJS.ProcessEnv} */
const env = { "@HOME_VARIABLE@": HOME };
for (const name of "@VARIABLES@".split(" ")) {
  if (process.env[name]) env[name] = process.env[name];
}

/** @type {any} A net.Socket, of which only the descriptor is used: its own methods would need the event loop. */
let connection;
let daemonRestsUntil = 0;
let nested = false; // Set while one wrapped function runs, since they call each other.

/**
 * Repeats a read or write of a non-blocking descriptor until it works.
 * @param {() => number} transfer
 * @param {number} deadline
 * @returns {number}
 */
function patiently(transfer, deadline) {
  for (let pause = 0.02; ; pause = Math.min(pause * 2, 10)) {
    try {
      return transfer();
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN" || now() >= deadline) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
  }
}

/**
 * @param {Buffer} line
 * @returns {string} The answer, or "" without one.
 */
function askDaemon(line) {
  if (process.platform === "win32" || now() < daemonRestsUntil) return "";
  const deadline = now() + DAEMON_WAIT_MS;
  try {
    if (!connection || connection.destroyed) {
      if (Buffer.byteLength(socketPath) > MAX_SOCKET_PATH || !existsSync(socketPath)) return "";
      // A Unix socket is connected by the time that connect returns.
      connection = require("net").connect(socketPath);
      connection.on("error", () => {}).unref();
    }
    const { fd } = connection._handle;
    for (let sent = 0; sent < line.length; ) sent += patiently(() => writeSync(fd, line, sent), deadline);
    const chunk = Buffer.allocUnsafe(1024);
    let answer = Buffer.alloc(0);
    while (!answer.includes("\n")) {
      const count = patiently(() => readSync(fd, chunk, 0, chunk.length, null), deadline);
      if (count === 0 || now() > deadline) throw new Error("the daemon did not finish its answer");
      answer = Buffer.concat([answer, chunk.subarray(0, count)]);
    }
    return answer.toString();
  } catch {
    if (connection) connection.destroy();
    if (now() >= deadline) daemonRestsUntil = deadline + DAEMON_REST_MS;
    return "";
  }
}

/**
 * @param {Buffer} line
 * @returns {string} The answer, or "" without one.
 */
function askEval(line) {
  try {
    return spawnSync(SSG_BINARY, ["eval"], { input: line, env, timeout: EVAL_WAIT_MS, windowsHide: true }).stdout.toString();
  } catch {
    return "";
  }
}

/** @returns {string} */
function currentDirectory() {
  try {
    return process.cwd();
  } catch {
    return path.parse(HOME).root; // It has been deleted.
  }
}

/**
 * @param {"read" | "write" | "shell"} tool
 * @param {string} subject The path or the command.
 * @param {{directory?: string, operation?: string, to?: string}} [details]
 * @returns {Denial}
 */
function ask(tool, subject, { directory, operation = "open", to } = {}) {
  const here = currentDirectory();
  const input = tool === "shell" ? { command: subject } : { path: subject };
  const request = { layer: "node", tool, input, operation, to, program, cwd: directory || here, workspace: workspace || here, env };
  const line = Buffer.from(`${JSON.stringify(request)}\n`);
  const answer = askDaemon(line) || askEval(line);
  if (!answer) return undefined;

  let why = ": its answer was unreadable; run 'ssg doctor'";
  try {
    const { decision, rule_id: rule, reason } = JSON.parse(answer);
    // A hook cannot prompt, and the user may have just approved the call, so an ask passes.
    if (["allow", "log", "shadow", "ask"].includes(decision)) return undefined;
    if (decision === "block" || decision === "force") why = `${rule ? ` (${rule})` : ""}: ${reason}`;
  } catch {
    // The denial says so.
  }
  const [syscall, what] = tool === "shell" ? ["spawn", "command"] : [operation, tool];
  const error = new Error(`EACCES: permission denied, ${syscall} '${subject}': ssg blocked this ${what}${why}`);
  return Object.assign(error, { code: "EACCES", errno: process.platform === "win32" ? -4092 : -13, syscall, path: subject });
}

/**
 * @template T
 * @param {() => T} action
 * @returns {T}
 */
function unchecked(action) {
  const before = nested;
  nested = true;
  try {
    return action();
  } finally {
    nested = before;
  }
}

/**
 * @template T
 * @param {() => T} action
 * @returns {T | undefined} Nothing if the action failed.
 */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/**
 * @param {any} file
 * @returns {string | undefined} Nothing for a descriptor, or for what Node itself will refuse.
 */
function absolute(file) {
  const name = file instanceof Uint8Array ? Buffer.from(file).toString() : file && file.href ? attempt(() => fileURLToPath(file)) : file;
  if (typeof name !== "string" || name === "" || name.includes("\0")) return undefined;
  // Not path.resolve, where it can be avoided: that drops "link/.." without following the link.
  if (process.platform === "win32") return path.resolve(name);
  return path.isAbsolute(name) ? name : `${currentDirectory().replace(/\/$/, "")}/${name}`;
}

/**
 * @param {unknown} flags
 * @returns {{reads: boolean, writes: boolean, creates: boolean}}
 */
function intent(flags) {
  if (typeof flags === "number") {
    const { O_WRONLY, O_RDWR, O_TRUNC, O_CREAT } = fs.constants;
    return { reads: !(flags & O_WRONLY), writes: !!(flags & (O_WRONLY | O_RDWR | O_TRUNC)), creates: !!(flags & O_CREAT) };
  }
  const text = typeof flags === "string" ? flags : "r";
  return { reads: /[r+]/.test(text), writes: /[wa+]/.test(text), creates: /[wa]/.test(text) };
}

/**
 * @param {Change} change
 * @returns {Denial}
 */
function checkChange({ operation, file, to }) {
  const named = absolute(file);
  return named ? ask("write", named, { operation, to: absolute(to) }) : undefined;
}

/**
 * @param {Use} use
 * @returns {Denial}
 */
function checkFile(use) {
  if (!Array.isArray(use)) return checkChange(use);
  const [file, flags] = use;
  const named = absolute(file);
  if (!named) return undefined;
  const { reads, writes, creates } = intent(flags);
  const stats = attempt(() => statSync(/** @type {fs.PathLike} */ (file), { throwIfNoEntry: false }));
  if (stats ? stats.isDirectory() || stats.isCharacterDevice() || stats.isSocket() : !creates) return undefined;
  const resolved =
    attempt(() => realpath(named)) || attempt(() => path.join(realpath(path.dirname(named)), path.basename(named))) || named;
  if (/^\/(proc|sys|dev(?!\/shm\/))\//.test(resolved) && !(stats && stats.isBlockDevice())) return undefined;
  // Both spellings count, and only this process knows what /proc/self or /dev/fd means in one.
  for (const spelling of new Set([resolved, named])) {
    const denial = (stats && reads && ask("read", spelling)) || ((writes || !stats) && ask("write", spelling));
    if (denial) return denial;
  }
  return undefined;
}

/**
 * @param {Use[]} uses
 * @returns {Denial}
 */
function checkFiles(uses) {
  return unchecked(() => uses.reduce((/** @type {Denial} */ denial, use) => denial || checkFile(use), undefined));
}

/**
 * @param {string[]} words The program and its arguments.
 * @param {unknown} directory
 * @returns {Denial}
 */
function checkCommand(words, directory) {
  const quoted = words.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`));
  const last = words[words.length - 1];
  let command = quoted.join(" ");
  if (words.length === 3 && words[1] === "-c" && /(^|\/)(ba)?sh$/.test(words[0])) command = last;
  if (words.slice(1, -1).join(" ") === "/d /s /c") command = last.replace(/^"([^]*)"$/, "$1");
  const operation = command === quoted.join(" ") ? "spawn" : "";
  return command.trim() ? unchecked(() => ask("shell", command, { directory: absolute(directory), operation })) : undefined;
}

/** @returns {boolean} Whether ssg-seccomp judges every file operation of this process by the same rules. */
function isSupervised() {
  try {
    if (process.platform === "linux" && workspace) openSync(`/.ssg-supervised${HOME}:${workspace}`, "r");
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "EALREADY";
  }
  return false;
}

/**
 * A proxy keeps the function's name, length and properties, which util.promisify and others rely on.
 * @param {any} owner
 * @param {string} name
 * @param {(call: () => any, args: any[], self: any) => any} around May change args before the call.
 */
function wrap(owner, name, around) {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      const call = () => Reflect.apply(original, self, args);
      // cp and rm walk a tree by way of the other functions, and only they see each file.
      return nested ? call() : around(/^(cp|rm)/.test(name) ? call : () => unchecked(call), args, self);
    },
  });
}

/**
 * Guards the sync, callback and promise forms of a function. Streams go through the callback form of open.
 * @param {string} name
 * @param {Uses} uses
 * @param {boolean} covered The supervisor will refuse the call itself, so ask only to explain a refusal.
 */
function guardFiles(name, uses, covered) {
  /** @type {(args: any[]) => Denial} */
  const before = (args) => (covered ? undefined : checkFiles(uses(args)));
  /** @type {(error: any, args: any[]) => any} */
  const explain = (error, args) => (covered && error && error.code === "EACCES" && checkFiles(uses(args))) || error;

  wrap(fs, `${name}Sync`, (call, args) => {
    const denial = before(args);
    if (denial) throw denial;
    try {
      return call();
    } catch (error) {
      throw explain(error, args);
    }
  });
  wrap(fs, name, (call, args) => {
    const callback = args[args.length - 1];
    const denial = before(args);
    if (typeof callback !== "function") {
      if (denial) throw denial;
      return call();
    }
    if (denial) return nextTick(callback, denial);
    args[args.length - 1] = (/** @type {any[]} */ ...results) => callback(explain(results[0], args), ...results.slice(1));
    return call();
  });
  wrap(fs.promises, name, (call, args) => {
    const denial = before(args);
    if (denial) return Promise.reject(denial);
    return covered ? call().catch((/** @type {unknown} */ error) => Promise.reject(explain(error, args))) : call();
  });
}

/**
 * @param {any[]} args The arguments of spawnSync, execFileSync or, with isLine, execSync.
 * @param {boolean} isLine
 * @returns {Denial}
 */
function checkSyncCommand(args, isLine) {
  if (typeof args[0] !== "string") return undefined;
  const options = args.slice(1).find((arg) => arg && typeof arg === "object" && !Array.isArray(arg)) || {};
  const words = [args[0], ...(Array.isArray(args[1]) ? args[1].map(String) : [])];
  return checkCommand(isLine || options.shell ? ["sh", "-c", words.join(" ")] : words, options.cwd);
}

function guardCommands() {
  // spawn, exec, execFile and fork all end here.
  wrap(childProcess.ChildProcess.prototype, "spawn", (call, args, child) => {
    const options = args[0];
    const denial = checkCommand([options.file, ...(options.args || []).slice(1)].map(String), options.cwd);
    if (denial) {
      // Starting a directory fails, so Node sets the child up as after any failed start. Only the error is ours.
      args[0] = { ...options, file: __dirname };
      const { emit } = child;
      child.emit = (/** @type {any[]} */ ...event) => emit.apply(child, event[0] === "error" ? ["error", denial] : event);
    }
    return call();
  });
  wrap(childProcess, "spawnSync", (call, args) => {
    const error = checkSyncCommand(args, false);
    return error ? { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null } : call();
  });
  for (const name of ["execSync", "execFileSync"]) {
    wrap(childProcess, name, (call, args) => {
      const denial = checkSyncCommand(args, name === "execSync");
      if (denial) throw denial;
      return call();
    });
  }
}

/** @type {(fallback: string, index: number) => Uses} */
const withFlagOption = (fallback, index) => (args) => [[args[0], (args[index] && args[index].flag) || fallback]];
/** @type {Uses} */
const copies = (args) => [
  [args[0], "r"],
  [args[1], "w"],
];
/** @type {(operation: string) => Uses} */
const removes = (operation) => (args) => [{ operation: args[1] && args[1].recursive ? "rmtree" : operation, file: args[0] }];
/** @type {(operation: string) => Uses} */
const names = (operation) => (args) => [{ operation, file: args[0], to: args[1] }];

const supervised = isSupervised();
guardFiles("open", (args) => [[args[0], args[1]]], supervised);
guardFiles("readFile", withFlagOption("r", 1), supervised);
guardFiles("writeFile", withFlagOption("w", 2), supervised);
guardFiles("appendFile", withFlagOption("a", 2), supervised);
guardFiles("truncate", (args) => [[args[0], fs.constants.O_WRONLY], { operation: "truncate", file: args[0] }], supervised);
guardFiles("copyFile", copies, supervised);
guardFiles("cp", copies, supervised);
guardFiles("openAsBlob", (args) => [[args[0], "r"]], false);
guardFiles("rename", names("rename"), supervised);
guardFiles("link", names("link"), supervised);
guardFiles("symlink", (args) => [{ operation: "link-to", file: args[1] }], supervised);
guardFiles("unlink", removes("unlink"), supervised);
guardFiles("rmdir", removes("rmdir"), supervised);
guardFiles("rm", removes("unlink"), false); // The supervisor would meet the top of a tree only after all that is in it.
// Newer versions walk the tree in native code, unless there is a filter to call.
wrap(fs, "cpSync", (call, args) => {
  const { filter = () => true, ...options } = args[2] || {};
  options.filter = (/** @type {string[]} */ ...pair) => {
    const wanted = filter(...pair);
    const denial = wanted && checkFiles(copies(pair));
    if (denial) throw denial;
    return wanted;
  };
  if (options.recursive) args[2] = options;
  return call();
});
// It reports any failure to open as ENOENT, so it is checked first under the supervisor too.
wrap(process, "loadEnvFile", (call, [file = ".env"]) => {
  const denial = checkFiles([[file, "r"]]);
  if (denial) throw denial;
  return call();
});
guardCommands();
syncBuiltinESMExports();
