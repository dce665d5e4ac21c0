import { randomUUID } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * Serves one of model-apis.js on loopback, and lets the test play the model.
 * Each item of turns is a request: {body, tools, result, answer}.
 */
export async function serveModel(t, api) {
  const emitter = new EventEmitter();
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || !api.path.test(request.url)) return response.writeHead(404).end();
    const body = await json(request);
    const answer = (what) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of api.events({ id: randomUUID(), ...what })) {
        if (event.type) response.write(`event: ${event.type}\n`);
        response.write(`data: ${JSON.stringify(event)}\n\n`);
      }
      response.end();
    };
    const tools = api.tools(body);
    if (tools.length === 0) return answer({ text: "A title" }); // a side job, such as naming the session
    emitter.emit("turn", { body, tools, result: api.results(body).at(-1), answer });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, turns: on(emitter, "turn") };
}
