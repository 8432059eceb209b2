/** @import { Change, Incoming, Request, Screen, Tile } from "../shared/types.js" */
/** @import { Loaded } from "./queue.js" */
import { Activity } from "../shared/activity.js";
import { Connection } from "../shared/connection.js";
import { afterPaint, part } from "../shared/dom.js";
import { Search } from "../shared/search.js";
import { notify, showSaving } from "../shared/status.js";
import { gettext } from "../shared/text.js";
import { Board, GUARD_MS } from "./board.js";
import { perHour, showLesson } from "./dialogs.js";
import { Draft } from "./draft.js";
import { Groups } from "./groups.js";
import { Names } from "./names.js";
import { announce, showAnswers, showGuesses, showNeighbours, showRequired } from "./panels.js";
import { load, Queue } from "./queue.js";
import { Viewer } from "./viewer.js";

const PACE_OVER = 20; // images

/** The image on the screen and the answers to it. Answers show at once, and are then sent. */
export class Workspace {
  /** @type {Screen | null} */
  screen = null;
  draft = new Draft();
  #groups = new Groups([]);
  #names = new Names();
  #moving = false;
  #reloading = false;
  // Enter pressed twice must not submit an image that nobody has looked at.
  #untouchedUntil = 0;
  /** @type {{id: number, tags: string[]} | undefined} */
  #lastSubmitted;
  #submitted = Number(part("tally").dataset.submitted);
  /** @type {number[]} */
  #recentMs = [];
  #root = part("desk");

