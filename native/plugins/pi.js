// Managed by ssg.
// Checks each of Pi's tool calls with ssg.
import { check, finish } from "./ssg.js";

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
  const { decision, reason } = await check("pi", {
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
    finish("pi", { session: context.sessionManager.getSessionId(), call: call.toolCallId, failed: call.isError }),
  );
}
