/** @import { TagRow, Tile } from "../shared/types.js" */
import { Activity } from "../shared/activity.js";
import { Connection } from "../shared/connection.js";
import { openDialog } from "../shared/controls.js";
import { find, make, part } from "../shared/dom.js";
import { Search } from "../shared/search.js";
import { notify, showSaving } from "../shared/status.js";
import { gettext } from "../shared/text.js";
import { stepInGrid, thumbnails, tileButton } from "../shared/tiles.js";

/** @typedef {{tag: string, tiles: Tile[], marked: Set<number>}} Page */

// Enter pressed twice must not confirm a page that nobody has looked at.
const GLANCE_MS = 500;
const CHOICES = 40;

/** One tag, a page of images at a time. */
export class Sweep {
  /** @type {Page | undefined} */
  #page;
  /** @type {Page | undefined} */
  #lastPage;
  #asked = 0;
  #focused = 0;
  #readyAt = Infinity;
  #totals = { yes: 0, seen: 0 };
  #grid = part("page");
  #order = find("order", HTMLSelectElement);

  search = new Search((tag) => this.choose(tag));
  /** @type {Connection} */
  connection = new Connection(part("desk").dataset, {
    onChange: () => showSaving(this.connection),
    onNews: ({ type, tags, detail }) => {
      if (type === "vocabulary" && tags) this.#learn(tags);
      if (detail) notify(detail);
    },
    onDoubt() {},
  });
  activity = new Activity(this.connection);

  constructor() {
    this.#order.onchange = () => this.#page && this.#fetch(this.#page.tag);
    showSaving(this.connection);
  }

  /** @param {string} tag */
  async choose(tag) {
    history.replaceState(null, "", `?${new URLSearchParams({ tag })}`);
    [this.#lastPage, this.#totals] = [undefined, { yes: 0, seen: 0 }];
    for (const id of ["examples", "description"]) part(id).replaceChildren();
    part("question").textContent = gettext("Looking for “%(tag)s”…", { tag });
    this.#fetch(tag);
    const { examples = {} } = await this.connection.send({ type: "examples", tags: [tag] });
    if (this.#page?.tag === tag)
      part("examples").replaceChildren(...thumbnails(examples[tag] ?? []));
  }

  confirm() {
    const page = this.#page;
    if (!page?.tiles.length || performance.now() < this.#readyAt) return;
    const no = page.tiles.map(({ id }) => id).filter((id) => !page.marked.has(id));
    const answers = { tag: page.tag, yes: [...page.marked], no, source: "swept" };
    this.connection.send({
      type: "confirm",
      ...answers,
      active_ms: this.activity.milliseconds,
    });
    this.#count(page, 1);
    this.#lastPage = page;
    this.#fetch(page.tag);
  }

  /** Show the last page again, to mend it. */
  back() {
    if (!this.#lastPage) return;
    this.#asked++;
    const page = this.#lastPage;
    this.#lastPage = undefined;
    this.#count(page, -1);
    this.#show(page);
  }

  /** @param {boolean} marked */
  markAll(marked) {
    if (!this.#page || this.#readyAt === Infinity) return;
    this.#page.marked = new Set(marked ? this.#page.tiles.map(({ id }) => id) : []);
    this.#drawMarks();
  }

  enlarge() {
    const tile = this.#page?.tiles[this.#focused];
    if (!tile) return;
    part("enlarged-title").textContent = tile.path;
    part("enlarged-picture").replaceChildren(
      make("img", { src: tile.display_url, alt: tile.path }),
    );
    openDialog("enlarged");
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key has moved through the page or changed a mark
   */
  press({ key }) {
    const next = stepInGrid(this.#grid, this.#focused, key);
    if (next !== undefined) this.#focus(next);
    else if (key === " ") this.#toggle(this.#focused);
    return next !== undefined || key === " ";
  }

  /** @param {TagRow[]} tags */
  #learn(tags) {
    this.search.learn(tags);
    const choices = tags
      .slice(0, CHOICES)
      .map(([tag]) => make("button", { onclick: () => this.choose(tag) }, tag));
    const more = gettext("and %(count)s more", { count: tags.length - CHOICES });
    part("choices").replaceChildren(
      ...choices,
      make("span", { className: "muted", hidden: tags.length <= CHOICES }, more),
    );
    if (!tags.length) part("choices").textContent = gettext("This project has no tags yet.");
  }

  /** @param {string} tag */
  async #fetch(tag) {
    const asked = ++this.#asked;
    this.#readyAt = Infinity;
    part("desk").dataset.state = "waiting";
    const reply = await this.connection.send({ type: "sweep", tag, order: this.#order.value });
    if (asked !== this.#asked) return;
    const { tiles, notice } = reply;
    if (notice) notify(notice);
    this.connection.follow(reply);
    if (!tiles) return this.#offerTags();
    const likely = tiles.filter(({ probability }) => (probability ?? 0) >= 0.5);
    this.#show({ tag, tiles, marked: new Set(likely.map(({ id }) => id)) });
  }

  #offerTags() {
    part("question").textContent = gettext("Choose a tag to sweep");
    part("exhausted").hidden = true;
    part("desk").dataset.state = "choosing";
  }

  /** @param {Page} page */
  #show(page) {
    this.#page = page;
    part("question").textContent = gettext("Which of these show “%(tag)s”?", { tag: page.tag });
    part("description").textContent = this.search.index.descriptions.get(page.tag) ?? "";
    const buttons = page.tiles.map((tile, number) =>
      tileButton(tile, "", () => this.#toggle(number)),
    );
    this.#grid.replaceChildren(...buttons);
    part("exhausted").hidden = buttons.length > 0;
    part("desk").dataset.state = "ready";
    this.#drawMarks();
    this.#focus(0);
    scrollTo(0, 0);
    this.activity.restart(0);
    this.#readyAt = performance.now() + GLANCE_MS;
  }

  /** @param {number} number */
  #toggle(number) {
    const id = this.#page?.tiles[number]?.id;
    if (id === undefined || this.#readyAt === Infinity) return;
    if (!this.#page?.marked.delete(id)) this.#page?.marked.add(id);
    this.#focus(number);
    this.#drawMarks();
  }

  /** @param {number} number */
  #focus(number) {
    this.#focused = number;
    for (const [each, button] of this.#grid.querySelectorAll("button").entries()) {
      button.tabIndex = each === number ? 0 : -1;
      if (each === number) button.focus();
    }
  }

  /**
   * @param {Page} page
   * @param {number} sign
   */
  #count(page, sign) {
    this.#totals.yes += sign * page.marked.size;
    this.#totals.seen += sign * page.tiles.length;
  }

  #drawMarks() {
    const { tiles = [], marked = new Set() } = this.#page ?? {};
    for (const [number, button] of this.#grid.querySelectorAll("button").entries()) {
      button.ariaPressed = String(marked.has(tiles[number]?.id));
    }
    part("marked").textContent = gettext("%(yes)s yes, %(no)s no", {
      yes: marked.size,
      no: tiles.length - marked.size,
    });
    part("tally").textContent = this.#totals.seen
      ? gettext("%(yes)s found in %(seen)s", this.#totals)
      : "";
    part("back").ariaDisabled = String(!this.#lastPage);
  }
}
