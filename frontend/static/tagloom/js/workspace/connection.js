/** @import { Incoming, Outgoing, Request } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */

/** @typedef {"connecting" | "open" | "offline" | "signed out" | "no access"} Status */

/** @type {Record<number, Status>} */
const FINAL_CLOSES = { 4401: "signed out", 4403: "no access" };
const WORK = new Set(["answer", "submit", "skip"]);
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** `crypto.randomUUID` is missing on plain HTTP, which a local network may well use. */
function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A socket that comes back by itself, and sends again, in order, whatever has had no reply. */
export class Connection {
  /** @type {Status} */
  status = "connecting";
  /** @type {Map<string, {message: Outgoing, resolve: (reply: Incoming) => void}>} */
  #waiting = new Map();
  /** @type {WebSocket | undefined} */
  #socket;
  #retryMs = FIRST_RETRY_MS;

  /**
   * @param {string} url
   * @param {Outbox} outbox
   * @param {{onChange(): void, onNews(message: Incoming): void, onReconnect(): void}} listener
   */
  constructor(url, outbox, listener) {
    this.url = url;
    this.outbox = outbox;
    this.listener = listener;
    for (const message of outbox.all()) this.#waiting.set(message.id, { message, resolve() {} });
    this.#connect();
  }

  /** Answers, submits and skips that the server has not acknowledged. */
  get unsaved() {
    return [...this.#waiting.values()]
      .map((each) => each.message)
      .filter((each) => WORK.has(each.type));
  }

  /**
   * @param {Request} request
   * @returns {Promise<Incoming>} the reply, or the error
   */
  send(request) {
    const message = { ...request, id: newId() };
    if (WORK.has(message.type)) this.outbox.put(message);
    return new Promise((resolve) => {
      this.#waiting.set(message.id, { message, resolve });
      if (this.status === "open") this.#socket?.send(JSON.stringify(message));
      this.listener.onChange();
    });
  }

  #connect() {
    const socket = new WebSocket(this.url);
    this.#socket = socket;
    socket.onopen = () => {
      const wasOffline = this.status === "offline";
      this.status = "open";
      for (const { message } of this.#waiting.values()) socket.send(JSON.stringify(message));
      if (wasOffline) this.listener.onReconnect();
      this.listener.onChange();
    };
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = (event) => {
      this.status = FINAL_CLOSES[event.code] ?? "offline";
      this.listener.onChange();
      if (this.status !== "offline") return;
      // The jitter keeps a crowd from returning in the same instant.
      setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random()));
      this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    };
  }

  /** @param {Incoming} message */
  #receive(message) {
    if (message.id) {
      this.#retryMs = FIRST_RETRY_MS;
      this.#waiting.get(message.id)?.resolve(message);
      this.#waiting.delete(message.id);
      this.outbox.remove(message.id);
      this.listener.onChange();
    }
    if (message.type !== "reply") this.listener.onNews(message);
  }
}
