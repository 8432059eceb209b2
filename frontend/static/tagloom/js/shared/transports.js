// Two ways to carry messages in order: a WebSocket, and plain requests where that is blocked.

/** @import { Incoming, Outgoing } from "./types.js" */

/** @typedef {"offline" | "signed out" | "no access"} Loss */
/** @typedef {{onOpen(): void, onMessage(message: Incoming): void, onLoss(loss: Loss): void}} Ends */
/** @typedef {{send(message: Outgoing): void, close(): void}} Transport */

/** @type {Record<number, Loss>} */
const LOSSES = {
  4401: "signed out",
  4403: "no access",
  401: "signed out",
  403: "signed out",
  404: "no access",
};

/**
 * @param {string} project the project's path
 * @param {Ends} ends
 * @returns {Transport}
 */
export function overSocket(project, ends) {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${project}socket/`);
  socket.onmessage = (event) => {
    // The server speaks first. A proxy may accept the handshake and then pass nothing on.
    socket.onmessage = (later) => ends.onMessage(JSON.parse(later.data));
    ends.onMessage(JSON.parse(event.data));
    ends.onOpen();
  };
  socket.onclose = (event) => ends.onLoss(LOSSES[event.code] ?? "offline");
  return {
    send: (message) => socket.send(JSON.stringify(message)),
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

/**
 * @param {string} project
 * @param {string} csrfToken
 * @param {Ends} ends
 * @returns {Transport}
 */
export function overHttp(project, csrfToken, ends) {
  const closed = new AbortController();
  let turn = Promise.resolve();

  /**
   * @param {Outgoing} message
   * @param {(reply: Incoming) => void} then
   */
  function post(message, then) {
    turn = turn.then(async () => {
      // Signing in again, in another tab, changes the cookie.
      const token = document.cookie.match(/tagloom_csrf=(\w+)/)?.[1] ?? csrfToken;
      const response = await fetch(`${project}messages/`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": token },
        body: JSON.stringify(message),
        signal: closed.signal,
      }).catch(() => null);
      const reply = response?.ok && (await response.json().catch(() => null));
      if (closed.signal.aborted) return;
      if (reply) then(reply);
      else ends.onLoss(LOSSES[response?.status ?? 0] ?? "offline");
    });
  }

  post({ type: "vocabulary", id: "0".repeat(32) }, ({ tags, groups }) => {
    ends.onMessage({ type: "vocabulary", tags, groups });
    ends.onOpen();
  });
  return { send: (message) => post(message, ends.onMessage), close: () => closed.abort() };
}
