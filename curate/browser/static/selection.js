// Which tiles are selected, by mouse or by keyboard, and where the keyboard's cursor is.

import { $, $$, thousands } from "./dom.js";
import { allIds, loadMore, tiles } from "./grid.js";
import { change, on } from "./state.js";

const DRAG_PIXELS = 8;
const EDGE_PIXELS = 30;
const scroller = $("#scroller");

let selected = new Set();
// The tile last clicked or moved to. Keys decide it only while it is drawn as the cursor.
let current = null;
let isCursorShown = false;
// Where a run that is selected with Shift began, and what was selected before it.
let run = null;
let generation = 0;

const idOf = (tile) => tile.record.id;

// The records that a decision would apply to now.
export function targets() {
  if (selected.size) return [...selected];
  return isCursorShown && current?.isConnected ? [idOf(current)] : [];
}

function draw() {
  for (const tile of tiles) {
    const isSelected = String(selected.has(idOf(tile)));
    if (tile.ariaSelected !== isSelected) tile.ariaSelected = isSelected;
    tile.classList.toggle("cursor", isCursorShown && tile === current);
  }
  scroller.setAttribute("aria-activedescendant", current?.id ?? "");
  $("#selected").textContent = selected.size
    ? `${thousands(selected.size)} selected`
    : "None selected";
  $("#selected").className = selected.size ? "some" : "";
  $("#select-none").disabled = !selected.size;
  for (const action of $$("footer [data-action]")) action.disabled = !targets().length;
}

export function select(ids) {
  selected = new Set(ids);
  run = null;
  generation += 1;
  draw();
}

export async function selectAll() {
  const own = generation;
  const ids = await allIds();
  if (own === generation) select(ids);
}

function toggle(tile) {
  if (!selected.delete(idOf(tile))) selected.add(idOf(tile));
  current = tile;
  select(selected);
}

function extendTo(tile) {
  run ??= { from: current?.isConnected ? current : tile, before: [...selected] };
  const [first, last] = [tiles.indexOf(run.from), tiles.indexOf(tile)].sort((a, b) => a - b);
  selected = new Set([...run.before, ...tiles.slice(first, last + 1).map(idOf)]);
  current = tile;
  draw();
}

export function putCursor(tile, extend = false) {
  if (!tile) return;
  isCursorShown = true;
  if (extend) extendTo(tile);
  else [current, run] = [tile, null];
  tile.scrollIntoView({ block: "nearest" });
  draw();
}

// The nearest tile in the next row up (-1) or down (1).
function inNextRow(direction) {
  const from = current.getBoundingClientRect();
  let best = null;
  for (let place = tiles.indexOf(current); tiles[place]; place += direction) {
    const { top, left } = tiles[place].getBoundingClientRect();
    if (top === from.top) continue;
    if (best && top !== best.top) break;
    const distance = Math.abs(left - from.left);
    if (!best || distance < best.distance) best = { tile: tiles[place], top, distance };
  }
  return best?.tile;
}

function firstInView() {
  const { top } = scroller.getBoundingClientRect();
  return tiles.find((tile) => tile.getBoundingClientRect().top >= top);
}

// Whether the cursor was already somewhere on the screen. If not, it is put there.
function hasCursor() {
  const [box, view] = [current, scroller].map((part) => part?.getBoundingClientRect());
  if (current?.isConnected && box.bottom > view.top && box.top < view.bottom) return true;
  putCursor(firstInView());
  return false;
}

export function move(across, down, extend) {
  if (hasCursor())
    putCursor((down ? inNextRow(down) : tiles[tiles.indexOf(current) + across]) ?? current, extend);
}

export function toggleAtCursor() {
  hasCursor();
  isCursorShown = true;
  if (current) toggle(current);
}

export function openAtCursor() {
  hasCursor();
  if (current) change({ open: idOf(current) });
}

