// The faces of one screen of the teaching view, with the user's answers so far.

import { pictureAddress } from "./api.js";
import { $, button, count, element } from "./dom.js";
import { on } from "./state.js";
import { nameOf, picture } from "./tiles.js";

const COLUMNS = 6;
// Nobody can have looked at a screen in less time, so an Enter that soon was meant for the last.
const GLANCE_MS = 500;

// A face's `answer` is true, false, null for "can't tell", or undefined while a test face has none.
export const board = { faces: [], caption: "", cursor: 0 };
let shownAt = 0;

const isTest = (face) => face.guess === null;
const isOpen = (face) => face.answer === undefined && !face.isGone;
const wordFor = ({ answer, isGone }) =>
  isGone ? "left out" : answer === undefined ? "" : answer === null ? "can't tell" : answer ? "yes" : "no";

export const focusBoard = () => $("#board").focus();

// Each part starts a row of its own.
function rows() {
  const parts = [board.faces.filter(isTest), board.faces.filter((face) => !isTest(face))];
  return parts.flatMap((part) =>
    Array.from({ length: Math.ceil(part.length / COLUMNS) }, (_, row) =>
      part.slice(row * COLUMNS, (row + 1) * COLUMNS),
    ),
  );
}

const cursorRow = () => rows().find((row) => row.includes(board.faces[board.cursor])) ?? [];

function look(face) {
  const address = pictureAddress(face.id, "face");
  if ($("#loupe img").getAttribute("src") !== address) $("#loupe img").src = address;
  $("#loupe figcaption").textContent = nameOf(face);
}

function draw() {
  const row = cursorRow();
  for (const [place, face] of board.faces.entries()) {
    const { tile } = face;
    const word = wordFor(face);
    tile.dataset.answer = word;
    tile.dataset.key = row.includes(face) ? row.indexOf(face) + 1 : "";
    tile.ariaSelected = face.answer === true;
    tile.ariaLabel = `${isTest(face) ? "Test face" : "Face"} ${place + 1}: ${word || "no answer"}`;
    tile.classList.toggle("cursor", place === board.cursor);
    tile.classList.toggle("flipped", !isTest(face) && face.answer !== face.guess);
    tile.querySelector(".answer").textContent = word;
  }
  const current = board.faces[board.cursor];
  $("#board").setAttribute("aria-activedescendant", current?.tile.id ?? "");
  $("#loupe").hidden = !current;
  if (current) look(current);
  const open = board.faces.filter(isOpen).length;
  $("#teach-confirm").disabled = !board.faces.length;
  $("#teach-confirm").classList.toggle("primary", !open);
  $("#teach-open").textContent = open ? `${count(open, "test face")} to answer` : "";
}

function give(face, answer) {
  if (!face) return;
  face.answer = answer;
  board.cursor = board.faces.indexOf(face);
  draw();
}

const flip = (face) => give(face, !face?.answer);

function newTile(face) {
  const choice = (text, answer, className) => {
    const onclick = (event) => (event.stopPropagation(), give(face, answer));
    return button(text, onclick, { tabIndex: -1, className });
  };
  const choices = isTest(face) ? [choice("Yes", true, "yes"), choice("No", false, "no")] : [];
  const eyes = picture(face, "eyes");
  // A face that could not be seen must get no label.
  for (const image of eyes.querySelectorAll("img"))
    Object.assign(image, { loading: "eager", onerror: () => ((face.isGone = true), draw()) });
  return element(
    "div",
    {
      id: `question-${face.id}`,
      role: "option",
      className: `question ${isTest(face) ? "test" : ""}`,
      onclick: () => flip(face),
      onpointermove: () => look(face),
    },
    eyes,
    element("span", { className: "answer" }),
    element("span", { className: "choices" }, choices, choice("?", null, "unsure")),
  );
}

export function showFaces(faces, caption) {
  const [tests, guesses] = [faces.filter(isTest), faces.filter((face) => !isTest(face))];
  for (const face of faces) {
    if (!face.tile) face.answer = face.guess ?? undefined;
    face.isGone ||= !face.shown;
    face.tile ??= newTile(face);
  }
  Object.assign(board, { faces: [...tests, ...guesses], caption, cursor: 0 });
  const part = (some, title) =>
    some.length ? [element("h3", {}, title), ...some.map((face) => face.tile)] : [];
  $("#questions").replaceChildren(
    ...part(tests, "Test faces, with no guess. Answer each with Y or N."),
    ...part(guesses, caption),
  );
  $("#lesson-notice").hidden = true;
  shownAt = performance.now();
  draw();
}

export function showMessage(title, content = []) {
  board.faces = [];
  $("#questions").replaceChildren();
  const parts = typeof content === "string" ? [element("p", {}, content)] : [content].flat();
  $("#lesson-notice").replaceChildren(element("h2", {}, title), ...parts);
  $("#lesson-notice").hidden = !title;
  draw();
}

export const isReady = () =>
  board.faces.length > 0 &&
  performance.now() - shownAt > GLANCE_MS &&
  board.faces.every(({ tile }) => tile.querySelector("img")?.complete ?? true);

// How many test faces lack an answer. The cursor goes to the first.
export function unanswered() {
  const open = board.faces.filter(isOpen);
  if (open.length) give(open[0], undefined);
  return open.length;
}

export function move(across, down) {
  if (board.cursor === board.faces.length) return give(board.faces.at(-1), board.faces.at(-1)?.answer);
  const [all, row] = [rows(), cursorRow()];
  const next = all[all.findIndex((own) => own[0] === row[0]) + down];
  const below = next?.[Math.min(row.indexOf(board.faces[board.cursor]), next.length - 1)];
  const face = down ? below : board.faces[board.cursor + across];
  if (face) give(face, face.answer);
}

export const flipAtCursor = () => flip(board.faces[board.cursor]);
export const flipInRow = (number) => flip(cursorRow()[number - 1]);

// Past the last face there is no cursor, so that one key too many changes nothing.
export function answerAtCursor(answer) {
  const face = board.faces[board.cursor];
  if (!face) return;
  face.answer = answer;
  board.cursor += 1;
  draw();
}

on("board", draw);
