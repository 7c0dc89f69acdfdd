// What all pages share: the project, and the person at this browser.

import { credentials, get } from "./api.js";
import { ask, h } from "./dom.js";

const COLOURS = 8;

export const state = {
  project: null,
  failure: null,
  name: localStorage.getItem("altext:name"),
  /** Tells this tab from the same person's others. */
  holder: crypto.getRandomValues(new Uint32Array(3)).join("-"),
};

const events = new EventTarget();
export const announce = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));
export const on = (kind, signal, listener) =>
  events.addEventListener(kind, (event) => listener(event.detail), { signal });

const schemeOf = (project) => JSON.stringify([project?.classes, project?.renamed, project?.guidelines]);
let latest = 0;

export function setProject(project) {
  const changed = schemeOf(project) !== schemeOf(state.project);
  latest += 1;
  Object.assign(state, { project, failure: null });
  credentials.project = project.identity;
  if (changed) announce("scheme");
  announce("project");
}

export async function loadProject() {
  const asked = latest;
  try {
    const project = await get("project");
    // An answer that was on its way during a change would undo it.
    if (asked === latest) setProject(project);
  } catch (error) {
    state.failure = error;
    announce("project");
  }
}

export const colourOf = (name) => `var(--class-${Math.max(0, state.project.classes.indexOf(name)) % COLOURS})`;

export const className = (name) => h("span.class", { "--colour": colourOf(name) }, h("bdi", name));

export function nameField() {
  const field = h("input", { required: true, maxlength: 60, pattern: ".*\\S.*", autocomplete: "nickname" });
  field.value = state.name ?? "";
  function save() {
    localStorage.setItem("altext:name", (state.name = field.value.trim()));
    announce("name");
  }
  return { label: h("label.field", "Your name", field), field, save };
}

export function askName() {
  const { label, save } = nameField();
  ask("Who is labeling?", "Save", save, label);
}
