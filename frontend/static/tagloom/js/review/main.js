// What the review page's buttons and keys do.
import { connectControls } from "../shared/controls.js";
import { gettext } from "../shared/text.js";
import { QUEUES, Review } from "./review.js";

const review = new Review();

const queues = QUEUES.map((queue, number) => [
  queue,
  { keys: [`Digit${number + 1}`], run: () => review.open(queue) },
]);

connectControls(
  {
    ...Object.fromEntries(queues),
    yes: { keys: ["KeyY"], label: gettext("It shows the tag"), run: () => review.decide(true) },
    no: { keys: ["KeyN"], label: gettext("It does not"), run: () => review.decide(false) },
    resolve: { keys: ["Enter"], label: gettext("Resolve a flag"), run: () => review.resolve() },
    pass: { keys: ["ArrowRight"], label: gettext("Leave it for now"), run: () => review.pass() },
    undo: { keys: ["KeyU", "Ctrl+Z"], label: gettext("Undo"), run: () => review.undo() },
    comment: { keys: ["KeyC"], label: gettext("Comment"), run: () => review.comment.focus() },
  },
  () => false,
);

review.open(new URLSearchParams(location.search).get("queue") ?? "disputed");
