// The conformance suite speaks only HTTP. This serves a stdio server to it, and
// changes nothing in a message but its id, so that a fault is the server's.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId";

/** The HTTP status that the modern era prescribes for an error's code. */
const statusOf = { [-32601]: 404, [-32602]: 400, [-32020]: 400, [-32021]: 400, [-32022]: 400 };

function openStream(response) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return response;
}

const sendEvent = (response, message) => openStream(response).write(`data: ${JSON.stringify(message)}\n\n`);

/** Ends a response with the reply: as the last event if its stream is open, and otherwise as its body. */
function sendReply(response, reply) {
  if (response.headersSent) {
    sendEvent(response, reply);
    response.end();
  } else {
    response.writeHead(statusOf[reply.error?.code] ?? 200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }
}

/** One server process. Requests get new ids, since those of separate HTTP requests may be equal. */
class Connection {
  /** By the id that the server sees: {request, response, resolve}. */
  pending = new Map();
  lastId = 0;
  /** The legacy era's stream for messages that belong to no request. */
  stream;

  constructor({ command, args, cwd, env }) {
    this.process = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    this.closed = once(this.process, "close");
    createInterface(this.process.stdout).on("line", (line) => this.receive(JSON.parse(line)));
  }

  send(message) {
    if (this.process.stdin.writable) this.process.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  /** Returns the reply. What the server says meanwhile goes to response. Closing that cancels the request. */
  request(request, response) {
    const id = ++this.lastId;
    this.send({ ...request, id });
    response?.on("close", () => this.pending.delete(id) && this.send({ method: "notifications/cancelled", params: { requestId: id } }));
    return new Promise((resolve) => this.pending.set(id, { request, response, resolve }));
  }

  receive(message) {
    const meta = (message.params ?? message.result)?._meta;
    const subscription = this.pending.get(meta?.[SUBSCRIPTION_KEY]);
    if (subscription) meta[SUBSCRIPTION_KEY] = subscription.request.id;

    if (message.method) {
      const response = meta?.[SUBSCRIPTION_KEY] === undefined ? this.responseFor(message) : subscription?.response;
      if (response) sendEvent(response, message);
    } else if (this.pending.has(message.id)) {
      const { request, resolve } = this.pending.get(message.id);
      this.pending.delete(message.id);
      resolve({ ...message, id: request.id });
    }
  }

  /** Over stdio nothing says which request a message is about, so it is taken to be the latest. */
  responseFor({ method }) {
    if (/list_changed|updated/.test(method)) return this.stream;
    const latest = [...this.pending.values()].findLast(({ request }) => request.method !== "subscriptions/listen");
    return latest?.response ?? this.stream;
  }

  close() {
    this.process.stdin.end();
    this.process.kill();
    return this.closed;
  }
}

/** Each session gets a process, and prepare gets that after the handshake. */
function legacyEra(connect, prepare) {
  const sessions = new Map();
  return async (request, response, message) => {
    let id = request.headers["mcp-session-id"];
    if (message?.method === "initialize") {
      response.setHeader("mcp-session-id", (id = randomUUID()));
      sessions.set(id, connect());
    }
    const connection = sessions.get(id);
    if (!connection) {
      response.writeHead(id ? 404 : 400).end();
    } else if (request.method === "GET") {
      connection.stream = openStream(response);
    } else if (request.method === "DELETE") {
      sessions.delete(id);
      response.end();
    } else if (message.method && "id" in message) {
      sendReply(response, await connection.request(message, openStream(response)));
    } else {
      connection.send(message);
      if (message.method === "notifications/initialized") await prepare(connection);
      response.writeHead(202).end();
    }
  };
}

/** This era has no sessions, so each value of scenario() gets a process, and prepare gets that first. */
function modernEra(connect, prepare, scenario) {
  const connections = new Map();
  const prepared = (connection) => prepare(connection).then(() => connection);
  return async (request, response, message) => {
    if (!message) return response.writeHead(405).end();
    const version = message.params?._meta?.[VERSION_KEY];
    if (version !== request.headers["mcp-protocol-version"]) {
      const error = { code: version ? -32020 : -32602, message: "The header and _meta must name the same version." };
      return sendReply(response, { jsonrpc: "2.0", id: message.id, error });
    }
    if (!connections.has(scenario())) connections.set(scenario(), prepared(connect()));
    const connection = await connections.get(scenario());
    if ("id" in message) return sendReply(response, await connection.request(message, response));
    connection.send(message);
    response.writeHead(202).end();
  };
}

/** Serves launch on loopback for as long as use(url) takes. */
export async function withBridge({ launch, modern, prepare, scenario }, use) {
  const connections = [];
  const connect = () => {
    connections.push(new Connection(launch));
    return connections.at(-1);
  };
  const handle = modern ? modernEra(connect, prepare, scenario) : legacyEra(connect, prepare);
  const server = createServer(async (request, response) => {
    if (!/^(127\.0\.0\.1|localhost):\d+$/.test(request.headers.host)) return response.writeHead(403).end();
    await handle(request, response, request.method === "POST" ? await json(request) : undefined);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await use(`http://127.0.0.1:${server.address().port}/mcp`);
  } finally {
    server.close().closeAllConnections();
    await Promise.all(connections.map((connection) => connection.close()));
  }
}
