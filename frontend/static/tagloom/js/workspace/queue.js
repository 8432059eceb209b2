/** @import { Connection } from "../shared/connection.js" */
/** @import { Incoming, Screen } from "../shared/types.js" */
import { make } from "../shared/dom.js";

/** @typedef {{screen: Screen, picture: HTMLImageElement, thumbnails: HTMLImageElement[]}} Loaded */

const AHEAD = 2;
const RETRY_MS = 2000;

/**
 * Suggestions must never be answered against the previous picture, so a screen waits for its own.
 * @param {Screen} screen
 * @returns {Promise<Loaded>}
 */
export async function load(screen) {
  const { display_url: src, path: alt } = screen.image;
  // Held only so that the browser has them at hand.
  const thumbnails = screen.neighbours.map((each) => make("img", { src: each.thumbnail_url }));
  for (;;) {
    const picture = make("img", { src, alt, draggable: false });
    const loaded = await picture.decode().then(
      () => true,
      () => false,
    );
    // If the server answers, the file itself is at fault. Show that, so it can be flagged or skipped.
    if (
      loaded ||
      (await fetch(src).then(
        ({ status }) => status < 502,
        () => false,
      ))
    )
      return { screen, picture, thumbnails };
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** The images leased ahead, with their pictures decoded and their suggestions in hand. */
export class Queue {
  /** @type {Loaded[]} */
  #ready = [];
  /** @type {number | undefined} the leased image that was taken last, until it is done */
  #current;
  /** @type {Promise<boolean> | undefined} */
  #fetching;
  /** @type {Incoming | undefined} the server's last word, which says why when there is no image */
  refusal;

  /** @param {Connection} connection */
  constructor(connection) {
    this.connection = connection;
  }

  /** @param {Loaded} loaded the leased image that is now on the screen */
  hold(loaded) {
    this.#current = loaded.screen.image.id;
  }

  /** @param {number} image submitted or skipped */
  done(image) {
    if (this.#current === image) this.#current = undefined;
    this.#ready = this.#ready.filter(({ screen }) => screen.image.id !== image);
  }

  /** After a long break the leases may have gone to others. */
  forget() {
    this.#ready = [];
  }

  /** The next image, if it can be shown this instant. */
  takeReady() {
    return this.#current === undefined ? this.#ready.shift() : undefined;
  }

  /** @returns {Promise<Loaded | undefined>} nothing when no image is left */
  async take() {
    await this.#fetching;
    if (this.#current !== undefined || !this.#ready.length) {
      // The server gives the oldest lease first, which is the one left open by going back.
      const reply = await this.connection.send({ type: "next" });
      const { screen } = reply;
      this.refusal = reply;
      if (screen) this.done(screen.image.id);
      return screen ? load(screen) : undefined;
    }
    return this.#ready.shift();
  }

  async topUp() {
    while (!this.#fetching && this.#current !== undefined && this.#ready.length < AHEAD) {
      this.#fetching = this.#fetchOne(this.#current);
      const found = await this.#fetching;
      this.#fetching = undefined;
      if (!found) break;
    }
  }

  /** @param {number} current */
  async #fetchOne(current) {
    const holding = [current, ...this.#ready.map(({ screen }) => screen.image.id)];
    const { screen } = await this.connection.send({ type: "next", holding });
    if (screen) this.#ready.push(await load(screen));
    return Boolean(screen);
  }
}
