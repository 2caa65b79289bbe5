// The tabs, the filters and the toolbar. They write to the state, and are redrawn from it.

import { $, $$, count, element, setOptions, spaced, thousands, toast } from "./dom.js";
import {
  change,
  FILTERS,
  hasOwnOrder,
  isFiltered,
  isList,
  known,
  noFilters,
  on,
  ranked,
  state,
  workingAttribute,
} from "./state.js";
import { VIEWS } from "./views.js";

const SORTS = [
  ["added", "In the order added"],
  ["-added", "Newest first"],
  ["-quality", "Best quality first"],
  ["quality", "Worst quality first"],
  ["sharpness", "Most blurred first"],
  ["size", "Smallest face first"],
  ["-turn", "Most turned first"],
];
const SPLITS = { train: "Training", val: "Validation", test: "Held out", none: "Not yet placed" };
const TYPING_PAUSE_MS = 200;

const field = (name) => $(`#filters [name=${name}]`);

// The choices that would give something, commonest first, and the present one even if it does not.
function countedOptions(name, any, names = {}) {
  const counts = new Map(Object.entries(known.counts?.[name] ?? {}));
  if (state[name] && !counts.has(state[name])) counts.set(state[name], 0);
  const text = (value) => (Object.hasOwn(names, value) ? names[value] : value);
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  return [["", any], ...sorted.map(([value, n]) => [value, `${text(value)} (${thousands(n)})`])];
}

function drawFilters(attributes) {
  const { counts } = known;
  setOptions(field("reason"), countedOptions("reason", "Any reason"), state.reason);
  setOptions(field("query"), countedOptions("query", "Any query"), state.query);
  setOptions(field("split"), countedOptions("split", "Any split", SPLITS), state.split);
  const errors = Object.fromEntries(attributes);
  const withErrors = Object.keys({ ...counts?.errors }).map((name) => [
    name,
    `${errors[name]} (${thousands(counts.errors[name])})`,
  ]);
  if (state.attribute && !withErrors.some(([name]) => name === state.attribute)) {
    withErrors.push([state.attribute, spaced(state.attribute)]);
  }
  const choices = state.view === "errors" ? withErrors : [["", "Any attribute"], ...attributes];
  const nothing = [["", known.corpus.trained ? "No likely errors" : "No models yet"]];
  setOptions(field("attribute"), choices.length ? choices : nothing, state.attribute);
  field("attribute").disabled = !choices.length;
  field("origin").value = state.origin;
  if (document.activeElement !== field("text")) field("text").value = state.text;
  for (const select of $$("#filters select")) select.classList.toggle("set", !!select.value);
  for (const radio of $$("#filters [type=radio]")) {
    radio.checked = state[radio.name] === radio.value;
    const numbers = counts?.[radio.name];
    const all = radio.name === "status" && Object.values(numbers ?? {}).reduce((a, b) => a + b, 0);
    const number = radio.value ? (numbers?.[radio.value] ?? 0) : all;
    radio.nextElementSibling.textContent = numbers && number !== false ? thousands(number) : "";
  }
  $("#clear-filters").disabled = !isFiltered();
}

let announced;

// What Y and N label never changes in silence, and never differs in silence from what is listed.
function drawWorking(attributes) {
  const name = workingAttribute();
  if (announced && announced !== name && isList()) toast(`Y and N now label “${spaced(name)}”.`);
  announced = name;
  setOptions($("#working"), attributes, name);
  $("#working").title = known.corpus.attributes[name] ?? "";
  $("#working").disabled = state.view === "errors";
  const listed = ranked() || state.attribute;
  Object.assign($("#other-label"), {
    hidden: !listed || listed === name,
    textContent: `Label ${spaced(listed)} instead`,
    onclick: () => change({ label: listed }, { replace: true }),
  });
}

