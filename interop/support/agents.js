// How to run each agent program once, without a terminal, against a model at url.
// setUp saves the manual's config entry, approves its tools, and returns the command line and variables.
// search gives the call that finds a tool, for an agent that hides MCP tools until then.
import { inInterop } from "./launch.js";
import { anthropic, gemini, openaiChat, openaiResponses } from "./model-apis.js";

const KEY = "dummy";
const PROMPT = "Do as you see fit.";

// Without install scripts, the programs stay in their platforms' packages.
const installed = (path) => inInterop(`node_modules/${path}`);
const platform = `${process.platform}-${process.arch}`;

const claudeCode = {
  title: "Claude Code",
  api: anthropic,
  eras: ["legacy", "modern"],
  hasRoots: true,
  search: (name) => ["ToolSearch", { query: `select:mcp__postgres__${name}` }],
  setUp({ entry, url, project, save }) {
    save(".claude.json", { hasCompletedOnboarding: true, projects: { [project]: { hasTrustDialogAccepted: true } } });
    const script = `claude() { "$0" "$@"; }\n${entry}\nexec "$0" "$@"`; // its entry is a command
    const program = installed(`@anthropic-ai/claude-code-${platform}/claude`);
    return {
      command: ["sh", "-ec", script, program, "-p", PROMPT, "--permission-mode", "default", "--allowedTools", "mcp__postgres"],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    };
  },
};

const codex = {
  title: "Codex",
  api: openaiResponses,
  eras: ["legacy", "modern"],
  search: (name) => ["tool_search", { query: name }],
  keepsFirstList: true,
  setUp({ entry, url, save }) {
    save(".codex/config.toml", `
      model_provider = "scripted"
      model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }
      model = "gpt-5.5"
      analytics.enabled = false
      ${entry}
      default_tools_approval_mode = "approve"`);
    return {
      command: [process.execPath, installed("@openai/codex/bin/codex.js"), "exec", "--skip-git-repo-check", PROMPT],
      env: { MODEL_KEY: KEY },
    };
  },
};

export const geminiCli = {
  title: "Gemini CLI",
  api: gemini,
  eras: ["legacy"],
  hasRoots: true,
  addedArguments: { wait_for_previous: true }, // it puts this in every schema
  setUp({ entry, url, project, save }) {
    save(".gemini/trustedFolders.json", { [project]: "TRUST_FOLDER" });
    save(".gemini/settings.json", {
      mcpServers: { postgres: { ...JSON.parse(entry).mcpServers.postgres, trust: true } },
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    });
    const program = installed("@google/gemini-cli/bundle/gemini.js");
    return {
      command: [process.execPath, program, "--model", "gemini-2.5-pro", "-p", PROMPT],
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    };
  },
};

export const opencode = {
  title: "opencode",
  api: openaiChat,
  eras: ["legacy"],
  hasRoots: true,
  setUp({ entry, url, save }) {
    save(".config/opencode/opencode.json", entry);
    const provider = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: KEY }, models: { model: { tool_call: true } } };
    return {
      command: [installed(`opencode-${platform}/bin/opencode`), "run", PROMPT],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: "scripted/model", provider: { scripted: provider } }),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
      },
    };
  },
};

const copilotCli = {
  title: "Copilot CLI",
  api: openaiChat,
  eras: ["legacy", "modern"],
  setUp({ entry, url, project, save }) {
    save(".copilot/config.json", { trustedFolders: [project] });
    save(".copilot/mcp-config.json", entry);
    return {
      command: [installed(`@github/copilot-${platform}/copilot`), "--no-auto-update", "--allow-tool", "postgres", "-p", PROMPT],
      env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_PROVIDER_API_KEY: KEY, COPILOT_MODEL: "scripted" },
    };
  },
};

export const agents = [claudeCode, codex, geminiCli, opencode, copilotCli];
