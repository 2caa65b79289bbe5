// The keyboard. index.html lists the keys for the user.

import * as board from "./board.js";
import { nextMode, resize, stepView } from "./controls.js";
import { decideTargets, selectAllSettled, showHistory, undo } from "./decisions.js";
import { decideShown, turn } from "./detail.js";
import { $ } from "./dom.js";
import { reload } from "./grid.js";
import { move, openAtCursor, select, toggleAtCursor } from "./selection.js";
import { on, state } from "./state.js";
import * as teach from "./teach.js";
import { VIEWS } from "./views.js";

// Letters that follow each other sooner than this are a word that is being typed into a list.
const TYPING_MS = 1000;
const DECISIONS = { y: "yes", n: "no", u: "unknown", k: "keep", e: "exclude" };
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const ANYWHERE = {
  h: showHistory,
  "?": () => $("#keys").showModal(),
  "[": () => stepView(-1),
  "]": () => stepView(1),
};
const IN_GRID = {
  a: selectAllSettled,
  escape: () => select([]),
  z: () => undo(),
  r: reload,
  v: nextMode,
  l: () => $("#working").focus(),
  "+": () => resize(1),
  "=": () => resize(1),
  "-": () => resize(-1),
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
const IN_LESSON = {
  y: () => board.answerAtCursor(true),
  n: () => board.answerAtCursor(false),
  u: () => board.answerAtCursor(null),
  e: teach.exclude,
  z: teach.undo,
  t: teach.train,
  m: () => teach.toggle("test"),
  c: () => teach.toggle("check"),
  o: teach.define,
  l: () => $("#taught").focus(),
};
const ON_BOARD = { " ": board.flipAtCursor, enter: teach.confirm };

export const focusView = () => (state.view === "teach" ? $("#board") : $("#scroller")).focus();

// Once a choice is made in a list, a letter is a command again. The browser would take Y for
// "young", and choose that.
let chosenIn = null;
let typingUntil = 0;

function isForTheList(list, key) {
  const isLetter = key.length === 1 && key !== " ";
  if (isLetter && list === chosenIn && performance.now() >= typingUntil) return false;
  // An arrow ends the word.
  if (key.length === 1) typingUntil = performance.now() + TYPING_MS;
  else if (key !== "shift") typingUntil = 0;
  return true;
}

function inLesson({ target, code, repeat }, key) {
  if (ARROWS[key]) return () => (focusView(), board.move(...ARROWS[key]));
  if (repeat) return null;
  // By the key's place, since on a French keyboard the digits need Shift.
  const digit = /^(?:Digit|Numpad)([1-6])$/.exec(code)?.[1];
  if (digit) return () => (focusView(), board.flipInRow(Number(digit)));
  return IN_LESSON[key] ?? ANYWHERE[key] ?? (!target.matches("button") && ON_BOARD[key]);
}

function commandFor(event) {
  const { target, shiftKey, repeat } = event;
  const key = event.key.toLowerCase();
  const decision = (VIEWS[state.view].decisions ?? DECISIONS)[key];
  // A key that is held down must not decide a whole row of faces, or undo a day's work.
  if (repeat && (decision || key === "z")) return null;
  if ($("dialog[open]:not(#detail)")) return null;
  if ($("#detail").open) return decision ? () => decideShown(decision) : IN_DETAIL[key];
  if (key === "escape" && target.matches("input, select")) return focusView;
  if (key === "enter" && target.matches("[type=search], select")) return focusView;
  if (target.matches("[type=search]")) return null;
  if (target.matches("select")) {
    if (isForTheList(target, key)) return null;
    event.preventDefault();
    focusView();
  }
  if (state.view === "teach") return key === "escape" ? focusView : inLesson(event, key);
  if (decision) return () => decideTargets(decision);
  if (ARROWS[key] && !target.matches("input"))
    return () => (focusView(), move(...ARROWS[key], shiftKey));
  return IN_GRID[key] ?? ANYWHERE[key] ?? (!target.matches("button, input") && AT_CURSOR[key]);
}

// A and Z move the selection once the server has answered, and later keys must wait for that.
let waiting = Promise.resolve();

addEventListener("keydown", (event) => {
  const isAltGraph = event.getModifierState?.("AltGraph");
  const isChord = event.ctrlKey || event.metaKey;
  const isOthers = event.altKey || (isChord && (event.shiftKey || !["a", "z"].includes(event.key)));
  const command = (isAltGraph || !isOthers) && commandFor(event);
  if (!command) return;
  event.preventDefault();
  const mustFinish = [IN_GRID.a, IN_GRID.z].includes(command);
  const ran = waiting.then(() => ({ result: command() }));
  waiting = ran.then(({ result }) => mustFinish && result).catch(() => {});
});

// A control that was used with the mouse hands the keyboard back, or Y would only scroll its list.
let isUsingMouse = false;
addEventListener("pointerdown", () => (isUsingMouse = true), true);
addEventListener("keydown", () => (isUsingMouse = false), true);
addEventListener("focusout", () => (chosenIn = null));
for (const [type, controls] of [
  ["change", "select, input:not([type=search])"],
  ["click", "button"],
]) {
  addEventListener(type, ({ target }) => {
    if (target.matches("select")) chosenIn = target;
    if (isUsingMouse && target.closest(controls) && !$("dialog[open]")) focusView();
  });
}
on("view", focusView);
