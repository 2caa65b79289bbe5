// The teaching view: a screen of guesses to flip, and test faces to answer. Nothing is stored
// until Enter, and then the whole screen is one step.

import { get, post } from "./api.js";
import { board, focusBoard, isReady, showFaces, showMessage, unanswered } from "./board.js";
import { $, button, count, element, setOptions, spaced, thousands, toast } from "./dom.js";
import { showStanding } from "./standing.js";
import { change, emit, known, noFilters, on, state, workingAttribute } from "./state.js";

const PROGRESS_MS = 250;
const NOTHING_LEFT = {
  learn: ["Every face has an answer", "Train the model with T, or add more faces to the corpus."],
  test: ["No test face to ask about", "They come once there is a model, until all have an answer."],
  check: ["No likely slips", "The model strongly contradicts none of your answers."],
};

// The attribute and the kind of screen being shown. A reply that comes for another is dropped.
let lesson = null;
// The screens that were confirmed on this page, for Z.
const done = [];
let isBusy = false;
let isTraining = false;

const path = (own, rest = "") => `lessons/${encodeURIComponent(own.attribute)}${rest}`;
const pause = () => new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));

// One change at a time, so that a second Enter cannot confirm a screen twice.
const alone = (work) => async (argument) => {
  if (isBusy || !lesson) return;
  isBusy = true;
  try {
    await work(argument);
  } finally {
    isBusy = false;
    $("#teach-undo").disabled = !done.length;
  }
};

function stand(own, standing) {
  if (own !== lesson) return;
  own.standing = standing;
  showStanding(standing, { isTraining, kind: own.kind });
}

const refreshStanding = async (own = lesson) =>
  own?.standing && stand(own, await get(path(own, "/standing")));

async function nextScreen(own, kind) {
  const { faces, standing } = await post(path(own, "/screen"), { kind });
  if (own !== lesson) return;
  if (!faces.length && kind !== "learn") {
    if (own.kind === kind) return nextScreen(own, "learn");
    return toast(NOTHING_LEFT[kind].join(". "));
  }
  own.kind = kind;
  stand(own, standing);
  if (faces.length) return showFaces(faces, captionOf(own));
  if (!standing.reading) return showMessage(...NOTHING_LEFT.learn);
  showMessage("Measuring more faces", element("progress"));
  await pause();
  if (own === lesson) await nextScreen(own, kind);
}

function captionOf({ kind, standing }) {
  if (kind === "check") return "Your answers that the model strongly contradicts. Flip the slips.";
  if (standing.verdict) return "The model's guesses on hard faces. Many are wrong: flip those.";
  return "No model yet. Flip the faces that are marked wrongly, to give it examples.";
}

async function open(attribute) {
  const own = (lesson = { attribute, kind: "learn" });
  const [bar, text] = [element("progress"), element("p")];
  showStanding(null);
  showMessage("");
  try {
    let progress = await post(path(own));
    if (!progress.ready && own === lesson) showMessage("Measuring faces", [bar, text]);
    while (!progress.ready && !progress.error && own === lesson) {
      if (progress.total) {
        Object.assign(bar, { max: progress.total, value: progress.done });
        text.textContent = `${thousands(progress.done)} of ${thousands(progress.total)}. The measures are saved, so only the first time is slow.`;
      }
      await pause();
      progress = await get(path(own));
    }
    if (progress.error) throw new Error(progress.error);
    if (own === lesson) await nextScreen(own, "learn");
  } catch (error) {
    if (own !== lesson) return;
    const again = button("Try again", () => open(attribute));
    showMessage(`${spaced(attribute)} cannot be taught now`, [
      element("p", {}, error.message),
      again,
    ]);
  }
}

