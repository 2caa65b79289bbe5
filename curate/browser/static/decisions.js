// Labelling, keeping, excluding and erasing, and taking a step back.

import { get, post } from "./api.js";
import { $, $$, ask, button, count, element, localTime, row, spaced, toast } from "./dom.js";
import { follow, seen } from "./grid.js";
import { bookmark, moveOn, select, selectAll, targets } from "./selection.js";
import { change, emit, state, workingAttribute } from "./state.js";
import { nameOf } from "./tiles.js";

const VALUES = { yes: true, no: false, unknown: null };
const MOST_LISTED = 200;

// The steps made on this page, each with a way back to where the cursor was. Z stops at the first,
// so that it never takes back an `add`.
let ownSteps = [];
// Decisions go to the server one at a time, in the order in which they were made.
let queue = Promise.resolve();

function inTurn(work) {
  queue = queue
    .then(work)
    .then(async () => {
      $("#undo").disabled = !ownSteps.length;
      emit("decided");
      await follow();
    })
    .catch((error) => toast(error.message, true));
  return queue;
}

function report({ step, summary, skipped }, goBack) {
  ownSteps.push({ step, goBack });
  const reasons = Object.values(skipped);
  const example = new Set(reasons).size > 1 ? "for example, " : "";
  const left = reasons.length
    ? ` ${count(reasons.length, "picture")} left out (${example}${reasons[0]}).`
    : "";
  toast(`${spaced(summary[0].toUpperCase() + summary.slice(1))}.${left}`);
}

// `action` is yes, no, unknown, keep, exclude or restore. Resolves to whether it was done.
export async function decide(action, ids, attribute = workingAttribute(), goBack = null) {
  if (action in VALUES && !state.label && state.view !== "errors")
    change({ label: workingAttribute() }, { replace: true });
  const labelling = { attribute, value: VALUES[action], seen: ids.every((id) => seen.has(id)) };
  let isDone = false;
  await inTurn(async () => {
    if (ids.length > MOST_LISTED) toast(`Working on ${count(ids.length, "picture")}…`);
    const sent = action in VALUES ? post("label", { ids, ...labelling }) : post(action, { ids });
    report(await sent, goBack);
    isDone = true;
  });
  return isDone;
}

const list = (lines) =>
  element(
    "ul",
    {},
    lines.slice(0, MOST_LISTED).map((line) => element("li", {}, line)),
  );

export async function erase(ids) {
  const { sources, stale } = await post("erase", { ids, dry_run: true });
  const content = [
    "This cannot be undone. The pictures, their copies and their labels are deleted from the workspace, and cannot be added again.",
    stale.length ? `These models will need training again: ${stale.join(", ")}.` : "",
  ].map((text) => element("p", {}, text));
  const pictures = count(sources.length, "picture");
  if (!(await ask(`Erase ${pictures} for good?`, [...content, list(sources)], "Erase for good")))
    return;
  await inTurn(async () => {
    toast(`Erasing ${pictures}…`);
    const erased = await post("erase", { ids, dry_run: false });
    select([]);
    toast(`Erased ${count(erased.sources.length, "picture")}.`);
    if (erased.left_behind.length) ask("Left for you to delete", [list(erased.left_behind)]);
  });
}

export async function decideTargets(action) {
  const ids = targets();
  // In turn, or the reply to an earlier key would hide it.
  if (!ids.length)
    return queue.then(() => toast("Select some faces first: click them, or use the arrow keys."));
  if (action === "erase") return erase(ids);
  const goBack = bookmark();
  moveOn();
  // A selection may have taken minutes to make, so a refusal gives it back.
  if (!(await decide(action, ids, undefined, goBack)) && ids.length > 1) select(ids);
}

// What matches may depend on a decision that is still on its way.
export const selectAllSettled = () =>
  queue.then(selectAll).catch((error) => toast(error.message, true));

export const undo = (step) =>
  inTurn(async () => {
    const chosen = step ?? ownSteps.at(-1)?.step;
    if (!chosen) return toast("Nothing of this page's to undo. History has the earlier steps.");
    if (!step) ownSteps.at(-1).goBack?.();
    ownSteps = ownSteps.filter((own) => own.step !== chosen);
    toast(`Undone: ${spaced((await post(`undo/${chosen}`)).summary)}.`);
    if ($("#history").open) await drawHistory();
  });

export const showHistory = () => queue.then(drawHistory);

async function drawHistory() {
  const steps = await get("history");
  const line = ({ id, made_at, command, summary, undone, pictures, more }) => {
    const what = command === "add" ? `add: ${summary}` : spaced(summary);
    const cells = [
      id,
      localTime(made_at),
      [what, element("small", {}, pictures.map(nameOf).join(", "), more && " and more")],
      undone ? "undone" : button("Undo", () => undo(id)),
    ];
    return row(cells, undone ? "undone" : "");
  };
  const none = element("p", {}, "You have made no decision yet.");
  $("#steps").replaceChildren(steps.length ? element("table", {}, steps.map(line)) : none);
  if (!$("#history").open) $("#history").showModal();
}

for (const action of $$("footer [data-action]"))
  action.onclick = () => decideTargets(action.dataset.action);
$("#select-all").onclick = selectAllSettled;
$("#undo").onclick = () => undo();
$("#show-history").onclick = showHistory;
