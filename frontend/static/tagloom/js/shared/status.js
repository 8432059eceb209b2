// Tell the truth about what is saved, and about what went wrong.

/** @import { Connection } from "./connection.js" */
import { make, part } from "./dom.js";
import { gettext, ngettext } from "./text.js";

const NOTICE_MS = 8000;
let noticeTimer = 0;
let signedOut = false;

/** @param {string} text */
export function notify(text) {
  showNotice(text);
  noticeTimer = window.setTimeout(hideNotice, NOTICE_MS);
}

const hideNotice = () => part("notice").toggleAttribute("hidden", true);

/** @param {...(Node | string)} content */
function showNotice(...content) {
  clearTimeout(noticeTimer);
  part("notice").replaceChildren(...content);
  part("notice").hidden = false;
}

/** @param {Connection} connection */
export function showSaving({ status, unsaved: { length: unsaved } }) {
  const trouble = status !== "open" && status !== "connecting";
  let words = unsaved ? gettext("Saving…") : gettext("Saved");
  if (trouble) {
    words = unsaved
      ? ngettext("Offline: %(count)s not saved yet", "Offline: %(count)s not saved yet", unsaved)
      : gettext("Offline: all saved");
  }
  const label = part("saving");
  label.toggleAttribute("data-trouble", trouble);
  label.ariaLive = trouble ? "polite" : "off"; // a screen reader need not hear of every answer
  label.textContent = words;

  if (status === "no access") showNotice(gettext("You are no longer a member of this project."));
  if (status === "signed out" && !signedOut) {
    const href = `${part("desk").dataset.signIn}?next=${encodeURIComponent(location.pathname)}`;
    const text = gettext("You are signed out. Your answers are kept on this device.");
    showNotice(text, " ", make("a", { href }, gettext("Sign in")));
    signedOut = true;
  } else if (status === "open" && signedOut) {
    hideNotice();
    signedOut = false;
  }
}
