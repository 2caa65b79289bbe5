// The teaching view's panel: the live figure, what to do next, and the kept model.

import { $, count, element, thousands } from "./dom.js";

// The half-width, in balanced accuracy, that the advice on more test faces aims at.
const TIGHT = 0.05;

const percent = (share) => `${Math.round(100 * share)}%`;
const span = ([low, high]) => `${Math.round(100 * low)} to ${percent(high)}`;
const roughly = (number) => thousands(Math.ceil(number / 10) * 10);

function figure(name, meaning, value, interval, from) {
  const scale = element("div", { className: "scale" });
  const place = (share) => (100 * Math.max(share - from, 0)) / (1 - from);
  if (interval) {
    const [range, mark] = [element("i"), element("b")];
    range.style.left = `${place(interval[0])}%`;
    range.style.right = `${100 - place(interval[1])}%`;
    mark.style.left = `${place(value)}%`;
    scale.append(range, mark);
  }
  return element(
    "div",
    { className: "figure", title: meaning },
    element("span", {}, name),
    element("strong", {}, interval ? percent(value) : "–"),
    scale,
    element("small", {}, interval ? `95% interval: ${span(interval)}` : "Not measured yet"),
  );
}

// While faces are still being read, more of both kinds may come.
function advice(standing) {
  const { needs_examples: examples, verdict, kept, yes, no, reading } = standing;
  const canLearn = reading || standing.to_learn > 0;
  if (canLearn && !verdict?.levelled) {
    if (examples)
      return ["Give it examples", `It starts to learn from ${examples} more marked yes.`];
    if (!verdict) return ["Give it examples", "It needs a few faces that are marked no."];
    return ["Still learning", "More screens will make the model better."];
  }
  const isKept = kept?.yes === yes && kept?.no === no;
  const steps = [
    standing.can_train && !isKept ? "Press T to train the model and keep it." : "",
    verdict?.levelled ? "" : "To make it better, add more faces to the corpus.",
    verdict ? adviceOnTests(standing) : "",
  ];
  return [
    verdict?.levelled ? "More answers have stopped helping" : "No face is left to learn from",
    steps.join(" ").trim() || "You are done.",
  ];
}

function adviceOnTests({ verdict, accuracy, tests, reading, to_test: left }) {
  const reach = accuracy ? (accuracy.interval[1] - accuracy.interval[0]) / 2 : 0;
  if (!verdict.needs_tests && reach <= 1.1 * TIGHT) return "";
  const more = verdict.needs_tests || tests * ((reach / TIGHT) ** 2 - 1);
  const aim = verdict.needs_tests ? "judge it" : "narrow the accuracy to ±5 points";
  const wanted = `It takes about ${roughly(more)} more test faces to ${aim}`;
  if (reading || left >= more) return `${wanted}: M.`;
  return `${wanted}, and the corpus has ${left ? `only ${thousands(left)}: M` : "none left"}.`;
}

function keptModel({ accuracy, verdict, rule, yes, no }) {
  const figures = accuracy
    ? [`accuracy ${percent(accuracy.balanced_accuracy)} (${span(accuracy.interval)})`]
    : [];
  if (accuracy?.precision_interval)
    figures.push(`precision ${percent(accuracy.precision)} (${span(accuracy.precision_interval)})`);
  return [
    element("strong", {}, `Kept model: ${verdict.stage}`),
    [`From ${count(yes + no, "label")}`, ...figures].join(", ") + ". ",
    verdict.stage === "usable" ? "" : rule,
  ];
}

export function showStanding(standing, { isTraining, kind } = {}) {
  $("#standing").ariaBusy = !standing;
  if (!standing) return;
  const { accuracy, verdict, yes, no, tests, slips, kept } = standing;
  $("#figures").replaceChildren(
    figure(
      "Balanced accuracy",
      "The mean of the shares that it gets right among the faces with the attribute, and among those without. Chance is 50%.",
      accuracy?.balanced_accuracy,
      accuracy?.interval,
      0.5,
    ),
    figure(
      "Precision",
      "Of the faces in general that it calls yes, the share that have the attribute.",
      accuracy?.precision,
      accuracy?.precision_interval,
      0,
    ),
  );
  $("#tally").textContent =
    `Learnt from ${thousands(yes)} yes and ${thousands(no)} no. Tested on ${count(tests, "face")}.`;
  const [title, text] = advice(standing);
  $("#advice").replaceChildren(element("strong", {}, title), text);
  $("#advice").classList.toggle("levelled", !!verdict?.levelled);
  $("#kept").replaceChildren(...(kept ? keptModel(kept) : []));
  $("#teach-pick").hidden = !standing.needs_examples;
  $("#teach-train").firstChild.textContent = isTraining ? "Training… " : "Train and keep ";
  $("#teach-train").disabled = isTraining || !standing.can_train;
  $("#teach-test").disabled = !verdict;
  $("#teach-test").ariaPressed = kind === "test";
  $("#teach-check").firstChild.textContent = `Check ${count(slips, "likely slip")} `;
  $("#teach-check").hidden = !slips && kind !== "check";
  $("#teach-check").ariaPressed = kind === "check";
}
