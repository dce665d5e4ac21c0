// What npx did to start us: how to undo it for the server, and how to repeat it in a config entry.
const fs = require("node:fs");
const path = require("node:path");

// These describe npx's run of superargs, and would mislead the server: given npm_config_package, an
// inner npx looks for its command in our package. Other npm_config_* may be the user's own, and stay.
const ofThisRun = [
  /^(INIT_CWD|COLOR|NODE|npm_command|npm_execpath|npm_node_execpath)$/,
  /^npm_(lifecycle|package)_/,
  /^npm_config_(call|package|yes|local_prefix|global_prefix|node_gyp|npm_version|user_agent)$/,
  // superargs keeps values out of an inner npx's log unless these are set, and here they may be copies from .npmrc.
  /^npm_config_logs_(dir|max)$/,
];

/** The folder of npx's cache that holds this package, unless it is installed for good. */
const cacheFolder = __dirname.match(/^(.*[\\/]_npx[\\/][^\\/]+)[\\/]node_modules[\\/]/)?.[1];

/** Returns the environment that the client gave npx, as far as that can be told. */
function withoutNpx(env) {
  const startedByNpx = env.npm_lifecycle_event === "npx" && /^['"]?superargs\b/.test(env.npm_lifecycle_script);
  if (!startedByNpx) return { ...env };
  const defaults = npmDefaults(env);
  const kept = Object.entries(env).filter(([name, text]) => text !== defaults[name] && !ofThisRun.some((pattern) => pattern.test(name)));
  return Object.fromEntries(kept.map(([name, text]) => [name, /^path$/i.test(name) ? clientsPath(text) : text]));
}

/** npx exports these though nobody set them. They would pin an inner npx to this HOME and Node, and nvm refuses a prefix. */
function npmDefaults({ HOME: home = "", npm_node_execpath: node = "" }) {
  const prefix = path.resolve(node, "../..");
  return {
    npm_config_cache: path.join(home, ".npm"),
    npm_config_userconfig: path.join(home, ".npmrc"),
    npm_config_init_module: path.join(home, ".npm-init.js"),
    npm_config_prefix: prefix,
    npm_config_globalconfig: path.join(prefix, "etc/npmrc"),
    npm_config_noproxy: "",
    npm_config_allow_scripts: "",
  };
}

/**
 * npx puts its cache, each node_modules/.bin from here upwards, and node-gyp-bin before the client's PATH.
 * A command may count on a project's programs, so those stay, but last, where they hide nothing.
 */
function clientsPath(text) {
  const folders = text.split(path.delimiter);
  const end = folders.findIndex((folder) => path.basename(folder) === "node-gyp-bin");
  if (end < 0) return text;
  const ofProjects = folders.slice(0, end).filter((folder) => !folder.split(path.sep).includes("_npx") && fs.existsSync(folder));
  return [...folders.slice(end + 1), ...ofProjects].join(path.delimiter);
}

/** Returns the arguments with which npx runs this package from any folder, or none if the binary's own path will last. */
function npxArgs(env) {
  if (!cacheFolder) return [];
  const { name, version } = require("./package.json");
  const { dependencies, _npx } = require(path.join(cacheFolder, "package.json"));
  const source = dependencies[name] ?? "";
  if (source.startsWith("file:")) return ["-y", "file:" + path.resolve(cacheFolder, source.slice("file:".length))];
  if (source.includes("://")) return ["-y", source];
  // Without its registry, the same name could be a stranger's package.
  const registry = env.npm_config_registry ? [`--registry=${env.npm_config_registry}`] : [];
  // npm 10 keeps no record of what was typed.
  return ["-y", ...registry, _npx?.packages.length === 1 ? _npx.packages[0] : `${name}@${version}`];
}

module.exports = { npxArgs, withoutNpx };
