// One record as a tile: its picture, its name, and what is known of it.

import { pictureAddress } from "./api.js";
import { element, spaced } from "./dom.js";
import { state, workingAttribute } from "./state.js";
import { VIEWS } from "./views.js";

// The aligned thumbnail has 80 pixels between the eyes. An original with more is worth fetching.
const SHARPER_THAN_THUMBNAIL = 96;
const SHORT_NAME = 8;

export const ORIGINS = {
  keyword: "a keyword",
  table: "a table",
  annotator: "annotators",
  correction: "a correction",
};

export const answer = (value) => (value === null ? "unknown" : value ? "yes" : "no");
export const isMarked = (record) => record.reason?.startsWith("marked for removal");

// A name as short as "3.jpg" says little without its folder.
export function nameOf({ title, source }) {
  const parts = source.split(/[/\\]/);
  return title || parts.slice(parts.at(-1).length > SHORT_NAME ? -1 : -2).join("/");
}

export function whyNotShown(record) {
  if (record.reason?.startsWith("minor")) return "Not shown: it may be of a minor";
  if (!record.shown) return "No picture";
  // The annotator may have seen a child, so it is shown only where the user came to judge it.
  return isMarked(record) && state.view !== "marked" ? "Shown under Marked for removal" : "";
}

export function badge(label) {
  if (!label) return null;
  const [value, origin, disputed] = label;
  const word = disputed && value === null ? "disputed" : answer(value);
  const byPerson = origin === "annotator" || origin === "correction";
  const className = `badge ${disputed ? "disputed" : word} ${byPerson ? "by-person" : ""}`;
  const title = `${disputed ? "Disputed. " : ""}From ${ORIGINS[origin]}`;
  return element("span", { className, title }, word);
}

export function picture(record, show) {
  if (whyNotShown(record))
    return element("div", { className: "picture blank" }, whyNotShown(record));
  const image = (kind, more) =>
    element("img", { loading: "lazy", alt: "", ...more, src: pictureAddress(record.id, kind) });
  const box = element("div", { className: "picture" });
  if (show === "whole" || record.reason?.startsWith("several faces")) box.append(image("whole"));
  else if (show === "face" || !record.eye_distance) box.append(image("face"));
  else {
    // A large original takes a while to decode, so the thumbnail's eyes stand in meanwhile.
    const sharpen = () => box.append(image("eyes", { fetchPriority: "low" }));
    const onload = record.eye_distance > SHARPER_THAN_THUMBNAIL ? sharpen : null;
    box.append(image("face", { className: "cut", onload }));
  }
  return box;
}

function note(record, inGroup) {
  if (record.reason)
    return isMarked(record) && state.view === "marked"
      ? record.reason.split(": ")[1]
      : record.reason.split(":")[0];
  if (inGroup)
    return `${record.status === "kept" ? "kept" : "copy"}, ${record.width}×${record.height}`;
  if (record.status === "duplicate") return "duplicate";
  const label = record.labels[state.attribute];
  if (state.view === "errors" && label) return `from ${ORIGINS[label[1]]}`;
  const present = Object.keys(record.labels).filter((name) => record.labels[name][0]);
  const yes = present.map(spaced).join(", ");
  // Beside these names, a badge that says only "no" would seem to deny them.
  if (record.labels[workingAttribute()]?.[0] !== 0) return yes;
  return `no: ${spaced(workingAttribute())}${yes && `; yes: ${yes}`}`;
}

// Draw a tile anew. Its picture is kept if it is the same, since the browser may not cache it.
export function paint(
  tile,
  record,
  { show = state.show, inGroup = state.view === "duplicates" } = {},
) {
  const pictured = `${show} ${whyNotShown(record)} ${record.reason?.startsWith("several faces") ?? false}`;
  const text = note(record, inGroup);
  const caption = element(
    "div",
    { className: "caption" },
    !VIEWS[state.view].waits && badge(record.labels[workingAttribute()]),
    element("div", {}, element("span", {}, nameOf(record))),
    element("div", {}, element("span", { className: `note ${record.status}` }, text)),
  );
  caption.title = [record.title, record.source, record.reason ?? text].filter(Boolean).join("\n");
  if (tile.pictured === pictured) tile.querySelector(".caption").replaceWith(caption);
  else {
    const more = element("button", { className: "more", tabIndex: -1 }, "Details");
    tile.replaceChildren(picture(record, show), caption, more);
  }
  Object.assign(tile, { record, pictured });
  tile.dataset.status = record.status;
  return tile;
}

export const newTile = (record, options) =>
  paint(element("div", { className: "tile" }), record, options);
