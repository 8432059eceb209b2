import { find, make, part } from "./dom.js";
import { TagIndex } from "./matching.js";
import { gettext } from "./text.js";

const SHOWN = 8;

/** The box that finds a tag. Near matches always stand above the offer to create a new one. */
export class Search {
  index = new TagIndex([]);
  mayCreate = false;
  /** @type {string[]} the likeliest tags for the image, best first */
  likely = [];
  input = find("search", HTMLInputElement);
  /** @type {{tag: string, label: string, note: string, create: boolean}[]} */
  #options = [];
  #selected = 0;

  /** @param {(tag: string, value: boolean, create: boolean) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.input.addEventListener("input", () => this.#look());
    this.input.addEventListener("focus", () => this.#look());
    this.input.addEventListener("blur", () => this.#draw(false));
    this.input.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {import("./types.js").TagRow[]} tags */
  learn(tags) {
    const wasEmpty = !this.index.entries.length;
    this.index = new TagIndex(tags);
    // A list that is being read stays as it is, unless it was made before any tag had arrived.
    if (wasEmpty && this.input.matches(":focus")) this.#look();
  }

  close() {
    this.input.value = "";
    this.input.blur();
  }

  #look() {
    const query = this.input.value.trim().replace(/\s+/g, " ");
    const matches = query ? this.index.find(query, SHOWN, this.likely) : [];
    this.#options = matches.map(({ name, via, description }) => {
      const note = via === name ? description : gettext("also called %(alias)s", { alias: via });
      return { tag: name, label: name, note, create: false };
    });
    if (query && this.mayCreate && !matches[0]?.exact) {
      const label = gettext("Create “%(name)s”", { name: query });
      this.#options.push({ tag: query, label, note: "", create: true });
    }
    this.#selected = 0;
    this.#draw(Boolean(query));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // The keys belong to the input method. Safari tells of its last one only by this code.
    if (event.isComposing || event.keyCode === 229) return;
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
    if (option || !this.input.value.trim()) this.close();
    if (option) this.choose(option.tag, value, option.create);
  }

  /** @param {boolean} open */
  #draw(open) {
    const items = this.#options.map(({ label, note }, number) =>
      make(
        "li",
        {
          id: `match-${number}`,
          role: "option",
          ariaSelected: String(number === this.#selected),
          onmousedown: (event) => event.preventDefault(), // keep the focus, and so the list
          onclick: () => this.#choose(number, true),
        },
        label,
        make("small", {}, note),
      ),
    );
    const none = make("li", { role: "option", ariaDisabled: "true" }, gettext("No such tag"));
    part("matches").replaceChildren(...(items.length ? items : [none]));
    part("matches").hidden = !open;
    this.input.ariaExpanded = String(open);
    this.input.setAttribute("aria-activedescendant", open ? (items[this.#selected]?.id ?? "") : "");
  }
}