  /** @type {import("../shared/types.js").Answer} */
  answer = (given, create = false) => {
    if (!this.#isReady() || !given.length) return;
    const changes = this.#groups.complete(given, this.draft.yeses);
    this.draft.change(changes);
    this.#tell(changes, create);
  };

  viewer = new Viewer();
  board = new Board(this.answer, (tag) => this.draft.answers.has(tag) || this.#names.isGone(tag));
  search = new Search((tag, value, create) => {
    this.answer([{ tag, value, source: "typed" }], create);
    this.#untouchedUntil = performance.now() + GUARD_MS / 2; // that was an Enter too
  });
  /** @type {Connection} */
  connection = new Connection(this.#root.dataset, {
    onChange: () => showSaving(this.connection),
    onNews: (message) => this.#hear(message),
    onDoubt: () => this.#reload(),
  });
  queue = new Queue(this.connection);
  activity = new Activity(this.connection, () => this.queue.forget());

  /** @param {Screen | null} first came with the page, which knew nothing of unsent work */
  start(first) {
    showSaving(this.connection);
    if (first && !this.connection.unsaved.length) this.#move(load(first), true);
    else this.next();
  }

  next() {
    if (this.#moving) return;
    const ready = this.queue.takeReady();
    if (ready) this.#begin(ready, true);
    else this.#move(this.queue.take(), true);
  }

  /** @param {Request} request for an image of the person's own */
  revisit(request) {
    if (this.#moving) return;
    const reply = this.connection.send(request, { urgent: true });
    this.#move(
      reply.then(({ screen }) => (screen ? load(screen) : null)),
      false,
    );
  }

  skip() {
    if (!this.screen || !this.#mayLeave()) return;
    const image = this.screen.image.id;
    if (!this.screen.submitted) this.connection.send({ type: "skip", image });
    this.queue.done(image);
    this.next();
  }

  async submit() {
    if (!this.screen || !this.#mayLeave()) return;
    const [unmet] = this.#groups.unmet(this.draft.yeses);
    if (unmet) return notify(gettext("First choose a tag for “%(name)s”.", { name: unmet.name }));
    const tags = this.#groups.clashing(this.draft.yeses).join(", ");
    if (tags) return notify(gettext("These tags exclude each other: %(tags)s.", { tags }));
    const { image, preannotations, submitted, mode } = this.screen;
    const guesses = preannotations.map(({ tag }) => ({ tag, source: "accepted" }));
    const shown = [...guesses, ...[...this.board.shown].map(([tag, source]) => ({ tag, source }))];
    const active_ms = this.activity.milliseconds;
    const sent = this.connection.send({ type: "submit", image: image.id, shown, active_ms });
    this.#lastSubmitted = { id: image.id, tags: this.draft.yeses };
    if (!submitted) {
      this.#submitted++;
      this.#recentMs = [...this.#recentMs, active_ms].slice(-PACE_OVER);
    }
    this.queue.done(image.id);
    if (mode === "practice") await this.#learn(image, sent);
    this.next();
  }

  /**
   * @param {Tile} image
   * @param {Promise<Incoming>} reply to its submit
   */
  async #learn(image, reply) {
    this.#moving = true;
    const { lesson } = await reply;
    if (lesson) await showLesson(image, lesson);
    this.#moving = false;
  }

  undo() {
    if (this.#isReady()) this.#tell(this.draft.undo());
  }

  redo() {
    if (this.#isReady()) this.#tell(this.draft.redo());
  }

  acceptAll() {
    this.#sayYes(this.screen?.preannotations.map(({ tag }) => tag) ?? [], "accepted");
  }

  /** Take over the tags of the previous frame, or else of the image submitted last. */
  carry() {
    const previous = this.screen?.neighbours.find(
      ({ offset, tags }) => offset === -1 && tags.length,
    );
    const tags = (previous ?? this.#lastSubmitted)?.tags ?? [];
    if (tags.length) this.#sayYes(tags, "copied");
    else notify(gettext("The image before this one has no tags."));
  }

  /**
   * Never overrides an answer that the person has given.
   * @param {string[]} tags
   * @param {string} source
   */
  #sayYes(tags, source) {
    const { answers, yeses } = this.draft;
    const open = this.#names
      .follow(tags)
      .filter((tag) => !answers.has(tag) && !this.#groups.isExcluded(tag, yeses));
    this.answer(open.map((tag) => ({ tag, value: true, source })));
  }

  /**
   * @param {Change[]} changes already in the draft
   * @param {boolean} [create]
   */
  async #tell(changes, create = false) {
    if (!this.screen || !changes.length) return;
    const image = this.screen.image.id;
    const sent = this.connection.send({ type: "answer", image, changes, create });
    this.#untouchedUntil = 0;
    this.#drawAnswers();
    this.board.update();
    announce(changes);
    const reply = await sent;
    if (this.screen?.image.id !== image || this.#moving) return;
    if (reply.suggestions) this.board.update(reply.suggestions);
    // The server has refused some of it, or may call a tag by another name.
    if (reply.detail || create || changes.some(({ tag }) => this.#names.isGone(tag)))
      this.#reload();
  }

  #isReady() {
    return this.screen !== null && !this.#moving;
  }

  #mayLeave() {
    return !this.#moving && performance.now() > this.#untouchedUntil;
  }

  /**
   * @param {Promise<Loaded | null | undefined>} coming null to stay, undefined when nothing is left
   * @param {boolean} leased
   */
  async #move(coming, leased) {
    this.#moving = true;
    if (this.screen) this.#root.dataset.state = "waiting";
    const loaded = await coming;
    this.#moving = false;
    if (loaded) return this.#begin(loaded, leased);
    if (loaded === undefined) {
      this.screen = null;
      part("path").textContent = "";
      part("why").textContent = this.queue.refusal?.notice ?? part("why").dataset.usual ?? "";
      if (this.queue.refusal) this.connection.follow(this.queue.refusal);
    }
    this.#root.dataset.state = this.screen ? "ready" : "finished";
    this.#drawTally();
  }

  /**
   * @param {Loaded} loaded
   * @param {boolean} leased
   */
  #begin(loaded, leased) {
    const { screen, picture } = loaded;
    // A preloaded screen was made before the last submit.
    for (const neighbour of screen.neighbours) {
      if (neighbour.id === this.#lastSubmitted?.id) neighbour.tags = this.#lastSubmitted.tags;
    }
    this.draft = new Draft();
    this.viewer.show(picture);
    this.#draw(screen);
    this.board.start(screen.suggestions);
    this.search.close();
    this.activity.restart(screen.active_ms);
    this.#untouchedUntil = performance.now() + GUARD_MS;
    part("path").textContent = screen.image.path;
    this.#root.dataset.state = "ready";
    this.#reloading = false;
    if (!leased) return;
    this.queue.hold(loaded);
    afterPaint(() => {
      this.#reload();
      this.queue.topUp();
    });
  }

  async #reload() {
    if (!this.screen || this.#moving || this.#reloading) return;
    this.#reloading = true;
    const { screen } = await this.connection.send({ type: "open", image: this.screen.image.id });
    this.#reloading = false;
    this.#refresh(screen);
  }

  /** @param {Incoming} message */
  #hear({ type, tags, groups, screen, detail, stopped }) {
    if (type === "vocabulary" && tags) {
      this.search.learn(tags);
      this.#groups = new Groups(groups ?? []);
      this.#names.learn(tags);
      this.draft.forgetStepsIf(this.#names.isGone);
      this.#drawAnswers();
      if (this.board.tags.some(this.#names.isGone)) this.board.update();
    }
    if (type === "refresh") this.#refresh(screen);
    if (detail) notify(detail);
    if (stopped) {
      this.queue.forget();
      this.next();
    }
  }

  /** @param {Screen | null | undefined} screen */
  #refresh(screen) {
    if (!screen || screen.image.id !== this.screen?.image.id) return;
    // Guesses keep their places, like suggestions. New ones join at the end.
    const kept = this.screen.preannotations.filter(({ tag }) => !this.#names.isGone(tag));
    const added = screen.preannotations.filter(({ tag }) => !kept.some((each) => each.tag === tag));
    const isUnread = performance.now() < this.#untouchedUntil && !this.draft.canUndo;
    this.#draw(isUnread ? screen : { ...screen, preannotations: [...kept, ...added] });
    this.board.update(screen.suggestions);
  }

  /** @param {Screen} screen */
  #draw(screen) {
    this.screen = screen;
    const unsent = this.connection.unsaved.filter(({ image }) => image === screen.image.id);
    this.draft.restore([...screen.answers, ...unsent.flatMap(({ changes }) => changes ?? [])]);
    this.#drawAnswers();
    showNeighbours(screen.neighbours, (tags) => this.#sayYes(tags, "copied"));
    this.search.mayCreate = screen.may_create_tags;
    this.search.likely = [...screen.suggestions.map(({ tag }) => tag), ...screen.likely];
    this.search.input.placeholder = screen.may_create_tags
      ? gettext("Find or create a tag")
      : gettext("Find a tag");
    part("revisit").hidden = !screen.submitted;
    for (const mode of ["practice", "blind", "unseen"]) part(mode).hidden = screen.mode !== mode;
    part("play").hidden = !screen.image.shot_url;
    this.#drawTally();
  }

  #drawAnswers() {
    showAnswers(this.draft, this.answer);
    showRequired(this.#groups.all, this.draft.answers, this.answer);
    showGuesses(this.screen?.preannotations ?? [], this.draft.answers, this.answer);
  }

  #drawTally() {
    const pace = perHour(
      this.#recentMs.length,
      this.#recentMs.reduce((sum, each) => sum + each, 0),
    );
    const count = this.#submitted;
    part("tally").textContent = pace
      ? gettext("%(count)s submitted · %(pace)s an hour", { count, pace })
      : gettext("%(count)s submitted", { count });
  }
}
