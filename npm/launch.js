#!/usr/bin/env node
// Runs this platform's binary on our own descriptors, so that no message passes through Node.
// Never touch process.stdin, stdout or stderr here: that would make the client's pipes non-blocking.
const fs = require("node:fs");
const path = require("node:path");
const { npxArgs, withoutNpx } = require("./npx.js");

const windows = process.platform === "win32";
const target = `${windows ? "windows" : process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = path.join(__dirname, "bin", target, windows ? "superargs.exe" : "superargs");

function fail(error) {
  fs.writeSync(2, `superargs: can't run this package's binary for ${target}: ${error.message}\n`);
  process.exit(1);
}

/** Stands in for execve, which Windows and Node before 22.15 lack. */
function runAsChild(args, env) {
  const signals = ["SIGHUP", "SIGINT", "SIGTERM"];
  // On Windows, the console signals the child too, and kill() would give it no time to stop its server.
  for (const signal of signals) process.on(signal, () => windows || child.kill(signal));
  const child = require("node:child_process").spawn(binary, args, { env, stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.exitCode = 128 + require("node:os").constants.signals[signal]; // in case Node ignores this one
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

try {
  fs.accessSync(binary, fs.constants.X_OK); // a failed execve aborts Node
} catch (error) {
  fail(error);
}

const args = process.argv.slice(2);
const env = withoutNpx(process.env);
if (args.some((arg) => /^--check(=|$)/.test(arg))) env.SUPERARGS_NPX_ARGS = JSON.stringify(npxArgs(env));

if (process.execve && !windows) process.execve(binary, [binary, ...args], env);
else runAsChild(args, env);
