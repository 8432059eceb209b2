/** @import { TagRow } from "./types.js" */

/** @typedef {{name: string, description: string, via: string, exact: boolean}} Match */

// How well a name fits what was typed. Within each, the tag likelier for the image comes first.
const [SAME, WORD_START, INSIDE, TYPO, NO_MATCH] = [0, 1, 2, 3, 4];
const TYPOS_FROM = 4; // characters; before that, nearly everything is one slip away

/**
 * Equal for names that the server takes for one tag. Accents tell tags apart; case does not.
 * @param {string} name
 */
export const nameKey = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");

/** @param {string} text */
const fold = (text) =>
  nameKey(text)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");

/**
 * Whether `text`, from `start`, begins with `wanted` but for one wrong, missing, extra or swapped letter.
 * @param {string} text
 * @param {number} start
 * @param {string} wanted
 */
function beginsNearly(text, start, wanted) {
  let same = 0;
  while (same < wanted.length && text[start + same] === wanted[same]) same++;
  const at = start + same;
  const rest = wanted.slice(same + 1);
  const swapped = text[at] === wanted[same + 1] && text[at + 1] === wanted[same];
  return (
    text.startsWith(rest, at + 1) ||
    text.startsWith(rest, at) ||
    text.startsWith(wanted.slice(same), at + 1) ||
    (swapped && text.startsWith(rest.slice(1), at + 2))
  );
}

/**
 * @param {string} folded with a space in front, so that every word follows one
 * @param {string} wanted
 */
function fit(folded, wanted) {
  if (folded.includes(wanted)) return folded.includes(` ${wanted}`) ? WORD_START : INSIDE;
  if (wanted.length < TYPOS_FROM) return NO_MATCH;
  for (let space = 0; space !== -1; space = folded.indexOf(" ", space + 1)) {
    if (beginsNearly(folded, space + 1, wanted)) return TYPO;
  }
  return NO_MATCH;
}

/** Tags that can be found by any part of a name or an alias. */
export class TagIndex {
  /** @param {TagRow[]} tags */
  constructor(tags) {
    this.descriptions = new Map(tags.map(([name, description]) => [name, description]));
    this.entries = tags.flatMap(([name, , aliases]) =>
      [name, ...aliases].map((via) => ({ name, via, key: nameKey(via), folded: ` ${fold(via)}` })),
    );
  }

  /**
   * @param {string} query
   * @param {number} limit
   * @param {string[]} [likely] names, the likeliest first
   * @returns {Match[]}
   */
  find(query, limit, likely = []) {
    const [key, wanted] = [nameKey(query), fold(query)];
    const ranks = new Map([...new Set(likely)].map((name, rank) => [name, rank]));
    /** @type {Map<string, {via: string, grade: number, order: number}>} */
    const found = new Map();
    for (const { name, via, key: own, folded } of this.entries) {
      const grade = own === key ? SAME : fit(folded, wanted);
      if (grade < (found.get(name)?.grade ?? NO_MATCH)) {
        const rank = ranks.get(name) ?? ranks.size + via.length;
        found.set(name, { via, grade, order: grade * 1e6 + rank });
      }
    }
    const best = [...found].sort((a, b) => a[1].order - b[1].order).slice(0, limit);
    return best.map(([name, { via, grade }]) => {
      return { name, via, description: this.descriptions.get(name) ?? "", exact: grade === SAME };
    });
  }
}
