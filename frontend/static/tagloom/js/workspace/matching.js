/** @param {string} text */
export function fold(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return bare.toLowerCase().trim().replace(/\s+/g, " ");
}

/** Tag names that can be searched by any part, whatever its case or accents. */
export class TagIndex {
  /** @param {string[]} names */
  constructor(names) {
    this.entries = names.map((name) => ({ name, folded: fold(name) }));
  }

  /**
   * Names that start with the query come first, then words that do, then the rest.
   * @param {string} query
   * @param {number} limit
   */
  find(query, limit) {
    const wanted = fold(query);
    const found = [];
    for (const { name, folded } of this.entries) {
      const at = folded.indexOf(wanted);
      if (at === -1) continue;
      const closeness = sameName(name, query) ? 0 : at === 0 ? 1 : folded[at - 1] === " " ? 2 : 3;
      found.push({ name, closeness });
    }
    found.sort((a, b) => a.closeness - b.closeness || a.name.length - b.name.length);
    return found.slice(0, limit).map(({ name }) => name);
  }
}

/**
 * Whether the server would take two names for one tag. Accents tell tags apart; case does not.
 * @param {string} a
 * @param {string} b
 */
export function sameName(a, b) {
  /** @param {string} name */
  const key = (name) => name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
  return key(a) === key(b);
}
