// Managed by ssg.
// Checks each of OpenCode's tool calls with ssg. Throwing blocks the call.
import { createHash } from "node:crypto";
import { check, finish } from "./ssg.js";

/**
 * @param {object} payload
 * @returns {Promise<void>}
 */
async function guard(payload) {
  const { decision, reason } = await check("opencode", payload);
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
    "tool.execute.after": (call) => finish("opencode", { session: call.sessionID, call: call.callID }),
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
    return finish("opencode", { ...identify(call), failed: call.status === "error" });
  });
  // A script's fetch() is no tool call, and shows only as a request for permission.
  await context.permission?.hook?.("evaluate", async (request) => {
    if (request.action !== "webfetch" || !scripts.has(request.source?.id)) return;
    for (const url of request.resources) {
      const call = { tool: "webfetch", input: { url }, sessionID: request.sessionID, id: request.source?.id };
      const { decision, reason } = await check("opencode", { tool: call.tool, input: call.input, cwd, ...identify(call) });
      if (decision !== "allow") Object.assign(request, { effect: "deny", message: reason });
    }
  });
}

export default { id: "ssg-governance", server: SsgGovernance, setup };
