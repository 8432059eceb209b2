// Tell the truth about what is saved, and about what went wrong.

/** @import { Connection } from "./connection.js" */
import { make, part } from "../dom.js";

const NOTICE_MS = 6000;
let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  showNotice(text);
  noticeTimer = window.setTimeout(() => part("notice").toggleAttribute("hidden", true), NOTICE_MS);
}

/** @param {...(Node | string)} content */
function showNotice(...content) {
  clearTimeout(noticeTimer);
  part("notice").replaceChildren(...content);
  part("notice").hidden = false;
}

/** @param {Connection} connection */
export function showSaving({ status, unsaved }) {
  const trouble = status !== "open" && status !== "connecting";
  const words = unsaved.length ? "Saving…" : "Saved";
  part("saving").toggleAttribute("data-trouble", trouble);
  part("saving").textContent = trouble
    ? `Offline: ${unsaved.length ? `${unsaved.length} not saved yet` : "all saved"}`
    : words;

  if (status === "no access") showNotice("You are no longer a member of this project.");
  if (status === "signed out") {
    const href = `${part("workspace").dataset.signIn}?next=${encodeURIComponent(location.pathname)}`;
    showNotice(
      "You are signed out. ",
      make("a", { href }, "Sign in"),
      " to go on; nothing is lost.",
    );
  }
}
