// Starts the page, and shows the part of it that the address names.

import { rememberToken } from "./api.js";
import { showBanners } from "./banners.js";
import { empty, every, form, h, put } from "./dom.js";
import { resume } from "./outbox.js";
import { classesPage } from "./pages/classes.js";
import { dashboardPage } from "./pages/dashboard.js";
import { labelPage } from "./pages/label.js";
import { referencePage } from "./pages/reference.js";
import { reviewPage } from "./pages/review.js";
import { searchPage } from "./pages/search.js";
import { askName, loadProject, nameField, on, state } from "./state.js";

const PAGES = new Map([
  ["label", { draw: labelPage, needsName: true }],
  ["search", { draw: searchPage, needsName: true }],
  ["review", { draw: reviewPage, needsName: true }],
  ["classes", { draw: classesPage }],
  ["dashboard", { draw: dashboardPage }],
  ["api", { draw: referencePage }],
]);

const byId = (id) => document.getElementById(id);
let leaving = new AbortController();
let shown, resumed;

function gate(title, words, { label, field, save }, action) {
  queueMicrotask(() => field.focus());
  return form("form.panel.gate.stack", save, h("h1", title), h("p.lead", words), label, h("button.primary", action));
}

function tokenGate() {
  const field = h("input", { type: "password", required: true, autocomplete: "off" });
  async function save() {
    rememberToken(field.value);
    await loadProject();
    if (state.failure) throw new Error(state.failure.status === 401 ? "That is not the token." : state.failure.message);
  }
  const words = "It is in the address that altext printed when it started, or in ALTEXT_TOKEN.";
  return gate("This project needs its token", words, { label: h("label.field", "Token", field), field, save }, "Open");
}

/** What stands between the visitor and the pages, if anything does. */
const obstacle = () => (state.failure?.status === 401 ? "token" : state.project ? null : (state.failure?.message ?? "Loading…"));

function route() {
  if (location.hash.startsWith("#token=")) {
    rememberToken(decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", location.pathname);
  }
  const [wanted, search] = location.hash.slice("#/".length).split("?");
  const name = PAGES.has(wanted) ? wanted : "label";
  const { draw, needsName } = PAGES.get(name);
  leaving.abort();
  leaving = new AbortController();
  shown = obstacle();
  for (const link of document.querySelectorAll(".top nav a")) {
    link.setAttribute("aria-current", link.hash === `#/${name}` ? "page" : "false");
    if (link.hash === `#/${name}`) document.title = `${link.textContent} · ${state.project?.project ?? "altext"}`;
  }
  Object.assign(byId("person"), { textContent: state.name, hidden: !state.name });
  byId("project").textContent = state.project?.project ?? "";
  byId("page").focus({ preventScroll: true });
  put(byId("page"),
    shown === "token" ? tokenGate()
    : shown ? empty(shown, state.failure && h("p", "This page keeps trying."))
    : needsName && !state.name
      ? gate("Welcome", "Your name goes with your labels, so that you can find and correct them.", nameField(), "Start labeling")
      : draw(leaving.signal, new URLSearchParams(search)));
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("altext:theme") ?? "";
}

byId("theme").addEventListener("click", () => {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  if (localStorage.getItem("altext:theme") === other) localStorage.removeItem("altext:theme");
  else localStorage.setItem("altext:theme", other);
  applyTheme();
});
byId("person").addEventListener("click", askName);
addEventListener("hashchange", route);
on("name", undefined, route);
on("outbox", undefined, showBanners);
on("project", undefined, () => {
  if (state.project && !resumed) (resumed = true), resume();
  if (obstacle() !== shown) route();
  showBanners();
});

applyTheme();
route();
every(1500, undefined, loadProject);
