// What goes over the socket. The server's side is in `tagloom.workspace`.

/** @typedef {{tag: string, score: number, source: string, reason: string}} Suggestion */
/** @typedef {{tag: string, probability: number}} Guess */
/** @typedef {{tag: string, value: boolean | null, source: string}} Change */
/** @typedef {[name: string, description: string, aliases: string[]]} TagRow */

/**
 * @typedef {object} Tile
 * @property {number} id
 * @property {string} path
 * @property {string} display_url
 * @property {string} thumbnail_url
 * @property {string | null} [shot_url]
 * @property {string[]} [tags]
 * @property {number | null} [probability]
 */

/** @typedef {{name: string, exclusive: boolean, required: boolean, choices: string[][]}} Group */
/** @typedef {{right: string[], missed: string[], wrong: string[]}} Lesson */

/**
 * @typedef {object} Case
 * @property {Tile} image
 * @property {string | null} tag
 * @property {number | null} probability
 * @property {number | null} flag
 * @property {string} comment
 * @property {string[]} tags
 * @property {{user: string, vote: string}[]} votes
 */

/** @typedef {Tile & {offset: number, tags: string[]}} Neighbour */

/**
 * @typedef {object} Screen
 * @property {Tile} image
 * @property {boolean} submitted
 * @property {number} active_ms
 * @property {{tag: string, value: boolean}[]} answers
 * @property {Suggestion[]} suggestions
 * @property {string[]} likely
 * @property {Guess[]} preannotations
 * @property {Neighbour[]} neighbours
 * @property {boolean} may_create_tags
 * @property {"practice" | "blind" | ""} mode
 */

/** @typedef {{type: string, image?: number | null, changes?: Change[], [field: string]: unknown}} Request */
/** @typedef {Request & {id: string}} Outgoing */

/**
 * @typedef {object} Incoming
 * @property {"reply" | "error" | "refresh" | "vocabulary"} type
 * @property {string} [id]
 * @property {string} [detail] what went wrong, or which part of the work does not count
 * @property {Screen | null} [screen]
 * @property {Suggestion[]} [suggestions]
 * @property {TagRow[]} [tags]
 * @property {Tile[]} [tiles]
 * @property {Record<string, Tile[]>} [examples]
 * @property {{total: number, finished: number, submitted: number, active_ms: number}} [progress]
 * @property {boolean} [more]
 * @property {boolean} [stopped] further work would not count either
 * @property {Lesson | null} [lesson]
 * @property {Group[]} [groups]
 * @property {string} [notice] why there is no work
 * @property {string | null} [goto] the project's page that is to follow
 * @property {Case[]} [cases]
 * @property {Record<string, number>} [waiting]
 * @property {boolean} [searching]
 */

/** @typedef {(changes: Change[], create?: boolean) => void} Answer */

export {};
