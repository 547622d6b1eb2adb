// Managed by ssg.
// Checks each of Pi's tool calls with ssg.
import { execFile } from "node:child_process";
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
    const { decision, reason } = JSON.parse(await ssg(["hook", "pi"], payload));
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
  await ssg(["hook", "post-eval", "--client=pi"], payload).catch(() => undefined);
}

/** @typedef {{toolName: string, toolCallId: string, input: unknown, isError?: boolean}} Call */
/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{confirm: (title: string, message: string) => Promise<boolean>}} ui
 * @property {{getSessionId: () => string}} sessionManager
 */

// Shared with a second copy of this file, in the other scope, so that the user is asked once.
const confirmed = Symbol.for("ssg.confirmed");

/**
 * @param {Call & {[confirmed]?: string}} call
 * @param {Context} context
 * @returns {Promise<{block: true, reason: string} | undefined>}
 */
async function beforeCall(call, context) {
  const { decision, reason } = await check({
    tool: call.toolName,
    input: call.input,
    cwd: context.cwd,
    session: context.sessionManager.getSessionId(),
    call: call.toolCallId,
    can_ask: context.hasUI,
  });
  if (decision === "allow") return undefined;
  if (decision !== "ask") return { block: true, reason };
  const input = JSON.stringify(call.input);
  // JSON spells out control characters, but not those that reorder or hide text.
  const shown = input.replace(/\p{C}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  const message = shown.length > 4000 ? `${shown.slice(0, 4000)}... (${shown.length - 4000} more characters)` : shown;
  if (call[confirmed] === input || (await context.ui.confirm(reason, `${call.toolName} ${message}`))) {
    call[confirmed] = input;
    return undefined;
  }
  return { block: true, reason: `The user declined this call. ${reason}` };
}

/**
 * @param {{on: (event: string, handler: (call: Call, context: Context) => Promise<unknown>) => void}} pi
 * @returns {void}
 */
export default function ssgGovernance(pi) {
  pi.on("tool_call", beforeCall);
  pi.on("tool_result", (call, context) =>
    finish({ session: context.sessionManager.getSessionId(), call: call.toolCallId, failed: call.isError }),
  );
}
