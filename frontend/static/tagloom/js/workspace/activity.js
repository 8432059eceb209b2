// A longer pause than this is a break, and counts as only this much work.
const IDLE_MS = 30_000;
const RENEW_MS = 60_000;
const MAX_MS = 86_400_000;

/** Measures the time spent on an image, and says now and then that the person is still there. */
export class Activity {
  #total = 0;
  #last = performance.now();
  #reported = performance.now();

  /** @param {() => void} stillHere */
  constructor(stillHere) {
    for (const type of ["keydown", "pointerdown", "pointermove"]) {
      addEventListener(type, () => {
        this.#tick();
        if (this.#last - this.#reported < RENEW_MS) return;
        this.#reported = this.#last;
        stillHere();
      });
    }
  }

  /** @param {number} earlierMs time already credited for this image */
  restart(earlierMs) {
    this.#total = earlierMs;
    this.#last = this.#reported = performance.now();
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
