/** @import { TagRow } from "../shared/types.js" */

/** What has become of the names that the page has known, through renames, merges and retirements. */
export class Names {
  /** @type {Set<string>} */
  #known = new Set();
  /** @type {Map<string, string>} today's name for each name and alias */
  #today = new Map();

  /** @param {TagRow[]} tags */
  learn(tags) {
    this.#today = new Map();
    for (const [name, , aliases] of tags) {
      this.#known.add(name);
      for (const each of [name, ...aliases]) this.#today.set(each, name);
    }
  }

  /** @param {string} tag */
  isGone = (tag) => this.#known.has(tag) && this.#today.get(tag) !== tag;

  /**
   * @param {string[]} tags
   * @returns {string[]} by today's names, without the retired ones
   */
  follow(tags) {
    const names = tags.flatMap((tag) => (this.isGone(tag) ? (this.#today.get(tag) ?? []) : tag));
    return [...new Set(names)];
  }
}
