// Labels on their way to the bus. They wait in the browser's storage, so closing the tab loses none.

import { send } from "./api.js";
import { announce, state } from "./state.js";

const RETRY_MILLISECONDS = 4000;

/** Each parcel is a list of labels. They go one at a time, since an annotator's latest word stands. */
let parcels = [];
let timer;
export const outbox = { sending: false, failure: null };

const prefix = () => `altext:outbox:${state.project.identity}:`;

function store() {
  if (parcels.length) localStorage.setItem(prefix() + state.holder, JSON.stringify(parcels));
  else localStorage.removeItem(prefix() + state.holder);
  announce("outbox");
}

export const unsaved = () => parcels.flat();

/** Sending it again will not help: the label itself is refused. */
export const isRefused = () => [400, 404, 413, 422].includes(outbox.failure?.status);

export function save(labels) {
  parcels.push(labels.map((label) => ({ ...label, annotator: state.name })));
  store();
  if (!outbox.failure) flush();
}

export async function flush() {
  if (outbox.sending) return;
  outbox.sending = true;
  clearTimeout(timer);
  try {
    while (parcels.length) {
      const body = { labels: parcels[0], holder: state.holder };
      const { saved } = await send("POST", "labels", body, { keepalive: true });
      const labels = parcels.shift();
      outbox.failure = null;
      store();
      announce("saved", { labels, saved });
    }
  } catch (error) {
    outbox.failure = error;
    if (!isRefused()) timer = setTimeout(flush, RETRY_MILLISECONDS);
  }
  outbox.sending = false;
  announce("outbox");
}

export function discardRefused() {
  parcels.shift();
  outbox.failure = null;
  store();
  flush();
}

/** Take over what earlier tabs left unsent. */
export function resume() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()));
  parcels = keys.flatMap((key) => JSON.parse(localStorage.getItem(key)));
  store();
  keys.forEach((key) => localStorage.removeItem(key));
  flush();
}
