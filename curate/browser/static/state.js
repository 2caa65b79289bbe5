// What the page shows. It is kept in the URL's fragment, so Back, reload and bookmarks work.

import { VIEWS } from "./views.js";

export const FILTERS = [
  "status",
  "reason",
  "attribute",
  "value",
  "origin",
  "query",
  "split",
  "text",
];
const DEFAULTS = {
  ...Object.fromEntries(FILTERS.map((name) => [name, ""])),
  view: "faces",
  status: "kept",
  sort: "added", // A leading "-" reverses it, and "rank:NAME" is by an attribute.
  show: "face",
  size: "130",
  label: "", // The attribute that Yes, No and Unknown set.
  open: "", // The record in the detail view.
};

export const state = { ...DEFAULTS };
// The server's latest word on the corpus, and on how many records each filter would give.
export const known = { corpus: { attributes: {}, rankable: {}, teachable: {} }, counts: null };

const events = new EventTarget();
export const on = (name, listener) => events.addEventListener(name, (e) => listener(e.detail));
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export function change(changes, { replace = false } = {}) {
  const entries = Object.entries({ ...state, ...changes });
  const fragment = new URLSearchParams(entries.filter(([name, value]) => value !== DEFAULTS[name]));
  history[replace ? "replaceState" : "pushState"](null, "", `#${fragment}`);
  readAddress();
}

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const before = state.view;
  for (const name in DEFAULTS) state[name] = given.get(name) ?? DEFAULTS[name];
  if (!["face", "eyes", "whole"].includes(state.show)) state.show = DEFAULTS.show;
  if (!Object.hasOwn(VIEWS, state.view)) state.view = DEFAULTS.view;
  emit("state");
  if (state.view !== before) emit("view");
}

export const noFilters = () => Object.fromEntries(FILTERS.map((name) => [name, DEFAULTS[name]]));
export const isFiltered = () => FILTERS.some((name) => state[name] !== DEFAULTS[name]);

export const hasOwnOrder = () => ["errors", "held"].includes(state.view);
export const isList = () => !!VIEWS[state.view].noun;

// It follows the order and the filter only until the user has chosen one or labelled with one.
// Likely errors are of one attribute, so there it is that one.
export function workingAttribute() {
  const names = Object.keys(known.corpus.attributes);
  const listed = state.view === "errors" && state.attribute;
  const choices = [listed, state.label, ranked(), state.attribute, known.corpus.topic, ...names];
  return choices.find((name) => names.includes(name)) ?? "";
}

export const ranked = () =>
  state.sort.startsWith("rank:") && !hasOwnOrder() ? state.sort.slice(5) : "";

// The state as the server takes it.
export function listParameters() {
  const parameters = Object.fromEntries(["view", ...FILTERS].map((name) => [name, state[name]]));
  if (state.view !== "faces") parameters.status = parameters.reason = "";
  if (["held", "marked"].includes(state.view)) parameters.value = parameters.origin = "";
  if (state.sort.startsWith("rank:")) return { ...parameters, rank: ranked(), descending: true };
  return { ...parameters, sort: state.sort.replace("-", ""), descending: state.sort[0] === "-" };
}
