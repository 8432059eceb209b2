/** @import { Change, Group } from "../shared/types.js" */

/** The vocabulary's exclusive and required groups. The server enforces them; this spares the wait. */
export class Groups {
  /** @param {Group[]} all */
  constructor(all) {
    this.all = all;
  }

  /**
   * Add the taking back of every yes that one of the changes excludes. The last change wins.
   * @param {Change[]} changes
   * @param {string[]} yeses
   * @returns {Change[]}
   */
  complete(changes, yeses) {
    let kept = /** @type {Change[]} */ ([]);
    for (const change of changes) {
      const rivals = change.value ? this.#rivals(change.tag) : [];
      kept = kept.filter(({ tag, value }) => !(value && rivals.includes(tag)));
      const displaced = rivals.filter(
        (tag) => yeses.includes(tag) && !kept.some((each) => each.tag === tag),
      );
      kept.push(...displaced.map((tag) => ({ tag, value: null, source: "changed" })), change);
    }
    return kept;
  }

  /**
   * @param {string[]} yeses
   * @returns {Group[]} the required ones that lack an answer
   */
  unmet(yeses) {
    return this.all.filter(
      ({ required, choices }) => required && !choices.flat().some((tag) => yeses.includes(tag)),
    );
  }

  /**
   * @param {string[]} yeses
   * @returns {string[]} those that exclude each other, as they can after the vocabulary has changed
   */
  clashing(yeses) {
    return yeses.filter((tag) => this.isExcluded(tag, yeses));
  }

  /**
   * @param {string} tag
   * @param {string[]} yeses
   */
  isExcluded(tag, yeses) {
    return this.#rivals(tag).some((rival) => yeses.includes(rival));
  }

  /** @param {string} tag */
  #rivals(tag) {
    return this.all
      .filter(({ exclusive, choices }) => exclusive && choices.flat().includes(tag))
      .flatMap(({ choices }) => choices.filter((choice) => !choice.includes(tag)).flat());
  }
}
