// What goes over the socket. The server's side is in `tagloom.workspace`.

/** @typedef {{tag: string, score: number, source: string, reason: string}} Suggestion */
/** @typedef {{tag: string, probability: number}} Guess */
/** @typedef {{tag: string, value: boolean | null}} Change */

/**
 * @typedef {object} Neighbour
 * @property {number} id
 * @property {number} offset
 * @property {string} display_url
 * @property {string} thumbnail_url
 * @property {string[]} tags
 */

/**
 * @typedef {object} Screen
 * @property {{id: number, path: string, display_url: string}} image
 * @property {boolean} submitted
 * @property {number} active_ms
 * @property {Change[]} answers
 * @property {Suggestion[]} suggestions
 * @property {Guess[]} preannotations
 * @property {Neighbour[]} neighbours
 * @property {boolean} may_create_tags
 * @property {number} finished_by_me
 */

/** @typedef {{type: string, image?: number | null, changes?: Change[], [field: string]: unknown}} Request */
/** @typedef {Request & {id: string}} Outgoing */

/**
 * @typedef {object} Incoming
 * @property {"reply" | "error" | "refresh" | "vocabulary"} type
 * @property {string} [id]
 * @property {string} [detail]
 * @property {Screen | null} [screen]
 * @property {Suggestion[]} [suggestions]
 * @property {string[]} [tags]
 * @property {boolean} [surplus]
 */

/** @typedef {(changes: Change[], source: string, create?: boolean) => Promise<void>} Answer */

export {};
