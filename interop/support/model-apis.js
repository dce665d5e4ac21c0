// The four APIs through which the agents reach a model. In each, tools(body)
// returns the tools on offer, results(body) the text of each tool result so far,
// and events(answer) the stream for an answer, which is {id, text} or {id, tool, args}.

const textIn = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? JSON.stringify(part)).join("\n"));
const blocksIn = (body, type) => body.messages.flatMap(({ content }) => content).filter((block) => block.type === type);

export const anthropic = {
  path: /\/messages(\?|$)/,
  tools: (body) => [...(body.tools ?? []), ...blocksIn(body, "tool_addition").map(({ tool }) => tool.definition ?? tool)],
  results: (body) => blocksIn(body, "tool_result").map(({ content }) => textIn(content)),
  events({ id, text, tool, args }) {
    const [block, delta] = tool
      ? [{ type: "tool_use", id, name: tool.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(args) }]
      : [{ type: "text", text: "" }, { type: "text_delta", text }];
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openaiResponses = {
  path: /\/responses$/,
  // A search's finds come as part of the input. Each MCP server's tools are in a namespace.
  tools: (body) => [body, ...body.input]
    .flatMap(({ tools }) => tools ?? [])
    .flatMap((entry) => entry.tools?.map((tool) => ({ ...tool, namespace: entry.name })) ?? { name: entry.type, ...entry }),
  results: (body) => body.input.filter(({ type }) => type?.endsWith("_output")).map(({ output, tools }) => textIn(output ?? tools)),
  events({ id, text, tool, args }) {
    let item = { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
    if (tool?.type === "tool_search") {
      item = { type: "tool_search_call", call_id: id, execution: "client", arguments: args };
    } else if (tool) {
      item = { type: "function_call", call_id: id, namespace: tool.namespace, name: tool.name, arguments: JSON.stringify(args) };
    }
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
    ];
  },
};

export const openaiChat = {
  path: /\/chat\/completions$/,
  tools: (body) => (body.tools ?? []).map((tool) => tool[tool.type]),
  results: (body) => body.messages.filter(({ role }) => role === "tool").map(({ content }) => textIn(content)),
  events({ id, text, tool, args }) {
    const said = tool
      ? { tool_calls: [{ index: 0, id, type: "function", function: { name: tool.name, arguments: JSON.stringify(args) } }] }
      : { content: text };
    const chunk = (choice) => ({ id, object: "chat.completion.chunk", created: 1, model: "scripted", choices: [{ index: 0, ...choice }] });
    return [chunk({ delta: { role: "assistant", ...said } }), chunk({ delta: {}, finish_reason: tool ? "tool_calls" : "stop" })];
  },
};

export const gemini = {
  path: /:streamGenerateContent/,
  tools: (body) => (body.tools ?? []).flatMap(({ functionDeclarations }) => functionDeclarations ?? []),
  results: (body) => body.contents
    .flatMap(({ parts }) => parts)
    .filter((part) => part.functionResponse)
    .map(({ functionResponse: { response } }) => response.output ?? response.error),
  events({ text, tool, args }) {
    const part = tool ? { functionCall: { name: tool.name, args } } : { text };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};
