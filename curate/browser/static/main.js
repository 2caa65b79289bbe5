// Starts the page, and watches the corpus for what other commands change.

import { get } from "./api.js";
import "./controls.js";
import { $, $$, toast } from "./dom.js";
import { follow } from "./grid.js";
import { focusView } from "./keys.js";
import { emit, known, readAddress } from "./state.js";

const WATCH_MS = 2000;

async function watch() {
  try {
    if (document.hidden) return;
    const [before, corpus] = [known.corpus, await get("corpus")];
    known.corpus = corpus;
    if (JSON.stringify(corpus) === JSON.stringify(before)) return;
    emit("changed");
    await follow();
  } finally {
    setTimeout(watch, WATCH_MS);
  }
}

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, true);
  // A fault in the page's own code, such as a TypeError, still goes to the console.
  if (event.reason.name === "Error") event.preventDefault();
});
addEventListener("popstate", readAddress);
for (const close of $$("[data-close]")) close.onclick = () => close.closest("dialog").close();
$("#show-keys").onclick = () => $("#keys").showModal();

known.corpus = await get("corpus").catch((error) => {
  toast(error.message, true);
  return known.corpus;
});
if (known.corpus.problem) toast(known.corpus.problem, true);
readAddress();
focusView();
setTimeout(watch, WATCH_MS);
