// What the sweep's buttons and keys do.
import { connectControls } from "../shared/controls.js";
import { gettext } from "../shared/text.js";
import { Sweep } from "./sweep.js";

const sweep = new Sweep();

const tag = new URLSearchParams(location.search).get("tag");
if (tag) sweep.choose(tag);
else sweep.search.input.focus();

connectControls(
  {
    confirm: { keys: ["Enter"], label: gettext("Confirm the page"), run: () => sweep.confirm() },
    toggle: { keys: ["Space"], label: gettext("Mark or unmark; the arrows move"), run() {} },
    search: {
      keys: ["/"],
      label: gettext("Choose another tag"),
      run: () => sweep.search.input.focus(),
    },
    all: { keys: ["KeyY"], label: gettext("Mark all"), run: () => sweep.markAll(true) },
    none: { keys: ["KeyN"], label: gettext("Mark none"), run: () => sweep.markAll(false) },
    enlarge: {
      keys: ["KeyE"],
      label: gettext("Enlarge the current image"),
      run: () => sweep.enlarge(),
    },
    back: {
      keys: ["KeyU", "Ctrl+Z"],
      label: gettext("Mend the last page"),
      run: () => sweep.back(),
    },
  },
  (event) => sweep.press(event),
);
