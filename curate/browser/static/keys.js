// The keyboard. index.html lists the keys for the user.

import { nextMode, resize } from "./controls.js";
import { decideTargets, showHistory, undo } from "./decisions.js";
import { decideShown, turn } from "./detail.js";
import { $ } from "./dom.js";
import { reload } from "./grid.js";
import { move, openAtCursor, select, selectAll, toggleAtCursor } from "./selection.js";
import { state } from "./state.js";

const DECISIONS = { y: "yes", n: "no", u: "unknown", k: "keep", e: "exclude" };
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const IN_GRID = {
  a: selectAll,
  escape: () => select([]),
  z: () => undo(),
  h: showHistory,
  r: reload,
  v: nextMode,
  "+": () => resize(1),
  "=": () => resize(1),
  "-": () => resize(-1),
  "?": () => $("#keys").showModal(),
  "/": () => {
    $("#show-filters").ariaExpanded = true;
    $("[name=text]").focus();
  },
};
const AT_CURSOR = { " ": toggleAtCursor, enter: openAtCursor };
const IN_DETAIL = {
  arrowleft: () => turn(-1),
  arrowright: () => turn(1),
  l: () => $("#show-landmarks").click(),
  z: () => undo(),
};

const focusGrid = () => $("#scroller").focus();

function commandFor({ key: typed, target, shiftKey, repeat }) {
  const key = typed.toLowerCase();
  const decision = state.view === "marked" ? { k: "restore" }[key] : DECISIONS[key];
  // A key that is held down must not decide a whole row of faces, or undo a day's work.
  if (repeat && (decision || key === "z")) return null;
  if ($("dialog[open]:not(#detail)")) return null;
  if ($("#detail").open) return decision ? () => decideShown(decision) : IN_DETAIL[key];
  if (target.matches("[type=search]")) return ["escape", "enter"].includes(key) && focusGrid;
  if (target.matches("select")) return key === "escape" && focusGrid;
  if (decision) return () => decideTargets(decision);
  if (ARROWS[key] && !target.matches("input"))
    return () => (focusGrid(), move(...ARROWS[key], shiftKey));
  return IN_GRID[key] ?? (!target.matches("button, input") && AT_CURSOR[key]);
}

addEventListener("keydown", (event) => {
  const isChord = event.ctrlKey || event.metaKey;
  if (event.altKey || (isChord && (event.shiftKey || !["a", "z"].includes(event.key)))) return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});

// A control that was used with the mouse hands the keyboard back, or Y would only scroll its list.
let isUsingMouse = false;
addEventListener("pointerdown", () => (isUsingMouse = true), true);
addEventListener("keydown", () => (isUsingMouse = false), true);
for (const [type, controls] of [
  ["change", "select, input:not([type=search])"],
  ["click", "button"],
]) {
  addEventListener(type, ({ target }) => {
    if (isUsingMouse && target.closest(controls) && !$("dialog[open]")) focusGrid();
  });
}
