import { send } from "../api.js";
import { ask, form, h, put } from "../dom.js";
import { KEYS } from "../picker.js";
import { className, on, setProject, state } from "../state.js";

const change = async (action, name, to) => setProject(await send("POST", "classes", { action, name, to }));

const nameInput = (attributes) => h("input", { required: true, maxlength: 200, pattern: ".*\\S.*", ...attributes });

export function guidelineParagraphs() {
  const { guidelines } = state.project;
  if (!guidelines) return h("p.note", "None yet. A line on each class helps everybody to label alike.");
  return guidelines.split(/\n\s*\n/).map((paragraph) => h("p", paragraph));
}

export function editGuidelines() {
  const text = h("textarea", { rows: 12, maxlength: 20000, dir: "auto", "aria-label": "Guidelines" }, state.project.guidelines);
  const store = async () => setProject(await send("PUT", "guidelines", { guidelines: text.value.trim() }));
  ask("Guidelines", "Save", store, h("p.note", "Everybody sees these beside each review."), text);
}

function rename(name) {
  const field = nameInput({ value: name });
  ask("Rename a class", "Rename", () => field.value.trim() !== name && change("rename", name, field.value),
    h("label.field", "New name", field), h("p.note", "Its labels keep counting, under the new name."));
  field.select();
}

function merge(name) {
  const others = state.project.classes.filter((other) => other !== name);
  const into = h("select", others.map((other) => h("option", { value: other }, other)));
  ask("Merge two classes", "Merge", () => change("merge", name, into.value),
    h("label.field", h("span", "Merge ", className(name), " into"), into),
    h("p.note", "Its labels will count for that class. None is lost, and the merge can be undone."));
}

function restore(name, now) {
  ask("Restore a class", "Restore", () => change("restore", name),
    h("p", "The labels that were given as ", h("strong", name), " will be a class of their own, apart from ", className(now), "."));
}

export function classesPage(signal) {
  const classes = h("ul.lines");
  const former = h("section.panel");
  const guidelines = h("div.guidelines", { dir: "auto" });
  const field = nameInput({ placeholder: "A new class", "aria-label": "A new class" });
  const button = (words, name, onclick) => h("button.quiet", { "aria-label": `${words} ${name}`, onclick }, words);

  function show() {
    const { project } = state;
    put(classes,
      project.classes.map((name, n) => h("li", className(name), KEYS[n] && h("kbd", KEYS[n]),
        h("span.row.end", button("Rename", name, () => rename(name)),
          project.classes.length > 2 && button("Merge", name, () => merge(name))))),
      !project.classes.length && h("li.note", "There are none yet. Add two or more to start labeling."));
    const renamed = Object.entries(project.renamed);
    former.hidden = !renamed.length;
    put(former, h("h2", "Former names"), h("ul.lines", renamed.map(([name, now]) =>
      h("li", h("bdi", name), h("span.note", "counts as"), className(now),
        h("span.row.end", button("Restore", name, () => restore(name, now)))))));
    put(guidelines, guidelineParagraphs());
  }

  async function add() {
    await change("add", field.value);
    field.value = "";
  }

  on("scheme", signal, show);
  show();
  return h("div.narrow.stack.loose",
    h("div", h("h1", "Classes"), h("p.lead", "Changes reach everybody, and the learner, within seconds. No label is ever lost.")),
    h("section.panel", h("h2", "Classes"), classes, form("form.row.filters", add, field, h("button.primary", "Add"))),
    former,
    h("section.panel",
      h("div.row.spread", h("h2", "Guidelines"), h("button.link", { onclick: editGuidelines }, "Edit")), guidelines));
}
