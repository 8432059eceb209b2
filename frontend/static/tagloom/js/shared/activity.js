// A longer pause than this is a break, and counts as only this much work.
const IDLE_MS = 30_000;
const RENEW_MS = 60_000;
const LONG_BREAK_MS = 8 * 60_000; // nearly the life of a lease
const MAX_MS = 86_400_000;

/** Measures the time spent on an image, and says now and then that the person is still there. */
export class Activity {
  #total = 0;
  #last = performance.now();
  #reported = Date.now();

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {() => void} [afterLongBreak]
   */
  constructor(connection, afterLongBreak) {
    for (const type of ["keydown", "pointerdown", "pointermove"]) {
      const note = () => {
        this.#tick();
        const silence = Date.now() - this.#reported; // this clock also runs while the device sleeps
        if (silence < RENEW_MS) return;
        this.#reported = Date.now();
        if (silence > LONG_BREAK_MS) afterLongBreak?.();
        connection.send({ type: "active" });
      };
      addEventListener(type, note, { capture: true });
    }
  }

  /** @param {number} earlierMs time already credited for this image */
  restart(earlierMs) {
    this.#total = earlierMs;
    this.#last = performance.now();
  }

  get milliseconds() {
    this.#tick();
    return Math.min(Math.round(this.#total), MAX_MS);
  }

  #tick() {
    const now = performance.now();
    this.#total += Math.min(now - this.#last, IDLE_MS);
    this.#last = now;
  }
}
