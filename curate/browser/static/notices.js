// What the page says above the grid, and in place of it.

import { clearFilters } from "./controls.js";
import { $, button, element, spaced, thousands } from "./dom.js";
import { change, known, ranked, state } from "./state.js";
import { VIEWS } from "./views.js";

const code = (text) => element("code", {}, text);
const paragraph = (...parts) => element("p", {}, ...parts);

export function showNotice(title, ...content) {
  $("#notice").hidden = !title;
  $("#notice").replaceChildren(element("h2", {}, title), ...content);
}

// `by` is what ranked the list when it was made, and `isOld` whether there was a training since.
export function showHint(hasTiles, { by, isOld } = {}) {
  const ranker = by === "model" ? `${isOld ? "an earlier" : "its"} model` : "a built-in measure";
  const ending = isOld ? "Refresh to use the new model." : "A rank is a guess, not a label.";
  const order = ranked() && `Ranked for ${spaced(ranked())} by ${ranker}. ${ending}`;
  $("#hint").textContent = VIEWS[state.view].hint?.(state) ?? order;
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
  } else {
    const [title, text] = VIEWS[state.view].empty(corpus);
    showNotice(title, paragraph(text.split("`").map((part, odd) => (odd % 2 ? code(part) : part))));
  }
}
