// What the workspace's buttons and keys do.
import { connectControls } from "../shared/controls.js";
import { part } from "../shared/dom.js";
import { gettext } from "../shared/text.js";
import { askForFlag, askForRange, playShot, showGuide, showHistory } from "./dialogs.js";
import { firstPicturePainted } from "./viewer.js";
import { Workspace } from "./workspace.js";

await firstPicturePainted();

const workspace = new Workspace();
const { board, connection, search, viewer } = workspace;

/** @param {(image: number) => void} run */
const onImage = (run) => () => workspace.screen && run(workspace.screen.image.id);

const range = {
  keys: ["KeyO"],
  label: gettext("Apply a tag to the frames that follow"),
  run: onImage((image) => askForRange(connection, image, workspace.draft.yeses)),
};

connectControls(
  {
    submit: { keys: ["Enter"], label: gettext("Submit"), run: () => workspace.submit() },
    search: {
      keys: ["/"],
      label: gettext("Search; there, Shift+Enter says no"),
      run: () => search.input.focus(),
    },
    "accept-all": {
      keys: ["KeyY"],
      label: gettext("Accept the model's guesses"),
      run: () => workspace.acceptAll(),
    },
    "no-to-rest": {
      keys: ["KeyN"],
      label: gettext("No to the rest"),
      run: () => board.refuseAll(),
    },
    carry: {
      keys: ["Space"],
      label: gettext("Same tags as the image before"),
      run: () => workspace.carry(),
    },
    // Only those who may tag a range have its button.
    ...(document.querySelector("[data-action=range]") && { range }),
    play: {
      keys: ["KeyP"],
      label: gettext("Play the video around this frame"),
      run: () => playShot(workspace.screen?.image.shot_url),
    },
    undo: { keys: ["KeyU", "Ctrl+Z"], label: gettext("Undo"), run: () => workspace.undo() },
    redo: {
      keys: ["KeyJ", "Shift+KeyU", "Ctrl+Shift+Z", "Ctrl+Y"],
      label: gettext("Redo"),
      run: () => workspace.redo(),
    },
    back: {
      keys: ["ArrowLeft"],
      label: gettext("Back to your last image"),
      run: () => workspace.revisit({ type: "back", image: workspace.screen?.image.id ?? null }),
    },
    skip: { keys: ["ArrowRight"], label: gettext("Skip"), run: () => workspace.skip() },
    again: { run: () => workspace.next() },
    "zoom-in": {
      keys: ["+", "="],
      label: gettext("Zoom in; then the arrows pan"),
      run: () => viewer.zoomBy(1.6),
    },
    "zoom-out": { keys: ["-"], label: gettext("Zoom out"), run: () => viewer.zoomBy(1 / 1.6) },
    fit: {
      keys: ["0", "Escape"],
      label: gettext("Show the whole image"),
      run: () => viewer.zoomBy(0),
    },
    flag: {
      keys: ["KeyM"],
      label: gettext("Flag this image"),
      run: onImage((image) => askForFlag(connection, image)),
    },
    guide: {
      keys: ["KeyI"],
      label: gettext("What the tags mean, with examples"),
      run: () =>
        showGuide(connection, [...workspace.draft.yeses, ...board.tags], search.index.descriptions),
    },
    history: {
      keys: ["KeyH"],
      label: gettext("Your history and pace"),
      run: () => showHistory(connection, (image) => workspace.revisit({ type: "open", image })),
    },
  },
  (event) => board.press(event) || viewer.press(event),
);

workspace.start(JSON.parse(part("first-screen").textContent ?? "null"));
