import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const output = (program, args, options) => execFileSync(program, args, { encoding: "utf8", ...options }).trim();

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/**
 * Starts a PostgreSQL on loopback that lives until exit. Every login over TCP
 * needs a password; sql runs as the superuser, through a private socket.
 */
export async function startPostgres() {
  const bin = output("pg_config", ["--bindir"]);
  const folder = mkdtempSync(join(tmpdir(), "superargs-postgres-"));
  const options = { cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  if (process.getuid() === 0) { // PostgreSQL refuses to run as root
    options.uid = Number(output("id", ["-u", "nobody"]));
    options.gid = Number(output("id", ["-g", "nobody"]));
    chownSync(folder, options.uid, options.gid);
  }
  const run = (program, ...args) => output(join(bin, program), args, options);

  const port = await freePort();
  run("initdb", "-D", "data", "-U", "admin", "-E", "UTF8", "--no-sync", "--auth-local=trust", "--auth-host=scram-sha-256");
  const settings = `port=${port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories='${folder}'\nfsync=off\n`;
  writeFileSync(join(folder, "data/postgresql.conf"), settings, { flag: "a" });
  run("pg_ctl", "start", "-D", "data", "-l", "log");
  process.on("exit", () => {
    run("pg_ctl", "stop", "-D", "data", "-m", "immediate");
    rmSync(folder, { recursive: true });
  });

  return {
    address: `127.0.0.1:${port}`,
    sql: (database, statement) => run("psql", "-X", "-h", folder, "-p", `${port}`, "-U", "admin", "-d", database, "-c", statement),
  };
}
