// Turn what was chosen or dropped into files with paths, and those into batches.

/** @typedef {{path: string, file: File}} Upload */

const BATCH_FILES = 50;
const BATCH_BYTES = 30_000_000;

/**
 * A chosen folder is the top, as on the command line.
 * @param {FileList | null} files
 * @returns {Upload[]}
 */
export const chosenFiles = (files) =>
  [...(files ?? [])].map((file) => ({
    file,
    path: file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name,
  }));

/**
 * One dropped folder is the top too. Among several things, a folder keeps its name.
 * @param {DataTransferItemList} items
 * @returns {Promise<Upload[]>}
 */
export async function droppedFiles(items) {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const top = entries.length === 1 && entries[0]?.isDirectory ? `${entries[0].fullPath}/` : "/";
  const found = await Promise.all(entries.map(filesIn));
  return found.flat().map(({ path, file }) => ({ file, path: path.slice(top.length) }));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Upload[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [{ path: entry.fullPath, file: await new Promise((...ends) => file.file(...ends)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} a hundred or so at a time */
    const some = await new Promise((...ends) => reader.readEntries(...ends));
    if (!some.length) return found.flat();
    found.push(...(await Promise.all(some.map(filesIn))));
  }
}

/** @param {Upload[]} uploads */
export function* batches(uploads) {
  const order = new Intl.Collator("en", { numeric: true });
  /** @type {Upload[]} */
  let batch = [];
  let bytes = 0;
  for (const upload of uploads.toSorted((a, b) => order.compare(a.path, b.path))) {
    batch.push(upload);
    bytes += upload.file.size;
    if (batch.length === BATCH_FILES || bytes > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
  }
  if (batch.length) yield batch;
}
