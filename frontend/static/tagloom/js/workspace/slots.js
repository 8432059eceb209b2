/** @import { Suggestion } from "../shared/types.js" */

export const MAIN = 15;
export const EXTRA = 5;

/**
 * Which suggestion stands where. The main places change only when their tag is answered, so that
 * nothing moves under a finger. When the model changes its mind, the extra places take the news.
 */
export class Slots {
  /** @type {(Suggestion | undefined)[]} the main places, then the extra ones */
  places = new Array(MAIN + EXTRA).fill(undefined);

  /**
   * @param {Suggestion[]} ranking best first
   * @param {(tag: string) => boolean} isAnswered
   * @param {(place: number) => boolean} isUnread whether a place was filled only a moment ago
   */
  update(ranking, isAnswered, isUnread = () => false) {
    const open = ranking.filter(({ tag }) => !isAnswered(tag));
    const ranks = new Map(open.map(({ tag }, rank) => [tag, rank]));
    /** @param {number} place */
    const rankAt = (place) => ranks.get(this.places[place]?.tag ?? "") ?? Infinity;

    this.places = this.places.map((held, place) => {
      if (!held || isAnswered(held.tag) || !ranking.length) return undefined;
      return isUnread(place) && rankAt(place) >= MAIN ? undefined : (open[rankAt(place)] ?? held);
    });

    const placed = new Set(this.places.map((held) => held?.tag));
    for (const [rank, suggestion] of open.entries()) {
      if (placed.has(suggestion.tag)) continue;
      let place = this.places.indexOf(undefined);
      if (place === -1) place = this.places.findIndex((_, at) => at >= MAIN && rankAt(at) >= MAIN);
      if (place === -1 || (place >= MAIN && rank >= MAIN)) break;
      this.places[place] = suggestion;
    }
  }
}
