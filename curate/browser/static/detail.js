// The detail view: one record's original, with all that is known of it.

import { get, pictureAddress } from "./api.js";
import { decide, erase } from "./decisions.js";
import { $, button, element, localTime, row, spaced, toast } from "./dom.js";
import { seen } from "./grid.js";
import { neighbour, putCursor } from "./selection.js";
import { change, known, noFilters, on, state, workingAttribute } from "./state.js";
import { answer, badge, isMarked, nameOf, newTile, whyNotShown, ORIGINS } from "./tiles.js";

const SIDES = { train: "training", val: "validation", test: "held out" };
const dialog = $("#detail");

let shown = null;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function stage(record) {
  if (whyNotShown(record)) return [whyNotShown(record)];
  const image = element("img", { src: pictureAddress(record.id, "original"), alt: nameOf(record) });
  image.onload = () => seen.add(record.id);
  image.onerror = () =>
    image.isConnected && $("#stage").replaceChildren("The stored original cannot be read.");
  if (!record.landmarks) return [image];
  const { points, outlines } = record.landmarks;
  // The more dots there are, the smaller each must be to leave the face visible.
  const width = (0.4 * record.eye_distance) / Math.sqrt(points.length);
  const dots = shape("path", {
    d: points.map((point) => `M${point}h0`).join(""),
    "stroke-width": width,
  });
  const lines = outlines.map((line) => shape("polyline", { points: line.join(" ") }));
  // Landmarks are measured from the centre of the first pixel.
  return [
    image,
    shape("svg", { viewBox: `-0.5 -0.5 ${record.width} ${record.height}` }, dots, ...lines),
  ];
}

function statement({ origin, witness, value, time, counts, imported }) {
  const own = {
    keyword: `the query “${witness}”`,
    table: witness ? `the table ${witness.split(/[/\\]/).at(-1)}` : "a table or your own sorting",
    annotator: witness,
    correction: "you",
  }[origin];
  const who = imported ? `${ORIGINS[origin]}, by way of a manifest` : own;
  const said = origin === "annotator" && value === null ? "can't tell" : answer(value);
  const rest = `${time ? `, ${localTime(time)}` : ""}${counts ? "" : " (set aside)"}`;
  return element("small", { title: witness ?? "" }, `${said}: ${who}${rest}`);
}

function labelRow(record, name) {
  const label = record.labels[name];
  const said = record.statements.filter((entry) => entry.attribute === name).map(statement);
  if (label && !said.length) said.push(element("small", {}, "follows from another label"));
  const choice = (word) =>
    button(word, () => decide(word, [record.id], name), {
      ariaLabel: `${spaced(name)}: ${word}`,
      ariaPressed: !!label && answer(label[0]) === word,
      disabled: !!record.reason,
    });
  const title = element("span", { title: known.corpus.attributes[name] }, spaced(name));
  const choices = element("span", { className: "joined" }, ["yes", "no", "unknown"].map(choice));
  return row(
    [[title, badge(label), ...said], choices],
    name === workingAttribute() ? "working" : "",
  );
}

function labels(record) {
  const names = Object.keys(known.corpus.attributes);
  const isOfNote = (name) => record.labels[name] || (name === workingAttribute() && !record.reason);
  const table = (some) =>
    element(
      "table",
      { className: "labels" },
      some.map((name) => labelRow(record, name)),
    );
  const others = record.reason ? [] : names.filter((name) => !isOfNote(name));
  const summary = element("summary", {}, `${others.length} more, of which nothing is said`);
  const folded = element("details", { open: $("#facts details")?.open }, summary, table(others));
  return [names.some(isOfNote) && table(names.filter(isOfNote)), others.length > 0 && folded];
}

function pairs(entries) {
  const rows = entries
    .filter(([, value]) => value)
    .map(([name, value, className]) => row([name, value], className));
  return rows.length > 0 && element("table", { className: "pairs" }, rows);
}