export const confirm = alone(async () => {
  if (!isReady()) return;
  const open = unanswered();
  if (open) return toast(`Answer the ${count(open, "test face")} first: Y, N, or U if you can't tell.`);
  const [own, { faces, caption }] = [lesson, board];
  const asked = faces.filter((face) => !face.isGone);
  if (asked.length) {
    const answers = Object.fromEntries(asked.map((face) => [face.id, face.answer]));
    const { step, skipped } = await post(path(own, "/answers"), { answers });
    done.push({ step, faces, caption, attribute: own.attribute, kind: own.kind });
    const left = Object.keys(skipped).length;
    if (left) toast(`${count(left, "face")} had left the corpus, and got no label.`);
  }
  if (own !== lesson) return;
  board.faces = [];
  await nextScreen(own, own.kind).catch(() => open(own.attribute));
});

export const exclude = alone(async () => {
  const { faces, caption, cursor } = board;
  const face = faces[cursor];
  if (!face || face.isGone) return;
  const { step } = await post("exclude", { ids: [face.id] });
  done.push({ step, faces, caption, face, attribute: lesson.attribute, kind: lesson.kind });
  face.isGone = true;
  emit("board");
  toast("Excluded from the corpus. Z brings it back.");
});

// The screen comes back as it was answered, so that one slip costs one flip.
export const undo = alone(async () => {
  const last = done.at(-1);
  if (last?.attribute !== lesson.attribute)
    return toast("No screen of this attribute to undo. History has the earlier steps.");
  const own = lesson;
  const { summary } = await post(`undo/${done.pop().step}`);
  toast(`Undone: ${spaced(summary)}.`);
  if (own !== lesson) return;
  if (last.face) last.face.isGone = false;
  own.kind = last.kind;
  showFaces(last.faces, last.caption);
  await refreshStanding(own);
});

// The same key goes there and back.
export const toggle = alone(async (kind) => {
  if (lesson.standing) await nextScreen(lesson, lesson.kind === kind ? "learn" : kind);
});

export async function train() {
  if (isTraining || !lesson?.standing) return;
  const own = lesson;
  const { yes, no, fewest_to_train: fewest } = own.standing;
  if (!own.standing.can_train)
    return toast(`Training takes ${fewest} yes and ${fewest} no. So far: ${yes} and ${no}.`);
  isTraining = true;
  stand(own, own.standing);
  try {
    const { run, skipped } = await post("train");
    toast(skipped[own.attribute] ?? `Trained, and kept as run ${run}.`);
  } finally {
    isTraining = false;
    await refreshStanding();
  }
}

export function define() {
  $("#define form").reset();
  $("#define-error").textContent = "";
  $("#define").showModal();
}

$("#define form").onsubmit = async (event) => {
  event.preventDefault();
  try {
    const { name } = await post("attributes", Object.fromEntries(new FormData(event.target)));
    known.corpus = await get("corpus");
    $("#define").close();
    change({ label: name });
    focusBoard();
  } catch (error) {
    $("#define-error").textContent = error.message;
  }
};

function draw() {
  if (state.view !== "teach") return (lesson = null);
  const { teachable, attributes } = known.corpus;
  const attribute = workingAttribute();
  const names = Object.keys(attributes).filter((name) => teachable[name] || name === attribute);
  setOptions(
    $("#taught"),
    names.map((name) => [name, spaced(name)]),
    attribute,
  );
  $("#lesson-question").textContent = teachable[attribute] ?? "";
  $("#lesson-definition").textContent = attributes[attribute] ?? "";
  if (attribute && lesson?.attribute !== attribute) open(attribute);
}

$("#taught").onchange = ({ target }) => change({ label: target.value }, { replace: true });
$("#teach-new").onclick = define;
$("#teach-confirm").onclick = confirm;
$("#teach-undo").onclick = undo;
$("#teach-train").onclick = train;
$("#teach-test").onclick = () => toggle("test");
$("#teach-check").onclick = () => toggle("check");
$("#teach-pick").onclick = () =>
  change({ ...noFilters(), view: "faces", show: "eyes", label: lesson.attribute });
on("state", draw);
on("known", draw);
on("decided", () => refreshStanding());
