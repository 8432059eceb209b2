// The lists beside the image: the person's answers, the model's guesses and the nearby images.

/** @import { Answer, Change, Group, Guess, Neighbour } from "../shared/types.js" */
import { make, part } from "../shared/dom.js";
import { gettext } from "../shared/text.js";

/**
 * Replace a list's items, and keep the keyboard's focus at the same place in it.
 * @param {string} id
 * @param {HTMLElement[]} items
 */
function fill(id, items) {
  // A refresh seldom changes a list, and a button that is replaced in mid-click loses the click.
  if (part(id).innerHTML === items.map((item) => item.outerHTML).join("")) return;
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
 * For screen readers, which would not notice a chip appearing.
 * @param {Change[]} changes
 */
export function announce(changes) {
  const sentences = changes.map(({ tag, value }) => {
    if (value === null) return gettext("Taken back: %(tag)s", { tag });
    return value ? gettext("Yes: %(tag)s", { tag }) : gettext("No: %(tag)s", { tag });
  });
  part("said").textContent = sentences.join(". ");
}

/**
 * @param {import("./draft.js").Draft} draft
 * @param {Answer} answer
 */
export function showAnswers({ answers, canUndo, canRedo }, answer) {
  for (const value of [true, false]) {
    const tags = [...answers.keys()].filter((tag) => answers.get(tag) === value);
    const chips = tags.map((tag) => {
      /** @param {boolean | null} to */
      const change = (to) => () => answer([{ tag, value: to, source: "changed" }]);
      const label = value
        ? gettext("Change to no: %(tag)s", { tag })
        : gettext("Change to yes: %(tag)s", { tag });
      const flip = button(label, change(!value), make("span", { className: "name" }, tag));
      return make(
        "li",
        {},
        flip,
        button(gettext("Take back: %(tag)s", { tag }), change(null), "×"),
      );
    });
    fill(value ? "yes" : "no", chips);
    if (!value) part("no-heading").hidden = !chips.length;
  }
  for (const [action, possible] of Object.entries({ undo: canUndo, redo: canRedo })) {
    document
      .querySelector(`[data-action=${action}]`)
      ?.setAttribute("aria-disabled", String(!possible));
  }
}

/**
 * @param {Guess[]} guesses
 * @param {Map<string, boolean>} answers
 * @param {Answer} answer
 */
export function showGuesses(guesses, answers, answer) {
  const chips = guesses.map(({ tag, probability }) => {
    /** @param {boolean} value */
    const say = (value) => () => answer([{ tag, value, source: "accepted" }]);
    const share = make("small", {}, `${Math.round(100 * probability)}%`);
    const accept = button(gettext("Accept: %(tag)s", { tag }), say(true), tag, share);
    const refuse = button(gettext("Refuse: %(tag)s", { tag }), say(false), "×");
    accept.disabled = refuse.disabled = answers.has(tag);
    return make("li", {}, accept, refuse);
  });
  fill("guesses", chips);
  part("guesses-box").hidden = !chips.length;
}

/**
 * @param {Group[]} groups
 * @param {Map<string, boolean>} answers
 * @param {Answer} answer
 */
export function showRequired(groups, answers, answer) {
  const required = groups.filter((group) => group.required);
  const parts = required.flatMap(({ name, choices }) => {
    const chips = choices.slice(0, 20).map(([tag = ""]) => {
      const choose = button(tag, () => answer([{ tag, value: true, source: "typed" }]), tag);
      choose.disabled = answers.get(tag) === true;
      return make("li", {}, choose);
    });
    const heading = make("h2", {}, gettext("%(name)s (required)", { name }));
    return [heading, make("ul", { className: "chips" }, ...chips)];
  });
  fill("required", parts);
}

/**
 * @param {Neighbour[]} neighbours
 * @param {(tags: string[]) => void} copy
 */
export function showNeighbours(neighbours, copy) {
  const inOrder = neighbours.toSorted((a, b) => a.offset - b.offset);
  const buttons = inOrder.map(({ offset, thumbnail_url, tags }) => {
    const values = { count: Math.abs(offset), tags: tags.join(", ") || gettext("no tags yet") };
    const element = button(
      offset < 0
        ? gettext("Copy from %(count)s earlier: %(tags)s", values)
        : gettext("Copy from %(count)s later: %(tags)s", values),
      () => copy(tags),
      make("img", { src: thumbnail_url, alt: "" }),
      make("span", { hidden: !tags.length }, values.tags),
    );
    element.disabled = !tags.length;
    element.style.setProperty("--place", String(offset + 4));
    return element;
  });
  fill("neighbours", buttons);
}
