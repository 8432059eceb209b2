// Upload pictures in batches, then the tags and labels, and show how it goes.
import { find, make, part } from "../shared/dom.js";

/** @typedef {{added: number, known: number, labelled: number, problems: string[]}} Report */
/** @typedef {{path: string, file: File}} Upload */

const BATCH_FILES = 50;
const BATCH_BYTES = 30_000_000;

const form = find("import", HTMLFormElement);
const progress = find("progress", HTMLProgressElement);

/** @param {string} name */
function chosen(name) {
  const input = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  return [...(input.files ?? [])];
}

/** @returns {Upload[]} */
function pictures() {
  const suffixes = (form.dataset.suffixes ?? "").split(",");
  const order = new Intl.Collator("en", { numeric: true });
  return [...chosen("folder"), ...chosen("files")]
    .map((file) => ({ file, path: file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name }))
    .filter(({ path }) => suffixes.some((suffix) => path.toLowerCase().endsWith(suffix)))
    .sort((a, b) => order.compare(a.path, b.path));
}

/** @param {Upload[]} uploads */
function* batches(uploads) {
  /** @type {Upload[]} */
  let batch = [];
  let bytes = 0;
  for (const upload of uploads) {
    batch.push(upload);
    bytes += upload.file.size;
    if (batch.length === BATCH_FILES || bytes > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
  }
  if (batch.length) yield batch;
}

/**
 * @param {string | undefined} url
 * @param {[string, string | File][]} fields
 * @returns {Promise<Report>}
 */
async function post(url, fields) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.csrfmiddlewaretoken.value);
  for (const [name, value] of fields) body.append(name, value);
  const response = await fetch(url ?? "", { method: "POST", body, redirect: "error" });
  if (response.ok) return response.json();
  const refusal = response.headers.get("Content-Type") === "application/json";
  throw new Error(refusal ? (await response.json()).detail : `The server said ${response.status}.`);
}

/** @param {string[]} problems */
function list(problems) {
  for (const problem of problems) part("problems").append(make("li", {}, problem));
}

async function runImport() {
  const total = { added: 0, known: 0, labelled: 0 };
  /** @param {Report} report */
  const count = (report) => {
    total.added += report.added;
    total.known += report.known;
    total.labelled += report.labelled;
    list(report.problems);
    part("summary").textContent =
      `Images: ${total.added} added, ${total.known} already there, ${total.labelled} labelled.`;
  };

  const maxBytes = Number(form.dataset.maxBytes);
  const uploads = pictures().filter(({ path, file }) => {
    if (file.size <= maxBytes) return true;
    list([`${path}: left out, because it is larger than ${maxBytes / 1e6} MB.`]);
    return false;
  });
  progress.max = uploads.length + 1;
  for (const batch of batches(uploads)) {
    const fields = batch.flatMap(
      ({ path, file }) =>
        /** @type {[string, string | File][]} */ ([
          ["path", path],
          ["file", file],
        ]),
    );
    count(await post(form.dataset.pictures, fields));
    progress.value += batch.length;
  }
  /** @type {[string, File][]} */
  const lists = [];
  for (const name of ["tags", "labels"]) for (const file of chosen(name)) lists.push([name, file]);
  count(await post(form.dataset.finish, lists));
  progress.value = progress.max;
}

/** @param {Event} event */
const stay = (event) => event.preventDefault();

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  form.inert = part("onward").hidden = true;
  part("outcome").hidden = false;
  part("problems").replaceChildren();
  part("summary").textContent = "Importing…";
  progress.value = 0;
  addEventListener("beforeunload", stay);
  try {
    await runImport();
    part("onward").hidden = false;
  } catch (error) {
    const cause =
      error instanceof TypeError
        ? "The connection was lost."
        : /** @type {Error} */ (error).message;
    list([`${cause} Importing again finishes the rest, and adds nothing twice.`]);
  } finally {
    removeEventListener("beforeunload", stay);
    form.inert = false;
  }
});

// The admin's theme takes every file input for one of its own widgets, and trips over these.
form.addEventListener("change", (event) => event.stopPropagation(), { capture: true });
