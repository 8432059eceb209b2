// The little that the manager's pages do in the browser. Their markup asks for it.
import { call, wait } from "./api.js";

const INTERVAL_MS = 1500;

/**
 * Keep the dashboard's figures and jobs current.
 * @param {HTMLElement} live
 */
async function keepCurrent(live) {
  for (let shown = ""; ; ) {
    await wait(INTERVAL_MS);
    if (document.hidden) continue;
    const response = await fetch(live.dataset.url ?? "", { redirect: "error" }).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => shown) : shown;
    if (html !== shown) live.innerHTML = shown = html; // our own template, with everything escaped
  }
}

/**
 * Show a job's progress without touching what is being typed, and reload when it has ended.
 * @param {Element} panel
 */
async function followJob(panel) {
  for (let pause = 200; ; pause = Math.min(1.5 * pause, INTERVAL_MS)) {
    await wait(pause);
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.querySelector("[data-busy]");
    if (!fresh) return location.replace(location.href);
    panel.replaceChildren(...fresh.childNodes);
  }
}

/** @param {HTMLFormElement} form */
function connectSelection(form) {
  const boxes = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name=id]")]);
  let last = 0;
  const update = () => {
    const none = !boxes.some((box) => box.checked);
    form.querySelector("[data-needs-selection]")?.toggleAttribute("disabled", none);
  };
  form.addEventListener("click", ({ target, shiftKey }) => {
    if (!(target instanceof HTMLInputElement) || target.type !== "checkbox") return;
    const at = boxes.indexOf(target);
    const range = shiftKey ? boxes.slice(Math.min(at, last), Math.max(at, last) + 1) : [];
    for (const box of at === -1 ? boxes : range) box.checked = target.checked;
    last = Math.max(at, 0);
    update();
  });
  addEventListener("pageshow", update);
  update();
}

/** @param {HTMLFormElement} form */
function connectUnpacking(form) {
  const status = form.querySelector("[role=status]");
  form.onsubmit = async (event) => {
    event.preventDefault();
    status?.replaceChildren("Unpacking. A large project takes a while.");
    await call(form.dataset.api ?? "", new FormData(form)).then(
      () => location.assign(form.dataset.projects ?? ""),
      (error) => status?.replaceChildren(error.message),
    );
  };
}

/** @param {HTMLElement} button follows the text that it copies */
function connectCopying(button) {
  button.hidden = !isSecureContext; // browsers keep the clipboard from plain HTTP
  button.onclick = async () => {
    await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
    button.textContent = "Copied";
  };
}

const live = document.getElementById("live");
const busy = document.querySelector("[data-busy]");
if (live) keepCurrent(live);
if (busy) followJob(busy);
document.querySelector("[data-back]")?.addEventListener("click", () => history.back());
for (const button of document.querySelectorAll("button")) {
  if (button.matches("[data-copy]")) connectCopying(button);
}

for (const form of document.forms) {
  if (form.matches(".selectable")) connectSelection(form);
  if (form.matches("#unpack")) connectUnpacking(form);
  const question = form.dataset.confirm;
  if (question) form.onsubmit = () => confirm(question);
  // The admin's theme takes every file input for one of its own widgets, and trips over ours.
  if (form.querySelector("[type=file]")) {
    form.addEventListener("change", (event) => event.stopPropagation(), { capture: true });
  }
}
