import { readFileSync } from "node:fs";
import { inInterop } from "./launch.js";

const manual = readFileSync(inInterop("../docs/clients.md"), "utf8");

/** Returns what docs/clients.md says under a client's heading. */
export const sectionOf = (client) => manual.split(`\n### ${client}\n`)[1].split(/^##+ /m)[0];

/** Returns a client's config entry, which is the first code block of its section. */
export const entryOf = (client) => sectionOf(client).match(/```\w+\n(.*?)```/s)[1];