// After a decision: drop the selection or, if the cursor alone was decided, move it on. Past the
// last tile there is no cursor, so that one key too many overwrites nothing.
export function moveOn() {
  if (selected.size) return select([]);
  const next = tiles[tiles.indexOf(current) + 1];
  isCursorShown = !!next;
  if (next) putCursor(next);
  else draw();
}

// Returns a function that puts the cursor and the selection back to where they are now.
export function bookmark() {
  const [tile, wasShown, ids, shown] = [current, isCursorShown, [...selected], tiles[0]];
  return () => {
    if (!shown?.isConnected) return;
    if (wasShown) putCursor(tile);
    select(ids);
  };
}

export async function neighbour(id, direction) {
  const place = tiles.findIndex((tile) => idOf(tile) === id);
  if (place === tiles.length - 1 && direction > 0) await loadMore();
  return place < 0 ? null : tiles[place + direction];
}

// A drag selects the tiles that its rectangle touches, or unselects them if it began on a selected one.
function drag(down) {
  const pointInSheet = ({ clientX, clientY }) => {
    const box = scroller.getBoundingClientRect();
    return [
      Math.min(clientX - box.left, scroller.clientWidth),
      clientY - box.top + scroller.scrollTop,
    ];
  };
  const [start, before, pressed] = [
    pointInSheet(down),
    [...selected],
    down.target.closest(".tile"),
  ];
  const verb = pressed && selected.has(idOf(pressed)) ? "delete" : "add";
  const [band, ending, height] = [$("#band"), new AbortController(), scroller.scrollHeight];
  let pointer = down;

  const stretch = () => {
    const end = pointInSheet(pointer);
    if (band.hidden && Math.hypot(end[0] - start[0], end[1] - start[1]) < DRAG_PIXELS) return;
    const [left, right] = [start[0], end[0]].sort((a, b) => a - b);
    const [top, bottom] = [start[1], Math.min(end[1], Math.max(height, $("#end").offsetTop))].sort(
      (a, b) => a - b,
    );
    const ids = new Set(before);
    for (const tile of tiles) {
      const [x, y] = [tile.offsetLeft, tile.offsetTop];
      if (x < right && x + tile.offsetWidth > left && y < bottom && y + tile.offsetHeight > top)
        ids[verb](idOf(tile));
    }
    band.hidden = false;
    const sides = { left, top, width: right - left, height: bottom - top };
    for (const [name, pixels] of Object.entries(sides)) band.style[name] = `${pixels}px`;
    select(ids);
  };
  const scrolling = setInterval(() => {
    const { top, bottom } = scroller.getBoundingClientRect();
    const y = pointer.clientY;
    const beyond = Math.max(0, y - bottom + EDGE_PIXELS) + Math.min(0, y - top - EDGE_PIXELS);
    if (band.hidden || !beyond) return;
    scroller.scrollBy(0, beyond / 2);
    stretch();
  }, 20);
  const finish = (event) => {
    if (event.type === "pointerup" && band.hidden && pressed)
      (event.shiftKey ? extendTo : toggle)(pressed);
    band.hidden = true;
    clearInterval(scrolling);
    ending.abort();
  };
  const options = { signal: ending.signal };
  addEventListener("pointermove", (event) => ((pointer = event), stretch()), options);
  addEventListener("pointerup", finish, options);
  addEventListener("pointercancel", finish, options);
}

scroller.onpointerdown = (event) => {
  const isOnScrollbar = event.target === scroller && event.offsetX >= scroller.clientWidth;
  if (event.button || isOnScrollbar || event.target.closest("button, #notice")) return;
  isCursorShown = false;
  draw();
  drag(event);
};
scroller.ondblclick = scroller.onclick = ({ type, target }) => {
  const tile = target.closest(".tile");
  if (tile && (type === "dblclick") !== target.matches(".more")) change({ open: idOf(tile) });
};
$("#select-none").onclick = () => select([]);
on("tiles", draw);
for (const event of ["leaving", "cleared"]) {
  on(event, () => {
    current = null;
    select([]);
  });
}
