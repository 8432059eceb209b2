/** @import { Answer } from "./types.js" */
import { find, make, part } from "../dom.js";
import { sameName, TagIndex } from "./matching.js";

const SHOWN = 8;

/** The box that finds a tag by any part of its name, or creates one. */
export class Search {
  index = new TagIndex([]);
  mayCreate = false;
  input = find("search", HTMLInputElement);
  /** @type {{tag: string, create: boolean}[]} */
  #options = [];
  #selected = 0;

  /** @param {Answer} answer */
  constructor(answer) {
    this.answer = answer;
    this.input.addEventListener("input", () => this.#look());
    this.input.addEventListener("focus", () => this.#look());
    this.input.addEventListener("blur", () => this.#draw(false));
    this.input.addEventListener("keydown", (event) => this.#press(event));
  }

  close() {
    this.input.value = "";
    this.input.blur();
  }

  #look() {
    const query = this.input.value.trim().replace(/\s+/g, " ");
    const names = query ? this.index.find(query, SHOWN) : [];
    this.#options = names.map((tag) => ({ tag, create: false }));
    if (query && this.mayCreate && !names.some((name) => sameName(name, query))) {
      this.#options.push({ tag: query, create: true });
    }
    this.#selected = 0;
    this.#draw(Boolean(query));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.isComposing) return; // the keys belong to the input method
    const count = this.#options.length;
    if (event.key === "Escape") this.close();
    else if (event.key === "Enter") this.#choose(this.#selected, !event.shiftKey);
    else if (count && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      this.#selected = (this.#selected + (event.key === "ArrowDown" ? 1 : count - 1)) % count;
      this.#draw(true);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * @param {number} number
   * @param {boolean} value
   */
  #choose(number, value) {
    const option = this.#options[number];
    if (option) this.answer([{ tag: option.tag, value }], "typed", option.create);
    if (option || !this.input.value.trim()) this.close();
  }

  /** @param {boolean} open */
  #draw(open) {
    const items = this.#options.map(({ tag, create }, number) =>
      make(
        "li",
        {
          id: `match-${number}`,
          role: "option",
          ariaSelected: String(number === this.#selected),
          onmousedown: (event) => event.preventDefault(), // keep the focus, and so the list
          onclick: () => this.#choose(number, true),
        },
        create ? `Create “${tag}”` : tag,
      ),
    );
    const none = make(
      "li",
      { className: "muted", role: "option", ariaDisabled: "true" },
      "No such tag",
    );
    part("matches").replaceChildren(...(items.length ? items : [none]));
    part("matches").hidden = !open;
    this.input.ariaExpanded = String(open);
    this.input.setAttribute("aria-activedescendant", open ? (items[this.#selected]?.id ?? "") : "");
  }
}
