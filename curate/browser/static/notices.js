// What the page says above the grid, and in place of it.

import { clearFilters } from "./controls.js";
import { $, button, element, spaced, thousands } from "./dom.js";
import { change, known, ranked, state } from "./state.js";

const HINTS = {
  duplicates:
    "Each kept picture, then its copies. Press Keep on one that is not a copy. Exclude sets a whole group aside.",
  get errors() {
    return `Labels of “${spaced(state.attribute)}” that its model doubts, the worst first. Correct or confirm each with Yes or No.`;
  },
  marked: "Annotators marked these, and they are out of all use until you restore or erase them.",
};

const code = (text) => element("code", {}, text);
const paragraph = (...parts) => element("p", {}, ...parts);

export function showNotice(title, ...content) {
  $("#notice").hidden = !title;
  $("#notice").replaceChildren(element("h2", {}, title), ...content);
}

export function showHint(hasTiles) {
  const by = known.corpus.rankable[ranked()] === "model" ? "its model" : "a built-in measure";
  const order =
    ranked() && `Ranked for ${spaced(ranked())} by ${by}. A rank is a guess, not a label.`;
  $("#hint").textContent = HINTS[state.view] ?? order;
  $("#hint").hidden = !hasTiles || !$("#hint").textContent;
}

export function showProgress({ done, usable, total }, showNow) {
  const notice = $("#notice");
  // Built once and then updated, so that the button is not replaced under the pointer.
  if (notice.hidden || !notice.querySelector("progress")) {
    const early = button("Show the best so far", showNow);
    showNotice(
      `Ranking the faces for ${spaced(ranked())}`,
      element("progress"),
      paragraph(),
      early,
    );
  }
  Object.assign(notice.querySelector("progress"), { max: total, value: done });
  notice.querySelector("p").textContent =
    `${thousands(done)} of ${thousands(total)}. The scores are saved, so only the first time is slow.`;
  notice.querySelector("button").hidden = !usable;
}

export function showEmpty() {
  const { counts, corpus } = known;
  if (!counts.views.faces) {
    const commands = [code("curate crawl QUERY"), " or ", code("curate add FOLDER")];
    showNotice(
      "The corpus is empty",
      paragraph("Run ", ...commands, ". Faces appear here as they arrive."),
    );
  } else if (counts.views[state.view]) {
    const hidden = state.view === "faces" && state.status && Object.keys(counts.status).length;
    showNotice(
      "Nothing matches these filters",
      paragraph(
        hidden
          ? button("Look in every status", () => change({ status: "" }))
          : button("Clear the filters", clearFilters),
      ),
    );
  } else if (state.view === "duplicates") {
    showNotice("No duplicates", paragraph("No kept picture has a copy in the corpus."));
  } else if (state.view === "marked") {
    showNotice(
      "Nothing waits for you",
      paragraph(
        "Faces that annotators mark for removal come here after ",
        code("curate review pull"),
        ".",
      ),
    );
  } else if (corpus.trained) {
    showNotice(
      "No likely errors",
      paragraph("The models doubt none of the labels that they learnt from."),
    );
  } else {
    showNotice(
      "No models yet",
      paragraph(
        "Run ",
        code("curate train-attributes"),
        " to find the labels that are likely to be wrong.",
      ),
    );
  }
}
