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
 * @param {string} client
 * @param {object} payload
 * @returns {Promise<{decision: string, reason: string}>}
 */
async function check(client, payload) {
  try {
    const { decision, reason } = JSON.parse(await ssg(["hook", client], payload));
    return { decision, reason: reason ?? "Blocked by ssg." };
  } catch (error) {
    return { decision: "deny", reason: `Blocked, because ssg gave no verdict: ${String(error)}` };
  }
}

/**
 * Records how a call ended. A failure here must not fail the call.
 * @param {string} client
 * @param {object} payload
 * @returns {Promise<void>}
 */
async function finish(client, payload) {
  await ssg(["hook", "post-eval", `--client=${client}`], payload).catch(() => undefined);
}

export { check, finish };
