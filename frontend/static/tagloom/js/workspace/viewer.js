import { part } from "../shared/dom.js";

const MAX_ZOOM = 12;
const PAN_STEP = 80;
const LONGEST_WAIT_MS = 200;

/** @type {Record<string, [number, number]>} */
const PAN_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** The page comes with a picture. Setting up the rest first would keep it off the screen. */
export function firstPicturePainted() {
  return new Promise((resolve) => {
    setTimeout(resolve, LONGEST_WAIT_MS); // a hidden tab paints nothing
    const decoded = part("viewer").querySelector("img")?.decode() ?? Promise.reject();
    decoded.then(() => requestAnimationFrame(() => requestAnimationFrame(resolve)), resolve);
  });
}

/** The picture, with zoom and pan by wheel, drag, pinch, click or keys. */
export class Viewer {
  #frame = part("viewer");
  #zoom = 1;
  #x = 0;
  #y = 0;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  constructor() {
    const frame = this.#frame;
    frame.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoomBy(Math.exp(-Math.max(-100, Math.min(event.deltaY, 100)) / 300), event);
      },
      { passive: false },
    );
    // Also the way to look elsewhere without dragging: out, and in again at another spot.
    frame.ondblclick = (event) => this.zoomBy(this.#zoom > 1 ? 0 : 3, event);
    frame.onpointerdown = (event) => {
      frame.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    };
    frame.onpointermove = (event) => this.#drag(event);
    frame.onlostpointercapture = (event) => this.#pointers.delete(event.pointerId);
  }

  /** @param {HTMLImageElement} picture */
  show(picture) {
    this.#frame.replaceChildren(picture);
    [this.#zoom, this.#x, this.#y] = [1, 0, 0];
    this.#draw();
  }

  /**
   * @param {number} factor 0 shows the whole picture
   * @param {{clientX: number, clientY: number}} [at] the point that stays where it is
   */
  zoomBy(factor, at) {
    const zoom = Math.max(1, Math.min(this.#zoom * factor, MAX_ZOOM));
    const box = this.#frame.getBoundingClientRect();
    const x = at ? at.clientX - box.left - box.width / 2 : 0;
    const y = at ? at.clientY - box.top - box.height / 2 : 0;
    const growth = zoom / this.#zoom - 1;
    this.#zoom = zoom;
    this.#pan((this.#x - x) * growth, (this.#y - y) * growth);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key has moved a zoomed picture
   */
  press({ key }) {
    const direction = this.#zoom > 1 && PAN_KEYS[key];
    if (direction) this.#pan(direction[0] * PAN_STEP, direction[1] * PAN_STEP);
    return Boolean(direction);
  }

  /** @param {PointerEvent} now */
  #drag(now) {
    const before = this.#pointers.get(now.pointerId);
    if (!before) return;
    this.#pointers.set(now.pointerId, now);
    const other = [...this.#pointers.values()].find((each) => each !== now);
    if (!other) return this.#pan(now.clientX - before.clientX, now.clientY - before.clientY);
    /** @param {PointerEvent} finger */
    const spread = (finger) =>
      Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
    this.zoomBy(spread(now) / spread(before), other);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    /** @type {(value: number, size: number) => number} */
    const within = (value, size) => {
      const limit = (size * (this.#zoom - 1)) / 2;
      return Math.max(-limit, Math.min(value, limit));
    };
    this.#x = within(this.#x + x, this.#frame.clientWidth);
    this.#y = within(this.#y + y, this.#frame.clientHeight);
    this.#draw();
  }

  #draw() {
    this.#frame.style.setProperty(
      "--view",
      `translate(${this.#x}px, ${this.#y}px) scale(${this.#zoom})`,
    );
    this.#frame.toggleAttribute("data-zoomed", this.#zoom > 1);
  }
}
