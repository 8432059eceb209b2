/** @import { Incoming, Outgoing, Request } from "./types.js" */
/** @import { Ends, Loss, Transport } from "./transports.js" */
import { Outbox } from "./outbox.js";
import { gettext } from "./text.js";
import { overHttp, overSocket } from "./transports.js";

const WORK = new Set(["answer", "submit", "skip", "flag", "confirm", "decide", "resolve"]);
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const HANDSHAKE_MS = 5000;
const SILENCE_MS = 20_000; // a link that stops passing anything on does not say so
const POLL_MS = 5000; // nothing is pushed over plain requests
const SOCKET_AGAIN_MS = 60_000;

/** `crypto.randomUUID` is missing on plain HTTP, which a local network may well use. */
function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @typedef {object} Listener
 * @property {() => void} onChange the status, or the amount of unsaved work
 * @property {(message: Incoming) => void} onNews what nobody asked for, and every `detail`
 * @property {() => void} onDoubt news may have been missed
 */

/** A line to the server that comes back by itself, and repeats whatever has had no reply. */
export class Connection {
  /** @type {"connecting" | "open" | Loss} */
  status = "connecting";
  /** @type {Map<string, {message: Outgoing, resolve: (reply: Incoming) => void}>} */
  #waiting = new Map();
  /** @type {WeakSet<Outgoing>} */
  #urgent = new WeakSet();
  /** @type {Transport | undefined} */
  #transport;
  #bySocket = true;
  #openedAt = 0;
  #retryMs = FIRST_RETRY_MS;
  #timer = 0;

  /**
   * @param {DOMStringMap} page names the user, the project's path and the CSRF token
   * @param {Listener} listener
   */
  constructor({ user, project = "", csrf = "" }, listener) {
    this.project = project;
    this.csrf = csrf;
    this.listener = listener;
    this.outbox = new Outbox(localStorage, `${user} ${project}`);
    this.#adopt();
    this.#connect();
    setInterval(() => this.#poll(), POLL_MS);
    addEventListener("offline", () => this.#lose("offline"));
    addEventListener("online", () => this.status !== "open" && this.#connect());
    addEventListener("storage", ({ key, newValue }) => {
      // Another tab's work has been stored.
      if (key?.startsWith(this.outbox.prefix) && !newValue && !document.hidden) listener.onDoubt();
    });
    document.addEventListener("visibilitychange", () => document.hidden || listener.onDoubt());
  }

  /** Work that the server has not acknowledged. */
  get unsaved() {
    const messages = [...this.#waiting.values()].map((each) => each.message);
    return messages.filter((each) => WORK.has(each.type));
  }

  /**
   * @param {Request} request
   * @param {{urgent?: boolean}} [options] an urgent request fails while the line is down
   * @returns {Promise<Incoming>} the reply, or the error
   */
  send(request, { urgent = false } = {}) {
    const message = { ...request, id: newId() };
    if (urgent) this.#urgent.add(message);
    if (WORK.has(message.type)) this.outbox.put(message);
    return new Promise((resolve) => {
      this.#waiting.set(message.id, { message, resolve });
      if (this.status === "open") {
        this.#transport?.send(message);
        if (this.#waiting.size === 1) this.#expectWithin(SILENCE_MS);
      } else if (this.status !== "connecting") this.#failUrgent();
      this.listener.onChange();
    });
  }

  /**
   * Go where a reply sends the person, if anywhere.
   * @param {Incoming} reply
   */
  follow({ goto }) {
    if (typeof goto === "string") location.assign(this.project + goto);
  }

  /** Take over what an earlier page, or a tab since closed, left unsent. It goes first. */
  #adopt() {
    const stored = this.outbox.all().filter(({ id }) => !this.#waiting.has(id));
    const adopted = stored.map(
      (message) => /** @type {const} */ ([message.id, { message, resolve() {} }]),
    );
    this.#waiting = new Map([...adopted, ...this.#waiting]);
  }

  #connect() {
    this.#transport?.close();
    /** @type {Ends} */
    const ends = {
      onOpen: () => this.#open(),
      onMessage: (message) => this.#receive(message),
      onLoss: (loss) => this.#lose(loss),
    };
    this.#transport = this.#bySocket
      ? overSocket(this.project, ends)
      : overHttp(this.project, this.csrf, ends);
    this.#expectWithin(this.#bySocket ? HANDSHAKE_MS : SILENCE_MS);
  }

  #open() {
    const wasLost = this.status !== "connecting";
    this.status = "open";
    this.#openedAt = performance.now();
    this.#adopt();
    for (const { message } of this.#waiting.values()) this.#transport?.send(message);
    this.#expectWithin(this.#waiting.size ? SILENCE_MS : undefined);
    if (wasLost) this.listener.onDoubt();
    this.listener.onChange();
  }

  /** @param {Loss} loss */
  #lose(loss) {
    this.#transport?.close();
    clearTimeout(this.#timer);
    // Where one way does not even open, try the other. Only a failed socket is no news yet.
    const triedSocket = this.#bySocket && this.status !== "open";
    this.#bySocket = !triedSocket;
    if (triedSocket && loss === "offline") return this.#connect();
    this.status = loss;
    this.#failUrgent();
    this.listener.onChange();
    if (loss === "no access") return;
    // The jitter keeps a crowd from returning in the same instant.
    this.#timer = window.setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random()));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
  }

  #failUrgent() {
    for (const [id, { message, resolve }] of this.#waiting) {
      if (!this.#urgent.has(message)) continue;
      this.#waiting.delete(id);
      resolve({ type: "error" });
      this.listener.onNews({ type: "error", detail: gettext("That cannot be done offline.") });
    }
  }

  /** @param {number} [milliseconds] without any, nothing is expected */
  #expectWithin(milliseconds) {
    clearTimeout(this.#timer);
    if (milliseconds) this.#timer = window.setTimeout(() => this.#lose("offline"), milliseconds);
  }

  #poll() {
    if (this.#bySocket || this.status !== "open" || this.#waiting.size || document.hidden) return;
    this.listener.onDoubt();
    if (performance.now() - this.#openedAt < SOCKET_AGAIN_MS) return;
    // Try a socket on the side, and move to it only if it works.
    this.#openedAt = performance.now();
    const trial = overSocket(this.project, {
      onMessage() {},
      onLoss() {},
      onOpen: () => {
        trial.close();
        if (this.status !== "open") return;
        [this.#bySocket, this.status] = [true, "connecting"];
        this.#connect();
        this.listener.onDoubt();
      },
    });
    setTimeout(trial.close, HANDSHAKE_MS);
    this.send({ type: "vocabulary" }).then(({ tags, groups }) =>
      this.listener.onNews({ type: "vocabulary", tags, groups }),
    );
  }

  /** @param {Incoming} message */
  #receive(message) {
    if (message.id) {
      this.#retryMs = FIRST_RETRY_MS;
      this.#waiting.get(message.id)?.resolve(message);
      this.#waiting.delete(message.id);
      this.outbox.remove(message.id);
      this.#expectWithin(this.#waiting.size ? SILENCE_MS : undefined);
      this.listener.onChange();
    }
    if (message.type !== "reply" || message.detail) this.listener.onNews(message);
  }
}
