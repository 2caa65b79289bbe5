// The list of tiles: loading it page by page, and keeping it in step with the corpus.
// A tile that no longer matches the filters stays until a refresh, so that nothing moves under
// the pointer.

import { get, post } from "./api.js";
import { $, button, element } from "./dom.js";
import { showEmpty, showHint, showNotice, showProgress } from "./notices.js";
import {
  change,
  emit,
  isList,
  known,
  listParameters,
  noFilters,
  on,
  ranked,
  state,
  workingAttribute,
} from "./state.js";
import { newTile, paint } from "./tiles.js";

const PROGRESS_MS = 300;
const sheet = $("#sheet");

export let tiles = [];
// The records that have been on the screen. Only a label on those counts as a person's look.
export const seen = new Set();
const inView = new Set();
// The list being shown. A reply that comes for an earlier one is dropped.
let list = {};
let drawnAs;

const viewWatcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      inView[isIntersecting ? "add" : "delete"](target);
      if (isIntersecting) seen.add(target.record.id);
    }
    update([...inView].filter((tile) => tile.isStale));
  },
  { root: $("#scroller"), threshold: 0.3 },
);
const endWatcher = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && loadMore(),
  { root: $("#scroller"), rootMargin: "1200px" },
);

function addTile(record) {
  const tile = Object.assign(newTile(record), { id: `tile-${record.id}`, role: "option" });
  tiles.push(tile);
  viewWatcher.observe(tile);
  return tile;
}

async function loadPage(own) {
  const after = own.after ? JSON.stringify(own.after) : "";
  const page = await get("page", { ...own.parameters, after });
  if (own !== list) return;
  if (!after) clear();
  // A record whose place in the order has changed may come a second time.
  const isNew = (record) => !document.getElementById(`tile-${record.id}`);
  const group = (records) =>
    element("div", { className: "group" }, records.filter(isNew).map(addTile));
  sheet.append(...(page.groups?.map(group) ?? page.tiles.filter(isNew).map(addTile)));
  own.after = page.after;
  showHint(tiles.length > 0, own);
  emit("tiles");
  // Watching anew reports at once, so a large window goes on loading until it is full.
  endWatcher.disconnect();
  if (own.after) endWatcher.observe($("#end"));
}

export function loadMore() {
  const own = list;
  if (own.after) own.loading ??= loadPage(own).finally(() => (own.loading = null));
  return own.loading;
}

function clear() {
  viewWatcher.disconnect();
  inView.clear();
  tiles = [];
  sheet.replaceChildren();
  Object.assign(sheet.dataset, { view: state.view, status: state.status });
  $("#scroller").scrollTop = 0;
  showNotice("");
  showHint(false);
  emit("cleared");
}

async function awaitRanking(own) {
  const path = `rankings/${encodeURIComponent(ranked())}`;
  let progress = await post(path);
  let isImpatient = false;
  if (progress.running && own === list) clear();
  while (progress.running && own === list && !isImpatient) {
    showProgress(progress, () => (isImpatient = true));
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
    progress = await get(path);
  }
  if (progress.error) throw new Error(progress.error);
  Object.assign(own, { isPartial: progress.running, by: progress.by, trained: progress.trained });
}

export async function reload() {
  const own = (list = { parameters: listParameters() });
  $("#refresh").hidden = true;
  $("#scroller").ariaBusy = true;
  emit("leaving");
  try {
    const listed = (ranked() ? awaitRanking(own) : Promise.resolve()).then(() => loadPage(own));
    await Promise.all([listed, recount()]);
    if (own !== list) return;
    own.total = known.counts.total;
    $("#refresh").hidden = !own.isPartial;
    if (!tiles.length) showEmpty();
  } catch (error) {
    if (own !== list) return;
    clear();
    const startOver = () => change({ ...noFilters(), view: "faces", sort: "added" });
    const choices = element(
      "p",
      {},
      button("Try again", reload),
      " ",
      button("Start over", startOver),
    );
    showNotice("This list cannot be shown", element("p", {}, error.message), choices);
  }
  $("#scroller").ariaBusy = false;
}

async function recount() {
  const own = list;
  const counts = await get("counts", own.parameters);
  if (own !== list) return;
  known.counts = counts;
  emit("known");
}

async function update(stale) {
  if (!stale.length) return;
  for (const tile of stale) tile.isStale = false;
  const records = await post("tiles", { ids: stale.map((tile) => tile.record.id) });
  const byId = new Map(records.map((record) => [record.id, record]));
  for (const tile of stale) {
    if (byId.has(tile.record.id)) paint(tile, byId.get(tile.record.id));
    else tile.remove();
  }
  tiles = tiles.filter((tile) => tile.isConnected);
  emit("tiles");
}

// After any change to the corpus. Tiles out of view catch up when they come into it.
export async function follow() {
  const own = list;
  for (const tile of tiles) tile.isStale = true;
  await Promise.all([update([...inView]), recount()]);
  if (own !== list || own.total === undefined) return;
  if (!tiles.length) return reload();
  own.isOld = !!ranked() && own.trained !== known.corpus.trained;
  showHint(true, own);
  $("#refresh").hidden = own.total === known.counts.total && !own.isPartial && !own.isOld;
}

// Every record that matches now, loaded or not, and none that a decision has taken out of the list.
// In the view of duplicates, only the groups that are loaded.
export async function allIds() {
  const ids = await get("ids", list.parameters);
  if (state.view !== "duplicates") return ids;
  await update(tiles.filter((tile) => tile.isStale));
  const kept = new Set(ids);
  const isListed = ({ id, status }) => kept.has(id) || status === "duplicate";
  return tiles.filter((tile) => isListed(tile.record)).map((tile) => tile.record.id);
}

on("state", () => {
  if (!isList()) {
    list = {};
    clear();
    return recount();
  }
  sheet.style.setProperty("--size", `${$("#size").valueAsNumber}px`);
  sheet.dataset.show = state.show;
  const look = `${state.show} ${workingAttribute()}`;
  if (JSON.stringify(listParameters()) !== JSON.stringify(list.parameters)) reload();
  else if (look !== drawnAs) for (const tile of tiles) paint(tile, tile.record);
  drawnAs = look;
});
$("#refresh").onclick = reload;
