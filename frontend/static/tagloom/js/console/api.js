/**
 * Call the REST API as the signed-in manager. A call that gets no answer is made again.
 * @param {string} url
 * @param {FormData | object} [body] without one, it only reads
 * @returns {Promise<any>}
 */
export async function call(url, body) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]")?.getAttribute("value") ?? "";
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const isJson = body && !(body instanceof FormData);
  const request = {
    method: body ? "POST" : "GET",
    headers: {
      "X-CSRFToken": token,
      "Idempotency-Key": key,
      ...(isJson ? { "Content-Type": "application/json" } : {}),
    },
    body: isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
  };
  for (const pause of [1000, 3000, 10_000, 0]) {
    const response = await fetch(url, request).catch(() => null);
    if (response && response.status < 502) {
      const reply = await response.json().catch(() => null);
      if (response.ok) return reply;
      throw new Error(reply?.detail ?? `The server said ${response.status}.`);
    }
    await wait(pause);
  }
  throw new Error("The connection was lost.");
}

/** @param {number} milliseconds */
export const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