function credit(record) {
  const linked = (text, href) =>
    href
      ? element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text ?? href)
      : text;
  const { links } = record;
  return pairs([
    ["Source", linked(record.source, links.source)],
    ["Page", linked(null, links.landing_page)],
    ["Creator", record.creator],
    ["Licence", linked(record.licence, links.licence_url) ?? "none given"],
    [
      "Found by",
      record.query && `“${record.query}”${record.provider ? ` on ${record.provider}` : ""}`,
    ],
    ["Subject", record.subject],
    ["Split", SIDES[record.side]],
    ["File", record.format && `${record.format}, ${record.width}×${record.height}`],
    ["Added", localTime(record.added_at)],
    ["Id", element("code", {}, record.id)],
  ]);
}

function measure({ name, meaning, value, min, max }) {
  const limits = [min !== null && `at least ${min}`, max !== null && `at most ${max}`].filter(
    Boolean,
  );
  const isBroken = (min !== null && value < min) || (max !== null && Math.abs(value) > max);
  const figure = typeof value === "number" ? Number(value.toPrecision(4)) : value;
  return [
    element("span", { title: meaning }, spaced(name)),
    [`${figure} `, element("small", {}, limits.join(", "))],
    isBroken ? "broken" : "",
  ];
}

function copies(record) {
  const others = record.copies.filter((copy) => copy.id !== record.id);
  const tile = (copy) =>
    Object.assign(newTile(copy, { show: "whole", inGroup: true }), {
      onclick: () => change({ open: copy.id }, { replace: true }),
    });
  return others.length > 0 && element("div", { className: "copies" }, others.map(tile));
}

function actions(record) {
  const ids = [record.id];
  if (!record.shown) return [];
  if (isMarked(record) && state.view !== "marked") {
    return [button("Show it", () => change({ ...noFilters(), view: "marked", show: "whole" }))];
  }
  if (isMarked(record)) {
    return [
      button("Restore", () => decide("restore", ids)),
      button("Erase…", () => erase(ids), { className: "danger" }),
    ];
  }
  return [
    record.status !== "kept" && record.eye_distance && button("Keep", () => decide("keep", ids)),
    !record.reason && button("Exclude", () => decide("exclude", ids)),
  ];
}

function facts(record) {
  const section = (title, ...parts) =>
    parts.some(Boolean) ? [element("h3", {}, title), ...parts] : [];
  const status = element("span", { className: `status ${record.status}` }, record.status);
  return [
    element("h2", {}, nameOf(record)),
    element(
      "div",
      { className: "bar" },
      status,
      element("span", { className: "gap" }),
      actions(record),
    ),
    record.reason && element("p", {}, record.reason),
    ...section("Labels, claims and answers", ...labels(record)),
    ...section("Copies", copies(record)),
    ...section("Credit", credit(record)),
    ...section("Measures", pairs(record.measures.map(measure))),
  ].filter(Boolean);
}

const close = () => state.open && change({ open: "" }, { replace: true });

async function draw() {
  const id = state.open;
  if (!id) {
    shown = null;
    return dialog.close();
  }
  const record = await get(`records/${encodeURIComponent(id)}`).catch((error) => {
    if (state.open === id) close();
    if (shown?.id !== id) toast(error.message, true);
  });
  if (state.open !== id || JSON.stringify(record) === JSON.stringify(shown)) return;
  if (shown?.id !== id || whyNotShown(shown) !== whyNotShown(record))
    $("#stage").replaceChildren(...stage(record));
  shown = record;
  $("#facts").replaceChildren(...facts(record));
  if (!dialog.open) dialog.showModal();
  if (!$("#question").open) dialog.focus();
}

export async function turn(direction) {
  const tile = await neighbour(state.open, direction);
  if (!tile) return;
  putCursor(tile);
  change({ open: tile.record.id }, { replace: true });
}

// Only the record on the screen, which the state may be a moment ahead of.
export const decideShown = (action) =>
  shown && (action === "erase" ? erase([shown.id]) : decide(action, [shown.id]));

dialog.onclose = () => dialog.open || close();
$("#previous").onclick = () => turn(-1);
$("#next").onclick = () => turn(1);
for (const event of ["state", "decided", "changed"]) on(event, draw);
