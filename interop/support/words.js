import assert from "node:assert/strict";
import { LEGACY, MODERN } from "./clients.js";
import { inInterop, superargs } from "./launch.js";

// One server in three SDKs. Each has the tool say, and say_WORD once it has a
// word. With no word it exits, unless it is given --optional.
export const wordServers = {
  goLegacy: { title: "legacy-only Go server", speaks: [LEGACY], command: [inInterop("bin/word"), "--legacy-only"] },
  goDual: { title: "dual-era Go server", speaks: [MODERN, LEGACY], command: [inInterop("bin/word")] },
  python: {
    title: "legacy-only Python server",
    speaks: [LEGACY],
    command: ["uv", "run", "--offline", "--no-project", "--python", "python", inInterop("servers/word.py")],
  },
  typescriptDual: { title: "dual-era TypeScript server", speaks: [MODERN, LEGACY], command: ["node", inInterop("servers/word.js")] },
  typescriptModern: { title: "modern-only TypeScript server", speaks: [MODERN], command: ["node", inInterop("servers/word.js"), "--modern-only"] },
};

export const starts = [
  { title: "starts without its argument", optional: true, flags: [] },
  { title: "needs its argument", optional: false, flags: [] },
];

export const needsArgumentInModernEra = { title: "needs its argument, with --era modern", optional: false, flags: ["--era", "modern"] };

export function wrap(server, { optional, flags }) {
  return superargs(...flags, "--", ...server.command, ...(optional ? ["--optional"] : []), "{{word}}");
}

/** Returns the revision that a client must settle on, if any. superargs itself answers every initialize. */
export function expectedVersion(client, server, start) {
  const offersModern = start.optional ? server.speaks.includes(MODERN) : start === needsArgumentInModernEra;
  return client.speaks.find((version) => version === LEGACY || offersModern);
}

export function assertExplainsMismatch(text, clientVersion) {
  const serverVersion = clientVersion === MODERN ? LEGACY : MODERN;
  assert.match(text, new RegExp(`the client speaks MCP ${clientVersion}.* the server .*${serverVersion}.*--era modern`));
}
