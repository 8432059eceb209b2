// Keep the overview's figures and jobs current.
import { part } from "../shared/dom.js";

const INTERVAL_MS = 1500;
const status = part("status");
let shown = "";

async function refresh() {
  try {
    if (document.hidden) return;
    const response = await fetch(status.dataset.url ?? "", { redirect: "error" });
    const html = await response.text();
    if (response.ok && html !== shown) {
      shown = html;
      status.innerHTML = html; // our own template, with everything in it escaped
    }
  } catch {
    // The server may be restarting. The next round tries again.
  } finally {
    setTimeout(refresh, INTERVAL_MS);
  }
}

setTimeout(refresh, INTERVAL_MS);
