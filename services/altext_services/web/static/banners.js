// What needs saying on every page: labels that are not saved, a server or bus that is gone, and indexing.

import { bar, h, put } from "./dom.js";
import { counted, percent } from "./format.js";
import { discardRefused, flush, isRefused, outbox, unsaved } from "./outbox.js";
import { state } from "./state.js";

export function showBanners() {
  const { project, failure } = state;
  const trouble = failure?.message ?? project?.trouble;
  const indexing = project?.indexing?.total && project.indexing.done / project.indexing.total;
  const fresh = put(h("div"),
    outbox.failure
      ? h("div.banner.bad", { role: "alert" },
        h("span", h("strong", `${counted(unsaved().length, "label is", "labels are")} not saved. `), outbox.failure.message),
        h("button", { onclick: flush }, "Retry"), isRefused() && h("button", { onclick: discardRefused }, "Discard it"))
      : project && trouble && h("div.banner.bad", { role: "alert" }, trouble),
    indexing > 0 && h("div.banner", `Indexing the reviews: ${percent(indexing)}. Search covers those so far.`, bar(indexing)));
  const banners = document.getElementById("banners");
  if (!fresh.isEqualNode(banners.firstChild)) put(banners, fresh);
}
