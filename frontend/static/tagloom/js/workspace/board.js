/** @import { Answer, Suggestion } from "../shared/types.js" */
import { keyCap } from "../shared/controls.js";
import { make, part } from "../shared/dom.js";
import { gettext } from "../shared/text.js";
import { MAIN, Slots } from "./slots.js";

// By physical position, so that the board mirrors the left hand on any keyboard layout.
const CODES = [..."QWERTASDFGZXCVB12345"].map((key, place) =>
  place < MAIN ? `Key${key}` : `Digit${key}`,
);

// A place ignores input for this long after a change: a double press must not hit the newcomer.
export const GUARD_MS = 300;

class Cell {
  /** @type {Suggestion | undefined} */
  suggestion;
  guarded = false;
  #timer = 0;

  /**
   * @param {string} key
   * @param {(value: boolean) => void} choose
   */
  constructor(key, choose) {
    this.name = make("span", {});
    this.reason = make("small", {});
    this.yes = make(
      "button",
      { className: "yes", onclick: () => choose(true) },
      keyCap(key),
      make("span", { className: "words" }, this.name, this.reason),
      make("span", { className: "mark" }, "✓"),
    );
    this.no = make("button", { className: "no", onclick: () => choose(false) }, "✕");
    this.element = make("li", {}, this.yes, this.no);
  }

  /**
   * @param {Suggestion | undefined} suggestion
   * @param {boolean} isNewImage
   */
  show(suggestion, isNewImage) {
    if (isNewImage || suggestion?.tag !== this.suggestion?.tag) {
      this.#guard(true);
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#guard(false), GUARD_MS);
    }
    this.suggestion = suggestion;
    if (!suggestion) {
      delete this.element.dataset.tag;
      delete this.element.dataset.source;
      return;
    }
    const { tag, source } = suggestion;
    Object.assign(this.element.dataset, { tag, source });
    this.name.textContent = this.yes.title = tag;
    this.reason.textContent = suggestion.reason;
    this.yes.ariaLabel = gettext("Yes: %(tag)s", { tag });
    this.no.ariaLabel = gettext("No: %(tag)s", { tag });
  }

  /** @param {boolean} on */
  #guard(on) {
    this.guarded = on;
    this.yes.ariaDisabled = this.no.ariaDisabled = String(on);
  }
}

/** The suggestions, each with its check, its cross and its key. */
export class Board {
  #slots = new Slots();
  /** @type {Suggestion[]} */
  #ranking = [];
  /** @type {Map<string, string>} every tag that was on the board for this image, and its source */
  shown = new Map();

  /**
   * @param {Answer} answer
   * @param {(tag: string) => boolean} isAnswered
   */
  constructor(answer, isAnswered) {
    this.answer = answer;
    this.isAnswered = isAnswered;
    this.cells = CODES.map((key, place) => new Cell(key, (value) => this.#choose(place, value)));
    const elements = this.cells.map((cell) => cell.element);
    part("suggestions").append(...elements.slice(0, MAIN));
    part("newcomers").append(...elements.slice(MAIN));
  }

  get tags() {
    return this.cells.flatMap(({ suggestion }) => suggestion?.tag ?? []);
  }

  /** Say no to every suggestion that has been there long enough to be read. */
  refuseAll() {
    const read = this.cells.flatMap((cell) => (cell.guarded ? [] : (cell.suggestion ?? [])));
    this.answer(read.map(({ tag, source }) => ({ tag, source, value: false })));
  }

  /** @param {Suggestion[]} ranking for a new image */
  start(ranking) {
    this.#slots = new Slots();
    this.shown.clear();
    this.#ranking = ranking;
    this.#slots.update(ranking, this.isAnswered);
    this.#draw(true);
  }

  /** @param {Suggestion[]} [ranking] fresh from the server; without one, the last is used */
  update(ranking) {
    this.#ranking = ranking ?? this.#ranking;
    const isUnread = (/** @type {number} */ place) =>
      Boolean(ranking && this.cells[place]?.guarded);
    this.#slots.update(this.#ranking, this.isAnswered, isUnread);
    this.#draw(false);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key is one of the board's
   */
  press(event) {
    const place = CODES.indexOf(event.code);
    if (!event.repeat) this.#choose(place, !event.shiftKey);
    return place !== -1;
  }

  /**
   * @param {number} place
   * @param {boolean} value
   */
  #choose(place, value) {
    const cell = this.cells[place];
    if (cell?.suggestion && !cell.guarded) {
      this.answer([{ tag: cell.suggestion.tag, value, source: cell.suggestion.source }]);
    }
  }

  /** @param {boolean} isNewImage */
  #draw(isNewImage) {
    for (const [place, cell] of this.cells.entries()) {
      const before = cell.suggestion;
      // A stand-in that was replaced before anyone could read it does not count as shown.
      if (before && cell.guarded && !this.isAnswered(before.tag)) this.shown.delete(before.tag);
      cell.show(this.#slots.places[place], isNewImage);
    }
    for (const each of this.#slots.places) if (each) this.shown.set(each.tag, each.source);
  }
}
