/** @import { Case } from "../shared/types.js" */
import { Connection } from "../shared/connection.js";
import { find, make, part } from "../shared/dom.js";
import { notify, showSaving } from "../shared/status.js";
import { gettext } from "../shared/text.js";

/** @typedef {{data: Case, picture: HTMLImageElement, comment?: string}} Loaded */

export const QUEUES = ["disputed", "flagged", "wrong", "missing"];

const GLANCE_MS = 200; // a key pressed twice must not decide a case that nobody has seen
const LOOK_AGAIN_MS = 2000;

/** One case at a time. A decision shows the next at once, and is then sent. */
export class Review {
  #queue = "";
  /** @type {Loaded[]} the first is on the screen */
  #cases = [];
  /** @type {Loaded[]} */
  #decided = [];
  #passed = 0;
  #asked = 0;
  #readyAt = Infinity;
  /** @type {Record<string, number>} */
  #waiting = {};

  comment = find("comment", HTMLInputElement);
  /** @type {Connection} */
  connection = new Connection(part("desk").dataset, {
    onChange: () => showSaving(this.connection),
    onNews: ({ type, detail }) => type === "error" && notify(detail ?? ""),
    onDoubt() {},
  });

  constructor() {
    // A comment stays with its case, so that undoing brings it back.
    this.comment.addEventListener("input", () => {
      if (this.#cases[0]) this.#cases[0].comment = this.comment.value;
    });
    this.comment.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" || key === "Escape") this.comment.blur();
    });
  }

  /** @param {string} queue */
  open(queue) {
    history.replaceState(null, "", `?${new URLSearchParams({ queue })}`);
    [this.#queue, this.#cases, this.#decided, this.#passed] = [queue, [], [], 0];
    this.#fetch();
  }

  /** @param {boolean} value */
  decide(value) {
    const shown = this.#shown();
    if (!shown?.data.tag) return;
    const { image, tag } = shown.data;
    this.connection.send({
      type: "decide",
      image: image.id,
      tag,
      value,
      comment: this.comment.value,
    });
    this.#decided = [...this.#decided, shown].slice(-50);
    this.#advance(-1);
  }

  resolve() {
    const flag = this.#shown()?.data.flag;
    if (!flag) return;
    this.connection.send({ type: "resolve", flag, comment: this.comment.value });
    this.#advance(-1);
  }

  pass() {
    if (!this.#shown()) return;
    this.#passed++;
    this.#advance(0);
  }

  undo() {
    const last = this.#decided.pop();
    if (!last) return;
    this.#asked++;
    this.connection.send({
      type: "decide",
      image: last.data.image.id,
      tag: last.data.tag,
      value: null,
    });
    this.#cases.unshift(last);
    this.#count(1);
    this.#show();
  }

  #shown() {
    return performance.now() > this.#readyAt ? this.#cases[0] : undefined;
  }

  /** @param {number} change in how many are waiting */
  #advance(change) {
    this.#cases.shift();
    this.#count(change);
    if (this.#cases.length) this.#show();
    else this.#fetch();
  }

  async #fetch() {
    const asked = ++this.#asked;
    this.#readyAt = Infinity;
    const reply = await this.connection.send({
      type: "cases",
      queue: this.#queue,
      start: this.#passed,
    });
    if (asked !== this.#asked || !reply.cases) return;
    this.#waiting = reply.waiting ?? {};
    this.#count(0);
    this.#cases = reply.cases.map((data) => {
      return { data, picture: make("img", { src: data.image.display_url, alt: data.image.path }) };
    });
    if (this.#cases.length) return this.#show();
    part("desk").dataset.state = "empty";
    part("undo-last").hidden = !this.#decided.length;
    part("why").textContent = reply.searching
      ? gettext("The model is going through the labels…")
      : this.#whyEmpty();
    if (reply.searching) setTimeout(() => asked === this.#asked && this.#fetch(), LOOK_AGAIN_MS);
  }

  #whyEmpty() {
    if (this.#passed) return gettext("Choose this queue again for the cases that you passed.");
    /** @type {Record<string, string>} */
    const reasons = {
      disputed: gettext("No tag is in dispute among an image's annotators."),
      flagged: gettext("No flag from an annotator is waiting."),
      wrong: gettext("The model doubts none of the tags that were given."),
      missing: gettext("The model expects no tag that was not given."),
    };
    return reasons[this.#queue] ?? "";
  }

  /** @param {number} change */
  #count(change) {
    this.#waiting[this.#queue] = (this.#waiting[this.#queue] ?? 0) + change;
    for (const button of part("queues").querySelectorAll("button")) {
      const queue = button.dataset.action ?? "";
      button.ariaPressed = String(queue === this.#queue);
      button.querySelector("b")?.replaceChildren(String(this.#waiting[queue] ?? ""));
    }
  }

  async #show() {
    const shown = this.#cases[0];
    if (!shown) return;
    this.#readyAt = Infinity;
    await shown.picture.decode().catch(() => {});
    if (shown !== this.#cases[0]) return;
    const { tag, comment, votes, tags } = shown.data;
    part("picture").replaceChildren(shown.picture);
    part("question").textContent = tag ? gettext("Does it show “%(tag)s”?", { tag }) : comment;
    part("evidence").textContent = tag ? this.#evidence(shown.data) : "";
    part("path").textContent = shown.data.image.path;
    part("undo").ariaDisabled = String(!this.#decided.length);
    /** @type {Record<string, string>} */
    const words = {
      yes: gettext("✓ yes"),
      no: gettext("✕ no"),
      passed: gettext("passed it over"),
      unseen: gettext("was not shown it"),
    };
    part("votes").replaceChildren(
      ...votes.map(({ user, vote }) => make("li", {}, user, make("b", {}, words[vote] ?? vote))),
    );
    part("tags").textContent = tags.length
      ? gettext("Its tags: %(tags)s", { tags: tags.join(", ") })
      : gettext("It has no tags.");
    this.comment.value = shown.comment ?? "";
    part("desk").dataset.state = tag ? "tag" : "flag";
    this.#readyAt = performance.now() + GLANCE_MS;
  }

  /** @param {Case} data */
  #evidence({ probability }) {
    const share = Math.round(100 * (probability ?? 0));
    return this.#queue === "disputed"
      ? gettext("The votes make it %(share)s% likely.", { share })
      : gettext("The model makes it %(share)s% likely.", { share });
  }
}
