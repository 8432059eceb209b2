// The tag guide, the person's history, practice feedback, flags, and a video's frames.

/** @import { Connection } from "../shared/connection.js" */
/** @import { Lesson, Tile } from "../shared/types.js" */
import { openDialog } from "../shared/controls.js";
import { find, make, part } from "../shared/dom.js";
import { notify } from "../shared/status.js";
import { gettext, ngettext } from "../shared/text.js";
import { stepInGrid, thumbnails, tileButton } from "../shared/tiles.js";

/**
 * @param {Connection} connection
 * @param {string[]} tags
 * @param {Map<string, string>} descriptions
 */
export async function showGuide(connection, tags, descriptions) {
  const entries = tags.slice(0, 40).map((tag) => {
    const words = make(
      "div",
      {},
      make("b", {}, tag),
      make("p", { className: "muted" }, descriptions.get(tag) ?? ""),
    );
    return /** @type {const} */ ([tag, make("li", {}, words)]);
  });
  part("guide-entries").replaceChildren(...entries.map(([, entry]) => entry));
  openDialog("guide");
  const { examples = {} } = await connection.send({
    type: "examples",
    tags: entries.map(([tag]) => tag),
  });
  for (const [tag, entry] of entries) entry.append(...thumbnails(examples[tag] ?? []));
}

/**
 * @param {Connection} connection
 * @param {(image: number) => void} open
 */
export function showHistory(connection, open) {
  const dialog = openDialog("history");
  part("history-tiles").replaceChildren();

  /** @param {number} page */
  async function addPage(page) {
    part("history-more").hidden = true;
    const { progress, tiles = [], more } = await connection.send({ type: "history", page });
    if (!progress) return;
    const { submitted, active_ms, finished, total } = progress;
    part("history-totals").textContent = gettext(
      "Submitted: %(submitted)s, in %(minutes)s min, at %(pace)s an hour. The project has %(finished)s of %(total)s images finished.",
      {
        submitted,
        finished,
        total,
        minutes: Math.round(active_ms / 60_000),
        pace: perHour(submitted, active_ms),
      },
    );
    find("history-progress", HTMLProgressElement).value = finished / (total || 1);
    const buttons = tiles.map((tile) =>
      tileButton(tile, tile.tags?.join(", ") || gettext("No tags"), () => {
        dialog.close();
        open(tile.id);
      }),
    );
    if (page) part("history-tiles").append(...buttons);
    else part("history-tiles").replaceChildren(...buttons);
    Object.assign(part("history-more"), { hidden: !more, onclick: () => addPage(page + 1) });
  }
  addPage(0);
}

/**
 * @param {number} count
 * @param {number} milliseconds
 */
export const perHour = (count, milliseconds) =>
  milliseconds ? Math.round((count * 3_600_000) / milliseconds) : 0;

/**
 * @param {Connection} connection
 * @param {number} image
 */
export function askForFlag(connection, image) {
  const comment = find("flag-comment", HTMLInputElement);
  comment.value = "";
  part("flag-form").onsubmit = async () => {
    const { type } = await connection.send({ type: "flag", image, comment: comment.value });
    if (type === "reply") notify(gettext("The reviewers have your flag."));
  };
  openDialog("flag");
}

/**
 * @param {Connection} connection
 * @param {number} image
 * @param {string[]} tags the image's own, in the order given
 */
export async function askForRange(connection, image, tags) {
  if (!tags.length)
    return notify(gettext("Give this image a tag first, then apply it to the frames that follow."));
  const [grid, choice] = [part("range-tiles"), find("range-tag", HTMLSelectElement)];
  const apply = find("range-apply", HTMLButtonElement);
  choice.replaceChildren(...tags.toReversed().map((tag) => new Option(tag, tag)));
  grid.replaceChildren();
  Object.assign(apply, { disabled: true, textContent: gettext("Apply") });
  openDialog("range");
  const { tiles = [] } = await connection.send({ type: "frames", image });
  if (!tiles.length) return grid.replaceChildren(gettext("This is the gallery's last image."));

  let last = 0;
  const buttons = tiles.map((tile, number) => tileButton(tile, "", () => reach(number)));
  /** @param {number} number */
  function reach(number) {
    last = number;
    for (const [each, button] of buttons.entries()) {
      Object.assign(button, {
        ariaPressed: String(each <= last),
        tabIndex: each === last ? 0 : -1,
      });
    }
    buttons[last]?.focus();
    const textContent = ngettext(
      "Apply to the next frame",
      "Apply to the next %(count)s frames",
      last + 1,
    );
    Object.assign(apply, { disabled: false, textContent });
  }
  grid.replaceChildren(...buttons);
  reach(0);
  grid.onkeydown = (event) => {
    const next = stepInGrid(grid, last, event.key);
    if (next !== undefined) reach(next);
    else if (event.key === "Enter") apply.click();
    else return;
    event.preventDefault();
    event.stopPropagation(); // the dialog has closed, and Enter would go on to submit the image
  };
  part("range-form").onsubmit = () => {
    const yes = tiles.slice(0, last + 1).map(({ id }) => id);
    connection.send({ type: "confirm", tag: choice.value, yes, source: "range" });
  };
}

/**
 * @param {Tile} image
 * @param {Lesson} lesson
 * @returns {Promise<unknown>} once it has been read
 */
export function showLesson({ display_url: src, path: alt }, { right, missed, wrong }) {
  part("lesson-picture").replaceChildren(make("img", { src, alt }));
  const lists = {
    [gettext("✓ You found")]: right,
    [gettext("+ You missed")]: missed,
    [gettext("✕ Not in the image")]: wrong,
  };
  part("lesson-lists").replaceChildren(
    ...Object.entries(lists).map(([title, tags]) =>
      make("div", {}, make("dt", {}, title), make("dd", {}, tags.join(", ") || "—")),
    ),
  );
  const dialog = openDialog("lesson");
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

/** @param {string | null | undefined} address with the shot's start and end as its fragment */
export function playShot(address) {
  if (!address) return;
  const video = find("shot-video", HTMLVideoElement);
  Object.assign(video, { src: address, autoplay: true });
  openDialog("shot").addEventListener("close", () => video.pause(), { once: true });
}
