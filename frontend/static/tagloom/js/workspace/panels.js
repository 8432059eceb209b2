// The lists beside the image: the person's answers, the model's guesses and the nearby images.

/** @import { Answer, Guess, Neighbour } from "./types.js" */
import { make, part } from "../dom.js";

/**
 * Replace a list's items, and keep the keyboard's focus at the same place in it.
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function fill(id, items) {
  const buttons = () => [...part(id).querySelectorAll("button")];
  const focused = buttons().findIndex((button) => button.matches(":focus"));
  part(id).replaceChildren(...items);
  if (focused !== -1) (buttons()[focused] ?? buttons().at(-1))?.focus();
}

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {...(Node | string)} content
 */
const button = (label, onclick, ...content) =>
  make("button", { title: label, ariaLabel: label, onclick }, ...content);

/**
 * @param {Map<string, boolean>} answers
 * @param {Answer} answer
 */
export function showAnswers(answers, answer) {
  for (const value of [true, false]) {
    const tags = [...answers.keys()].filter((tag) => answers.get(tag) === value);
    const chips = tags.map((tag) => {
      const flip = button(
        `Change to ${value ? "no" : "yes"}: ${tag}`,
        () => answer([{ tag, value: !value }], "changed"),
        make("span", { className: "name" }, tag),
      );
      const remove = button(
        `Take back: ${tag}`,
        () => answer([{ tag, value: null }], "changed"),
        "×",
      );
      const chip = make("li", {}, flip, remove);
      chip.dataset.tag = tag;
      return chip;
    });
    fill(value ? "yes" : "no", chips);
    if (!value) part("no-heading").hidden = !chips.length;
  }
}

/**
 * @param {Guess[]} guesses
 * @param {Map<string, boolean>} answers
 * @param {Answer} answer
 */
export function showGuesses(guesses, answers, answer) {
  const chips = guesses.map(({ tag, probability }) => {
    const accept = button(
      `Accept: ${tag}`,
      () => answer([{ tag, value: true }], "accepted"),
      tag,
      make("small", {}, `${Math.round(100 * probability)}%`),
    );
    const refuse = button(`Refuse: ${tag}`, () => answer([{ tag, value: false }], "accepted"), "×");
    accept.disabled = refuse.disabled = answers.has(tag);
    const chip = make("li", {}, accept, refuse);
    chip.dataset.tag = tag;
    chip.toggleAttribute("data-answered", answers.has(tag));
    return chip;
  });
  fill("guesses", chips);
  part("guesses-box").hidden = !chips.length;
}

/**
 * @param {Neighbour[]} neighbours
 * @param {(tags: string[]) => void} copy
 */
export function showNeighbours(neighbours, copy) {
  const inOrder = neighbours.toSorted((a, b) => a.offset - b.offset);
  const buttons = inOrder.map(({ offset, thumbnail_url, tags }) => {
    const which = `${Math.abs(offset)} ${offset < 0 ? "earlier" : "later"}`;
    const list = tags.join(", ");
    const element = button(
      list ? `Copy from ${which}: ${list}` : `${which}: no tags yet`,
      () => copy(tags),
      make("img", { src: thumbnail_url, alt: "" }),
      make("span", { hidden: !list }, list),
    );
    element.disabled = !list;
    element.style.setProperty("--place", String(offset + 4));
    return element;
  });
  fill("neighbours", buttons);
}
