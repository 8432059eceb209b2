// Send the files in batches, start the import, and show how it goes.

/** @import { Upload } from "./files.js" */
import { find, make, part } from "../shared/dom.js";
import { call, wait } from "./api.js";
import { batches, chosenFiles, droppedFiles } from "./files.js";

/**
 * @typedef {object} Report
 * @property {string[]} problems
 * @property {string[]} errors
 * @property {string} summary
 * @property {number} new_tags
 * @property {string[]} some_new_tags
 */

const form = find("import", HTMLFormElement);
const progress = find("progress", HTMLProgressElement);
const suffixes = (form.dataset.suffixes ?? "").split(",");
/** @type {Upload[]} */
let uploads = [];

const counted = () => `Files chosen: ${uploads.length.toLocaleString("en")}.`;

/** @param {Upload[]} found */
function choose(found) {
  uploads = found.filter(({ path }) => suffixes.some((end) => path.toLowerCase().endsWith(end)));
  part("chosen").textContent = uploads.length
    ? `${counted()} Now choose Import.`
    : "None of these files is of a kind that can be imported.";
}

/** @param {string} name */
const input = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/**
 * @param {string} step
 * @param {number} [share]
 */
function show(step, share) {
  part("step").textContent = step;
  if (share) progress.value = share;
  else progress.removeAttribute("value");
}

/** @param {string[]} problems */
const list = (problems) => part("problems").append(...problems.map((text) => make("li", {}, text)));

/**
 * @param {boolean} preview
 * @returns {Promise<string>} the import's address
 */
async function send(preview) {
  const options = new FormData(form);
  for (const name of ["folder", "files", "labels", "tags"]) options.delete(name);
  options.set("preview", String(preview));
  options.set("more", "true");
  const address = `${form.dataset.api}${(await call(form.dataset.api ?? "", options)).id}/`;
  let sent = 0;
  for (const [name, all] of Object.entries({
    files: uploads,
    labels: chosenFiles(input("labels").files),
    tags: chosenFiles(input("tags").files),
  })) {
    for (const batch of batches(all)) {
      show("Uploading", sent / (uploads.length + 1));
      const body = new FormData();
      for (const { path, file } of batch) {
        body.append(name, file);
        if (name === "files") body.append("paths", path);
      }
      await call(`${address}files/`, body);
      sent += batch.length;
    }
  }
  return address;
}

/**
 * @param {string} address
 * @param {boolean} forReal
 */
async function run(address, forReal) {
  await call(`${address}start/`, { for_real: forReal });
  await follow(address);
}

/** @param {string} address of an import that has started, and so goes on without this page */
async function follow(address) {
  removeEventListener("beforeunload", stay);
  let state = await call(address);
  while (["queued", "running"].includes(state.job.state)) {
    show(state.job.step || "Waiting for a worker", state.job.progress);
    await wait(300);
    state = await call(address);
  }
  if (!state.report) throw new Error(state.job.error);
  /** @type {Report} */
  const { summary, problems, errors, new_tags, some_new_tags } = state.report;
  show(errors.length ? "The labels cannot be imported" : state.preview ? "Preview" : "Done", 1);
  part("summary").textContent = summary;
  part("new-tags").textContent = new_tags
    ? `New tags: ${new_tags} (${some_new_tags.join(", ")}).`
    : "";
  list([...errors, ...problems]);
  part("onward").hidden = state.preview;
  part("for-real").hidden = !state.preview || errors.length > 0;
  part("for-real").onclick = () => attempt(() => run(address, true));
}

/** @param {Event} event */
const stay = (event) => event.preventDefault();

/** @param {boolean} busy */
function lock(busy) {
  form.inert = busy;
  for (const button of form.querySelectorAll("button")) button.disabled = busy;
}

/** @param {() => Promise<void>} work */
async function attempt(work) {
  lock(true);
  part("chosen").textContent = uploads.length ? counted() : "";
  part("onward").hidden = part("for-real").hidden = true;
  part("outcome").hidden = false;
  part("outcome").scrollIntoView({ block: "nearest" });
  for (const id of ["problems", "summary", "new-tags"]) part(id).replaceChildren();
  addEventListener("beforeunload", stay);
  try {
    await work();
  } catch (error) {
    show("The import has stopped", 1);
    const cause = /** @type {Error} */ (error).message;
    list([`${cause} Importing again finishes the rest, and adds nothing twice.`]);
  } finally {
    removeEventListener("beforeunload", stay);
    lock(false);
  }
}

if (form.dataset.running) attempt(() => follow(`${form.dataset.api}${form.dataset.running}/`));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!uploads.length && !["labels", "tags", "s3_prefix"].some((name) => input(name)?.value)) {
    return part("chosen").replaceChildren("Choose a folder or some files first.");
  }
  const preview = event.submitter?.getAttribute("name") === "preview";
  attempt(async () => run(await send(preview), false));
});
for (const name of ["folder", "files"]) {
  input(name).addEventListener("input", () => choose(chosenFiles(input(name).files)));
}
part("drop").ondragover = (event) => event.preventDefault();
part("drop").ondrop = async (event) => {
  event.preventDefault();
  if (event.dataTransfer) choose(await droppedFiles(event.dataTransfer.items));
};
