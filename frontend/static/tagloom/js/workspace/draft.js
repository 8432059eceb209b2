/** @import { Change } from "../shared/types.js" */

/** The answers to the image on the screen, and the steps that led to them. */
export class Draft {
  /** @type {Map<string, boolean>} */
  answers = new Map();
  /** @type {Change[][]} each entry reverses one step, however many tags that touched */
  #undo = [];
  /** @type {Change[][]} */
  #redo = [];

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  get yeses() {
    return [...this.answers.keys()].filter((tag) => this.answers.get(tag));
  }

  /** @param {{tag: string, value: boolean | null}[]} changes from the server, and then unsent ones */
  restore(changes) {
    this.answers = new Map();
    this.#apply(changes);
  }

  /** @param {Change[]} changes */
  change(changes) {
    this.#undo.push(this.#apply(changes));
    this.#redo = [];
  }

  /** @param {(tag: string) => boolean} isGone a step with such a tag would now undo something else */
  forgetStepsIf(isGone) {
    if ([...this.#undo, ...this.#redo].flat().some(({ tag }) => isGone(tag))) {
      [this.#undo, this.#redo] = [[], []];
    }
  }

  /** @returns {Change[]} what the server must be told */
  undo() {
    return this.#step(this.#undo, this.#redo);
  }

  redo() {
    return this.#step(this.#redo, this.#undo);
  }

  /**
   * @param {Change[][]} from
   * @param {Change[][]} to
   */
  #step(from, to) {
    const changes = from.pop();
    if (changes) to.push(this.#apply(changes));
    return changes ?? [];
  }

  /**
   * @param {{tag: string, value: boolean | null}[]} changes
   * @returns {Change[]} their reverse
   */
  #apply(changes) {
    const reverse = changes.map(({ tag }) => ({
      tag,
      value: this.answers.get(tag) ?? null,
      source: "changed",
    }));
    for (const { tag, value } of changes) {
      if (value === null) this.answers.delete(tag);
      else this.answers.set(tag, value);
    }
    return reverse;
  }
}