function draw() {
  const { corpus, counts } = known;
  const attributes = Object.keys(corpus.attributes).map((name) => [name, spaced(name)]);
  drawFilters(attributes);
  for (const tab of $$("#views button")) {
    const number = counts?.views[tab.dataset.view];
    tab.ariaCurrent = tab.dataset.view === state.view;
    tab.lastElementChild.textContent = number ? thousands(number) : "";
    tab.classList.toggle("waiting", !!VIEWS[tab.dataset.view].waits && number > 0);
  }
  for (const part of $$("[data-views]"))
    part.hidden = !part.dataset.views.split(" ").includes(state.view);
  for (const part of $$("[data-lists]")) part.hidden = !isList();
  for (const mode of $$("#modes button")) mode.ariaPressed = mode.dataset.show === state.show;
  const ranks = Object.keys(corpus.rankable).map((n) => [`rank:${n}`, `Likeliest: ${spaced(n)}`]);
  setOptions($("#sort"), [...SORTS, ...ranks], state.sort);
  $("#sort").hidden = hasOwnOrder();
  $("#modes").hidden = state.view === "held";
  $("#size").value = state.size;
  drawWorking(attributes);
  $("#total").textContent = counts ? count(counts.total, VIEWS[state.view].noun) : "";
  $("#name").textContent = corpus.name ?? "curate";
  document.title = `${corpus.name ?? ""} · curate`;
}

function filterChanged({ target: { name, value } }) {
  const changes = { [name]: value };
  if (name === "status") changes.reason = "";
  if (name === "reason" && value) changes.status = "";
  if (name !== "text") change(changes);
}

// How each view was left. At first one is unfiltered, so that it shows as many as its tab says.
const left = {};

function openView(view) {
  left[state.view] = Object.fromEntries([...FILTERS, "sort", "show"].map((n) => [n, state[n]]));
  const show = VIEWS[view].show ?? (VIEWS[state.view].show ? "face" : state.show);
  const next = { ...noFilters(), sort: "added", show, ...left[view], view };
  if (view === "errors") {
    const doubted = Object.keys(known.counts?.errors ?? {});
    const choices = [next.attribute, workingAttribute(), ...doubted];
    next.attribute = choices.find((name) => doubted.includes(name)) ?? "";
  }
  next.label = state.view === "errors" ? state.label : workingAttribute();
  const { teachable } = known.corpus;
  if (view === "teach" && !teachable[next.label]) next.label = Object.keys(teachable)[0] ?? "";
  change(next);
}

export function stepView(steps) {
  const views = Object.keys(VIEWS);
  openView(views.at((views.indexOf(state.view) + steps) % views.length));
}

export function clearFilters() {
  field("text").value = "";
  change({ ...noFilters(), attribute: state.view === "errors" ? state.attribute : "" });
}

export function resize(steps) {
  $("#size").stepUp(steps);
  change({ size: $("#size").value }, { replace: true });
}

export function nextMode() {
  if ($("#modes").hidden) return;
  const modes = $$("#modes button").map((mode) => mode.dataset.show);
  change({ show: modes[(modes.indexOf(state.show) + 1) % modes.length] }, { replace: true });
}

let typing;
field("text").oninput = ({ target }) => {
  clearTimeout(typing);
  const search = () => change({ text: target.value }, { replace: !!state.text });
  typing = setTimeout(search, TYPING_PAUSE_MS);
};
$("#filters").onchange = filterChanged;
$("#clear-filters").onclick = clearFilters;
$("#show-filters").onclick = ({ target }) => (target.ariaExpanded = target.ariaExpanded !== "true");
$("#sort").onchange = ({ target }) => change({ sort: target.value });
$("#size").oninput = () => resize(0);
$("#working").onchange = ({ target }) => change({ label: target.value }, { replace: true });
for (const [view, { title }] of Object.entries(VIEWS)) {
  const tab = element("button", { onclick: () => openView(view) }, `${title} `, element("small"));
  tab.dataset.view = view;
  $("#views").append(tab);
}
for (const mode of $$("#modes button")) {
  mode.onclick = () => change({ show: mode.dataset.show }, { replace: true });
}
on("state", draw);
on("known", draw);
