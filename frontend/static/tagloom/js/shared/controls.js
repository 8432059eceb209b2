// One table of actions serves the buttons, the keys and the help.
import { find, make, part } from "./dom.js";
import { gettext } from "./text.js";

/**
 * @typedef {object} Action
 * @property {() => void} run
 * @property {string} [label] for the list of keys
 * @property {string[]} [keys] the first is shown. Letters go by position, as in "KeyU"
 */

const OFF = "tagloom shortcuts off";

/** @type {Record<string, string>} */
const SYMBOLS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** What is printed on each key of this keyboard, where the browser can tell. */
const layout = /** @type {Promise<Map<string, string> | undefined>} */ (
  Promise.resolve(Reflect.get(navigator, "keyboard")?.getLayoutMap()).catch(() => undefined)
);

/** @param {string} key */
export function keyCap(key) {
  const cap = make("kbd", { ariaHidden: "true" }, SYMBOLS[key] ?? key.replace(/Key|Digit/, ""));
  const code = key.match(/Key\w/)?.[0] ?? "";
  layout.then((printed) => {
    const letter = printed?.get(code);
    if (letter) cap.textContent = key.replace(code, letter.toUpperCase());
  });
  return cap;
}

/** @param {string} id */
export function openDialog(id) {
  const dialog = find(id, HTMLDialogElement);
  dialog.showModal();
  dialog.scrollTop = 0;
  return dialog;
}

/**
 * @param {Record<string, Action>} own by the name in a button's `data-action`
 * @param {(event: KeyboardEvent) => boolean} otherKey handles a key, and says whether it did
 */
export function connectControls(own, otherKey) {
  const help = { keys: ["?"], label: gettext("This help"), run: () => openDialog("help") };
  /** @type {Record<string, Action>} */
  const actions = { ...own, help };

  for (const button of document.querySelectorAll("button")) {
    const action = actions[button.dataset.action ?? ""];
    if (!action) continue;
    button.addEventListener("click", () => action.run());
    if (action.keys?.[0] && !button.ariaLabel) button.append(keyCap(action.keys[0]));
  }
  for (const { keys, label } of Object.values(actions)) {
    if (!keys?.[0] || !label) continue;
    const cap = Object.assign(keyCap(keys[0]), { ariaHidden: null });
    part("keys").append(make("div", {}, make("dt", {}, cap), make("dd", {}, label)));
  }

  const shortcuts = find("shortcuts", HTMLInputElement);
  shortcuts.checked = !localStorage.getItem(OFF);
  shortcuts.onchange = () => localStorage.setItem(OFF, shortcuts.checked ? "" : "yes");

  // A clicked button must not keep the focus, or Enter would press it again.
  addEventListener("mousedown", ({ target }) => {
    const button = target instanceof Element && target.closest("main button, header button");
    if (button)
      addEventListener("click", () => /** @type {HTMLElement} */ (button).blur(), {
        once: true,
        capture: true,
      });
  });

  const byKey = new Map(
    Object.values(actions).flatMap((each) => (each.keys ?? []).map((key) => [key, each])),
  );
  addEventListener("keydown", (event) => {
    if (!isOurs(event)) return;
    const control = event.ctrlKey || event.metaKey;
    if (!shortcuts.checked && !control && event.key.length === 1) return;
    const shift = event.shiftKey ? "Shift+" : "";
    const action = control
      ? byKey.get(`Ctrl+${shift}${event.key.toUpperCase()}`)
      : byKey.get(event.key);
    // On some keyboards a sign such as "-" lies on one of the board's keys, and the board wins.
    if (!control && otherKey(event)) return event.preventDefault();
    const chosen = action ?? (control ? undefined : byKey.get(shift + event.code));
    if (!chosen) return;
    event.preventDefault();
    if (!event.repeat) chosen.run();
  });

  // The first visit, and the first after the guidelines have changed.
  const seen = `tagloom taught ${part("desk").dataset.user} ${location.pathname}`;
  const guidelines = document.getElementById("guidelines")?.textContent ?? "";
  if (localStorage.getItem(seen) !== guidelines) {
    openDialog("help").addEventListener("close", () => localStorage.setItem(seen, guidelines));
  }
}

/** @param {KeyboardEvent} event */
function isOurs({ target, key, altKey }) {
  if (altKey || document.querySelector("dialog[open]")) return false;
  if (!(target instanceof Element)) return true;
  if (target.matches("input, select")) return false;
  // Enter and Space press whichever button the keyboard has been moved to, but for a tile.
  if (key === "Enter") return !target.closest("a, button:not(.tiles button)");
  return key !== " " || !target.closest("button");
}
