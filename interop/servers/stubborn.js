// The word server, but only SIGKILL ends it.
import "./word.js";

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.on("uncaughtException", () => {}); // such as a write to a closed pipe
setInterval(() => {}, 60_000);
