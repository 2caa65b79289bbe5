// Building the page's elements. Text only ever goes in as text, so markup in a title stays inert.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export const button = (text, onclick, more) => element("button", { onclick, ...more }, text);
export const row = (cells, className = "") =>
  element(
    "tr",
    { className },
    cells.map((cell) => element("td", {}, cell)),
  );

export const thousands = (number) => number.toLocaleString("en");
export const count = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const localTime = (utc) =>
  new Date(utc).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

// Each option is a value and its text. An unchanged list is left alone, since it may be open.
export function setOptions(select, options, value) {
  const stamp = JSON.stringify(options);
  if (select.stamp !== stamp) select.replaceChildren(...options.map(([v, t]) => new Option(t, v)));
  select.stamp = stamp;
  if (select.value !== value) select.value = value;
}

let fading;

export function toast(text, isError = false) {
  const box = $("#toast");
  // Whatever is outside a modal dialog lies under its backdrop.
  ($$("dialog[open]").at(-1) ?? document.body).append(box);
  Object.assign(box, { textContent: text, className: isError ? "error" : "", hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), isError ? 9000 : 2500 + 30 * text.length);
}

// Resolves to whether the user agreed. With no verb, it only tells.
export function ask(title, content, verb) {
  const dialog = $("#question");
  $("#question-title").textContent = title;
  $("#question-text").replaceChildren(...content);
  Object.assign($("#agree"), {
    textContent: verb,
    hidden: !verb,
    onclick: () => dialog.close("yes"),
  });
  $("#decline").textContent = verb ? "Cancel" : "Close";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
