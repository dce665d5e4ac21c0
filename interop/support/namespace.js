// The agent programs call home if they can, so they run only where nothing but loopback exists.
// Importing this starts the test file anew in such a place, so import it before anything with effects.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";

const MARK = "SUPERARGS_OWN_NAMESPACE";
// Root stays itself, so that it can still hand PostgreSQL to nobody.
const flags = ["--net", ...(process.getuid() === 0 ? [] : ["--map-current-user", "--keep-caps"])];
const unshare = ["unshare", ...flags, "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"];

export const isIsolated = () => MARK in process.env && Object.keys(networkInterfaces()).join() === "lo";

/**
 * Starts this program anew in a network namespace of its own. There it returns
 * false. If none can be made it returns the reason to skip, or throws if
 * SUPERARGS_NO_SKIP is set.
 */
function isolateOrSkip() {
  if (MARK in process.env) return false;
  const trial = spawnSync("env", [...unshare, "true"], { encoding: "utf8" });
  if (trial.status === 0) {
    const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
    process.execve("/usr/bin/env", ["env", ...unshare, ...self], { ...process.env, [MARK]: "1" });
  }
  const reason = `no network namespace can be made: ${trial.stderr.trim()}`;
  if (process.env.SUPERARGS_NO_SKIP) throw new Error(reason);
  return reason;
}

export const skip = isolateOrSkip();

/** A process may end at any moment, and another user's is closed to us. */
function ifAlive(action) {
  try {
    return action();
  } catch (error) {
    if (!["ENOENT", "ESRCH", "EACCES", "EPERM"].includes(error.code)) throw error;
  }
}

/** Returns the living processes of one run: those in this namespace with its home folder, which every agent passes on. */
export function processesWithHome(home) {
  const namespaceOf = (pid) => ifAlive(() => readlinkSync(`/proc/${pid}/ns/net`));
  const read = (pid, file) => ifAlive(() => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0")) ?? [];
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && namespaceOf(pid) === namespaceOf("self"))
    .filter((pid) => read(pid, "environ").includes(`HOME=${home}`))
    .map((pid) => ({ pid: Number(pid), command: read(pid, "cmdline").join(" ") }));
}

export function killProcessesWithHome(home) {
  for (const { pid } of processesWithHome(home)) ifAlive(() => process.kill(pid, "SIGKILL"));
}
