import { empty, every, h, onKeys, put, reviewText } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { Hand } from "../hand.js";
import { outbox, unsaved } from "../outbox.js";
import { picker } from "../picker.js";
import { className, on, state } from "../state.js";
import { editGuidelines, guidelineParagraphs } from "./classes.js";

const RENEW_MILLISECONDS = 20_000;
const AWAY_MILLISECONDS = 5 * 60_000;
// A key that was meant for a card which has just been taken away must not land on the next.
const SWAP_MILLISECONDS = 700;

let held, owner;
let savedHere = 0;

export function labelPage(signal) {
  if (owner !== state.name) [held, owner] = [new Hand(), state.name];
  const hand = held;
  const card = h("article.card", { tabindex: 0, "aria-label": "Review", "aria-live": "polite" });
  const guess = h("div.guess");
  const controls = h("div.controls");
  const status = h("p.status", { role: "status" });
  const guidelines = h("div.guidelines", { tabindex: 0, dir: "auto" });
  const figures = h("dl.figures");
  let classes, undoButton, guessButton, inView;
  let lastWords = [];
  let lastActive = Date.now();
  let lastRefill = 0;
  let swapped = 0;
  let paused = false;

  async function refill() {
    lastRefill = Date.now();
    if (paused || signal.aborted || state.project.classes.length < 2) return;
    if (await hand.refill()) {
      swapped = Date.now();
      lastWords = ["Somebody else has taken that review."];
    }
    show();
  }

  function act(step) {
    lastActive = Date.now();
    step();
    show();
    refill();
  }

  const answer = (word) => hand.cards.length && Date.now() - swapped > SWAP_MILLISECONDS && act(() => hand.answer(word));
  const undo = () => hand.past.length && act(() => ((paused = false), hand.undo()));
  const toggleGuess = () => act(() => (hand.withGuess = !hand.withGuess));

  function noCard() {
    const { classes, source, reviews, indexing } = state.project;
    const link = (page, words) => h("a.button", { href: `#/${page}` }, words);
    if (classes.length < 2) {
      return empty("Name your classes first", h("p", "Labeling takes two classes or more."), link("classes", "Add classes"));
    }
    if (paused) {
      return empty("Paused", h("p", "Your reviews went back to the queue while you were away."),
        h("button.primary", { onclick: () => act(() => (paused = false)) }, "Go on"));
    }
    if (hand.failure) return empty("No review could be fetched", h("p", hand.failure.message), h("p", "Trying again…"));
    if (hand.waiting === null || unsaved().length) return empty("Fetching a review…");
    if (hand.waiting) return empty("Others hold the rest", h("p", "A review that somebody leaves will appear here."));
    if (source && (indexing || !reviews)) return empty("Reading your file…");
    if (source) {
      return empty("All done", h("p", "Every review has been labelled or skipped."), link("dashboard", "Download the results"));
    }
    if (!reviews) {
      return empty("No reviews yet", h("p", "Send some with ", h("code", "altext produce FILE"), " or through the API."), link("api", "See the API"));
    }
    return empty("The queue is empty",
      h("p", "New queries appear here as reviews arrive, while ", h("code", "altext learn"), " runs."),
      link("search", "Search for reviews to label"));
  }

  function show() {
    const [current] = hand.cards;
    const content = current ?? noCard();
    // Redrawing the same thing would lose the reader's place.
    if (current ? current !== inView : !content.isEqualNode(card.firstChild)) {
      put(card, current ? reviewText(current.text) : content);
      card.scrollTop = 0;
      card.dataset.id = current?.id ?? "";
      inView = current;
    }
    controls.classList.toggle("idle", !current);
    undoButton.setAttribute("aria-disabled", String(!hand.past.length));
    guessButton.setAttribute("aria-pressed", String(hand.withGuess));
    put(guess, current && hand.withGuess && (current.guess
      ? ["The model guesses ", className(current.guess.label), ` ${percent(current.guess.probability)}`]
      : current.reason === "audit" ? "No guess: this review is an audit of the model's accuracy." : "No guess yet."));
    showProgress();
  }

  function showProgress() {
    const { labels, texts, source } = state.project;
    status.dataset.state = outbox.failure ? "failed" : unsaved().length ? "saving" : "saved";
    put(status, { failed: "Not saved", saving: "Saving…", saved: lastWords }[status.dataset.state]);
    put(figures, [
      ["Saved by you, this visit", number(savedHere)],
      ["Labelled in all", source ? `${number(labels)} of ${number(texts)}` : number(labels)],
      !source && hand.waiting !== null && ["In your queue", counted(hand.waiting, "review")],
    ].map((pair) => pair && [h("dt", pair[0]), h("dd", pair[1])]));
  }

  function showScheme() {
    classes = picker((label) => answer({ label }));
    const button = (words, key, onclick) =>
      h("button.quiet", { onclick: () => (onclick(), classes.focus()) }, words, key && h("kbd", { "aria-hidden": "true" }, key));
    undoButton = button("Undo", classes.hasBox ? "←" : "U", undo);
    guessButton = button("Guess", classes.hasBox ? "?" : "G", toggleGuess);
    const skipButton = button("Skip", classes.hasBox ? "→" : "S", () => answer({ skip: true }));
    put(controls, classes.element, h("div.row.actions", undoButton, skipButton, guessButton, status));
    put(guidelines, guidelineParagraphs());
    show();
    // With the focus on the card, the arrow keys scroll a long review.
    queueMicrotask(() => (classes.hasBox ? classes.focus() : card.focus()));
  }

  onKeys(signal, (event) => {
    const skip = () => answer({ skip: true });
    const shortcuts = { s: skip, arrowright: skip, u: undo, arrowleft: undo, g: toggleGuess, "?": toggleGuess };
    const action = classes.isFree(event) && shortcuts[event.key.toLowerCase()];
    if (action) return action(), true;
    if (classes.handleKey(event)) return true;
    // Any other letter starts the name of a class.
    if (/^[\p{L}/]$/u.test(event.key)) classes.focus();
    return event.key === "/" && classes.isFree(event);
  });
  on("scheme", signal, () => (showScheme(), refill()));
  on("project", signal, show);
  on("outbox", signal, show);
  on("saved", signal, ({ labels }) => {
    const { label, retract } = labels.at(-1);
    savedHere = Math.max(0, savedHere + (retract ? -1 : 1));
    lastWords = label ? ["Saved as ", className(label)] : [retract ? "Undone" : "Skipped"];
    if (hand.cards.length) show();
    else refill();
  });
  every(1000, signal, async () => {
    if (hand.cards.length && Date.now() - lastActive > AWAY_MILLISECONDS) {
      paused = true;
      await hand.release();
      show();
    } else if (hand.cards.length < 2 || Date.now() - lastRefill > RENEW_MILLISECONDS) {
      if (!hand.cards.length) lastActive = Date.now();
      await refill();
    }
  });
  card.addEventListener("scroll", () => (lastActive = Date.now()));
  addEventListener("pagehide", () => hand.release({ atOnce: true }), { signal });
  signal.addEventListener("abort", () => hand.release());

  showScheme();
  return h("div.labeling",
    h("h1.unseen", "Label"),
    h("section.desk", h("div.panel.sheet", card, guess), controls),
    h("aside",
      h("section.panel",
        h("div.row.spread", h("h2", "Guidelines"), h("button.link", { onclick: editGuidelines }, "Edit")), guidelines),
      h("section.panel.progress", h("h2", "Progress"), figures)));
}
