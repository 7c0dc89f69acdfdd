// A button and a key for each class. Many classes get a box that narrows them as one types.

import { h, isTyping, put } from "./dom.js";
import { className, colourOf, state } from "./state.js";

export const KEYS = "1234567890";

/** The class that a key stands for. On some keyboards the digits need Shift, so their place counts too. */
export function classFor(event) {
  const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  return digit && state.project.classes[KEYS.indexOf(digit)];
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[_-]/g, " ");

function matching(classes, typed) {
  const wanted = folded(typed).trim();
  const rank = (name) => (folded(name) === wanted ? 0 : folded(name).startsWith(wanted) ? 1 : 2);
  const words = wanted.split(/\s+/);
  return classes.filter((name) => words.every((word) => folded(name).includes(word))).sort((a, b) => rank(a) - rank(b));
}

export function picker(choose) {
  const { classes } = state.project;
  const choices = h("div.choices", { role: "group", "aria-label": "Classes" });
  const box = classes.length > KEYS.length && h("input", {
    type: "search", placeholder: `Type to find one of ${classes.length} classes`,
    "aria-label": "Find a class", autocomplete: "off", oninput: () => show(0), onkeydown: steer,
  });
  // Where names start with digits, a digit in the box is the start of a name.
  const keysWork = !box || !classes.some((name) => /^\d/.test(name));
  let shown, active;

  function show(index) {
    const typed = box && box.value.trim();
    shown = typed ? matching(classes, typed) : classes;
    active = Math.max(0, Math.min(index, shown.length - 1));
    put(choices, shown.map((name, n) =>
      h(`button.choice${typed && n === active ? ".active" : ""}`,
        { type: "button", "--colour": colourOf(name), title: name, onclick: () => pick(name) },
        className(name), !typed && keysWork && KEYS[n] && h("kbd", { "aria-hidden": "true" }, KEYS[n]))),
      !shown.length && h("p.note", "No class has that name."));
    choices.querySelector(".active")?.scrollIntoView({ block: "nearest" });
  }

  function pick(name) {
    if (box && box.value) {
      box.value = "";
      show(0);
    }
    choose(name);
    focus();
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!box.value.trim() || event.isComposing) return;
    if (step) show(active + step);
    else if (event.key === "Enter" && shown.length) pick(shown[active]);
    else return;
    event.preventDefault();
  }

  /** Not on a touch screen, where it would bring up the keyboard. */
  function focus() {
    if (box && matchMedia("(pointer: fine)").matches) box.focus();
  }

  /** Whether a key is free to be a shortcut: the box takes letters, and everything once it has some. */
  const isFree = (event) => !isTyping(event) || (event.target === box && !box.value && !/^\p{L}$/u.test(event.key));

  function handleKey(event) {
    const name = isFree(event) && (keysWork || event.target !== box) && classFor(event);
    if (name) pick(name);
    return Boolean(name);
  }

  show(0);
  return { element: h(`div.picker${box ? ".many" : ""}`, box, choices), hasBox: Boolean(box), focus, isFree, handleKey };
}
