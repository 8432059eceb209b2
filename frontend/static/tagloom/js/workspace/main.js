// Connect the page's buttons and keys to the workspace.
import { part } from "../dom.js";
import { Workspace } from "./workspace.js";

const workspace = new Workspace();

/** @type {Record<string, () => void>} */
const BUTTONS = {
  submit: () => workspace.submit(),
  skip: () => workspace.skip(),
  back: () => workspace.back(),
  review: () => workspace.back(),
  again: () => workspace.next(),
  "accept-all": () => workspace.acceptAll(),
};

/** @type {Record<string, () => void>} */
const KEYS = {
  Enter: () => workspace.submit(),
  ArrowRight: () => workspace.skip(),
  ArrowLeft: () => workspace.back(),
  "/": () => workspace.search.input.focus(),
  y: () => workspace.acceptAll(),
};

for (const [id, action] of Object.entries(BUTTONS)) part(id).addEventListener("click", action);

// A clicked button must not keep the focus, or Enter would press it again and not submit.
part("workspace").addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("button")) {
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }
});

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (target instanceof HTMLInputElement) return;
  if (key === "Enter" && target instanceof Element && target.closest("a, button")) return;
  const action = KEYS[key.length === 1 ? key.toLowerCase() : key];
  if (workspace.board.press(event)) event.preventDefault();
  else if (action) {
    event.preventDefault();
    action();
  }
});

workspace.next();
