/** @import { Answer, Incoming, Request, Screen } from "./types.js" */
import { find, part } from "../dom.js";
import { Activity } from "./activity.js";
import { Board } from "./board.js";
import { Connection } from "./connection.js";
import { TagIndex } from "./matching.js";
import { Outbox } from "./outbox.js";
import { showAnswers, showGuesses, showNeighbours } from "./panels.js";
import { Search } from "./search.js";
import { notify, showSaving } from "./status.js";

// Enter pressed twice must not submit an image that nobody has looked at.
const GLANCE_MS = 300;

/** The image on the screen and the answers to it. Answers show at once, and are then sent. */
export class Workspace {
  /** @type {Screen | null} */
  #screen = null;
  /** @type {Map<string, boolean>} */
  #answers = new Map();
  #moving = false;
  #untouchedUntil = 0;
  #root = part("workspace");

  /** @type {Answer} */
  answer = async (changes, source, create = false) => {
    if (!this.#screen || this.#moving || !changes.length) return;
    const image = this.#screen.image.id;
    this.#untouchedUntil = 0;
    const sent = this.connection.send({ type: "answer", image, changes, source, create });
    this.#applyUnsaved();
    this.board.update();
    const reply = await sent;
    if (this.#screen?.image.id !== image || this.#moving) return;
    if (reply.suggestions) this.board.update(reply.suggestions);
    // The server has refused the answer, or may spell the new tag differently.
    if (reply.type === "error" || create) this.#reload();
  };

  board = new Board(this.answer, (tag) => this.#answers.has(tag));
  search = new Search(this.answer);
  activity = new Activity(() => {
    if (this.#screen) this.connection.send({ type: "active", image: this.#screen.image.id });
  });
  /** @type {Connection} */
  connection = new Connection(
    `${location.origin.replace(/^http/, "ws")}${location.pathname}socket/`,
    new Outbox(localStorage, `${this.#root.dataset.user} ${location.pathname}`),
    {
      onChange: () => showSaving(this.connection),
      onNews: (message) => this.#hear(message),
      onReconnect: () => this.#reload(),
    },
  );

  next() {
    this.#move({ type: "next" });
  }

  back() {
    this.#move({ type: "back", image: this.#screen?.image.id ?? null });
  }

  skip() {
    if (!this.#screen || !this.#mayLeave()) return;
    if (!this.#screen.submitted)
      this.connection.send({ type: "skip", image: this.#screen.image.id });
    this.next();
  }

  async submit() {
    if (!this.#screen || !this.#mayLeave()) return;
    const guesses = this.#screen.preannotations.map(({ tag }) => ({ tag, source: "accepted" }));
    const suggestions = [...this.board.shown].map(([tag, source]) => ({ tag, source }));
    const sent = this.connection.send({
      type: "submit",
      image: this.#screen.image.id,
      shown: [...guesses, ...suggestions],
      active_ms: this.activity.milliseconds,
    });
    this.next();
    if ((await sent).surplus)
      notify("Someone else had taken that image. Your work is kept and credited.");
  }

  acceptAll() {
    this.#sayYes(this.#screen?.preannotations.map(({ tag }) => tag) ?? [], "accepted");
  }

  /**
   * Never overrides an answer that the person has given.
   * @param {string[]} tags
   * @param {string} source
   */
  #sayYes(tags, source) {
    const open = tags.filter((tag) => !this.#answers.has(tag));
    this.answer(
      open.map((tag) => ({ tag, value: true })),
      source,
    );
  }

  #mayLeave() {
    return !this.#moving && performance.now() > this.#untouchedUntil;
  }

  /** @param {Request} request */
  async #move(request) {
    if (this.#moving) return;
    this.#moving = true;
    if (this.#screen) this.#root.dataset.state = "waiting";
    const { screen } = await this.connection.send(request);
    if (screen) {
      // Suggestions must never be answered against the previous picture.
      const picture = find("picture", HTMLImageElement);
      picture.src = screen.image.display_url;
      picture.alt = screen.image.path;
      await picture
        .decode()
        .catch(() => notify("The picture could not be loaded. Reload the page."));
    }
    this.#moving = false;
    if (screen !== undefined) this.#begin(screen);
    this.#root.dataset.state = this.#screen ? "ready" : "finished";
  }

  /** @param {Screen | null} screen */
  #begin(screen) {
    this.#screen = screen;
    part("path").textContent = screen?.image.path ?? "";
    part("tally").textContent = screen ? `${screen.finished_by_me} submitted` : "";
    if (!screen) return;
    this.#draw(screen);
    this.board.start(screen.suggestions);
    this.search.close();
    this.activity.restart(screen.active_ms);
    this.#untouchedUntil = performance.now() + GLANCE_MS;
    const following = screen.neighbours.find(({ offset }) => offset === 1);
    if (following) new Image().src = following.display_url; // most likely the next one
  }

  async #reload() {
    if (!this.#screen || this.#moving) return;
    this.#refresh(
      (await this.connection.send({ type: "open", image: this.#screen.image.id })).screen,
    );
  }

  /** @param {Incoming} message */
  #hear({ type, tags, screen, detail }) {
    if (type === "vocabulary") this.search.index = new TagIndex(tags ?? []);
    if (type === "refresh") this.#refresh(screen);
    if (type === "error") notify(detail ?? "");
  }

  /** @param {Screen | null | undefined} screen */
  #refresh(screen) {
    if (!screen || screen.image.id !== this.#screen?.image.id) return;
    this.#screen = screen;
    this.#draw(screen);
    this.board.update(screen.suggestions);
  }

  /** @param {Screen} screen */
  #draw(screen) {
    this.#answers = new Map(screen.answers.map(({ tag, value }) => [tag, Boolean(value)]));
    this.#applyUnsaved();
    showNeighbours(screen.neighbours, (tags) => this.#sayYes(tags, "copied"));
    this.search.mayCreate = screen.may_create_tags;
    this.search.input.placeholder = screen.may_create_tags ? "Find or create a tag" : "Find a tag";
    part("revisit").hidden = !screen.submitted;
  }

  #applyUnsaved() {
    const own = this.connection.unsaved.filter(({ image }) => image === this.#screen?.image.id);
    for (const { tag, value } of own.flatMap(({ changes }) => changes ?? [])) {
      if (value === null) this.#answers.delete(tag);
      else this.#answers.set(tag, value);
    }
    showAnswers(this.#answers, this.answer);
    showGuesses(this.#screen?.preannotations ?? [], this.#answers, this.answer);
  }
}
