// Managed by ssg.
// Checks each of OpenCode's tool calls with ssg. Throwing blocks the call.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import process from "node:process";

/**
 * Runs ssg with a payload on standard input, and resolves to what it prints.
 * @param {string[]} args
 * @param {object} payload
 * @returns {Promise<string>}
 */
function ssg(args, payload) {
  // A relative PATH entry is skipped: it would run whatever the agent saved as "ssg".
  const binary = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".sigmashake", "bin")]
    .filter((dir) => isAbsolute(dir))
    .map((dir) => join(dir, process.platform === "win32" ? "ssg.exe" : "ssg"))
    .find((path) => existsSync(path) && statSync(path).isFile());
  return new Promise((resolve, reject) => {
    if (!binary) throw new Error("ssg is neither on PATH nor in ~/.sigmashake/bin; ask the user to install it");
    const input = JSON.stringify(payload);
    // ssg gives up by itself after 20 s, unless a person holds the call in the dashboard.
    const env = { ...process.env, SSG_HOOK_TIMEOUT: "600" };
    const child = execFile(binary, args, { env, timeout: 600_000, killSignal: "SIGKILL", windowsHide: true }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => undefined).end(input); // How the child ended says what went wrong.
  });
}

/**
 * Asks ssg about a call. Any failure is a deny.
 * @param {object} payload
 * @returns {Promise<{decision: string, reason: string}>}
 */
async function check(payload) {
  try {
    const { decision, reason } = JSON.parse(await ssg(["hook", "opencode"], payload));
    return { decision, reason: reason ?? "Blocked by ssg." };
  } catch (error) {
    return { decision: "deny", reason: `Blocked, because ssg gave no verdict: ${String(error)}` };
  }
}

/**
 * Records how a call ended. A failure here must not fail the call.
 * @param {object} payload
 * @returns {Promise<void>}
 */
async function finish(payload) {
  await ssg(["hook", "post-eval", "--client=opencode"], payload).catch(() => undefined);
}

/**
 * @param {object} payload
 * @returns {Promise<void>}
 */
async function guard(payload) {
  const { decision, reason } = await check(payload);
  if (decision !== "allow") throw new Error(reason);
}

/** @typedef {{tool: string, sessionID?: string, callID?: string}} CallV1 */
/** @typedef {{tool: string, sessionID?: string, id?: string, input?: unknown, status?: string}} CallV2 */
/** @typedef {{action: string, resources: string[], sessionID?: string, source?: {id?: string}, effect: string, message?: string}} Permission */
/**
 * @typedef {object} ContextV2
 * @property {{hook?: (name: string, handler: (call: CallV2) => Promise<void>) => unknown}} [tool]
 * @property {{hook?: (name: string, handler: (request: Permission) => Promise<void>) => unknown}} [permission]
 * @property {{directory?: string}} [location]
 */

/**
 * The plugin for OpenCode 1. Versions before 1.3.4 call every export, so this one has a name.
 * @param {{directory?: string}} context
 * @returns {Promise<object>}
 */
export async function SsgGovernance({ directory }) {
  return {
    /** @type {(call: CallV1, output: {args: unknown}) => Promise<void>} */
    "tool.execute.before": (call, output) =>
      guard({ tool: call.tool, input: output.args, cwd: directory, session: call.sessionID, call: call.callID }),
    /** @type {(call: CallV1) => Promise<void>} */
    "tool.execute.after": (call) => finish({ session: call.sessionID, call: call.callID }),
  };
}

/**
 * Names a call. The calls that a script of the execute tool makes all carry the script's id.
 * @param {CallV2} call
 * @returns {{session?: string, call?: string}}
 */
function identify({ sessionID, id, tool, input }) {
  return { session: sessionID, call: id && createHash("sha256").update(JSON.stringify([id, tool, input])).digest("hex") };
}

/**
 * The plugin for OpenCode 2.
 * @param {ContextV2} context
 * @returns {Promise<void>}
 */
async function setup(context) {
  if (!context.tool?.hook) return; // Late builds of version 1 call this too, and are served above.
  const cwd = context.location?.directory;
  /** @type {Set<string | undefined>} */
  const scripts = new Set();
  await context.tool.hook("execute.before", async (call) => {
    await guard({ tool: call.tool, input: call.input, cwd, ...identify(call) });
    if (call.tool === "execute") scripts.add(call.id);
  });
  await context.tool.hook("execute.after", (call) => {
    if (call.tool === "execute") scripts.delete(call.id);
    return finish({ ...identify(call), failed: call.status === "error" });
  });
  // A script's fetch() is no tool call, and shows only as a request for permission.
  await context.permission?.hook?.("evaluate", async (request) => {
    if (request.action !== "webfetch" || !scripts.has(request.source?.id)) return;
    for (const url of request.resources) {
      const call = { tool: "webfetch", input: { url }, sessionID: request.sessionID, id: request.source?.id };
      const { decision, reason } = await check({ tool: call.tool, input: call.input, cwd, ...identify(call) });
      if (decision !== "allow") Object.assign(request, { effect: "deny", message: reason });
    }
  });
}

export default { id: "ssg-governance", server: SsgGovernance, setup };
