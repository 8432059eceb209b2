/** @import { Outgoing } from "./types.js" */

/**
 * Work that the server has not acknowledged, kept on the device so that a reload loses nothing.
 * Each message has a key of its own, so two tabs never overwrite each other's.
 */
export class Outbox {
  #written = 0;

  /**
   * @param {Storage} storage
   * @param {string} owner the person and project
   */
  constructor(storage, owner) {
    this.storage = storage;
    this.prefix = `tagloom outbox ${owner} `;
  }

  /** @param {Outgoing} message */
  put(message) {
    const entry = { message, time: Date.now(), number: this.#written++ };
    this.storage.setItem(this.prefix + message.id, JSON.stringify(entry));
  }

  /** @param {string} id */
  remove(id) {
    this.storage.removeItem(this.prefix + id);
  }

  /** @returns {Outgoing[]} oldest first */
  all() {
    return Object.keys(this.storage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => JSON.parse(this.storage.getItem(key) ?? "null"))
      .filter(Boolean)
      .sort((a, b) => a.time - b.time || a.number - b.number)
      .map((entry) => entry.message);
  }
}
