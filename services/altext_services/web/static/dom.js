// Builds elements. Strings only ever become text nodes, so nothing that a user wrote can be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children, leaving out those that are null, false or empty. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** h("p.note", {title: "…"}, children). The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A review, in which <br /> is a line break and the words that start with one of `stems` are marked. */
export function reviewText(text, stems = []) {
  const plain = text.replace(/<br\s*\/?>/gi, "\n");
  if (!stems.length) return h("div.text", { dir: "auto" }, plain);
  const pattern = new RegExp(`(?<![a-z])((?:${stems.join("|")})[a-z]*)`, "giu");
  return h("div.text", { dir: "auto" }, plain.split(pattern).map((part, n) => (n % 2 ? h("mark", part) : part)));
}

export const empty = (title, ...rest) => h("div.empty", h("h2", title), rest);

export const bar = (share, colour) =>
  h("span.bar", { "--share": Math.min(1, share || 0), ...(colour && { "--colour": colour }) });

/** A form whose failure is shown beneath it, and which cannot be sent twice at once. */
export function form(selector, submit, ...children) {
  const problem = h("p.problem", { role: "alert" });
  let busy = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    problem.textContent = "";
    event.target.setAttribute("aria-busy", "true");
    try {
      await submit(event);
    } catch (error) {
      problem.textContent = error.message;
    }
    event.target.removeAttribute("aria-busy");
    busy = false;
  }
  return h(selector, { onsubmit }, children, problem);
}

/** A modal dialog. `content` is given the function that closes it. */
export function dialog(title, content) {
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() });
  const close = () => box.close();
  document.body.append(put(box, h("h2", title), content(close)));
  box.showModal();
  return box;
}

/** A dialog with one form, which closes when `submit` succeeds. */
export function ask(title, action, submit, ...fields) {
  return dialog(title, (close) =>
    form("form.stack", async () => close(await submit()), fields,
      h("div.row.end", h("button", { type: "button", onclick: close }, "Cancel"), h("button.primary", action))));
}

export const isTyping = (event) => event.target.matches("textarea, select, input:not([type=checkbox])");

/** Listen for keys that are meant for the page: not held down, not for the browser, not under a dialog. */
export function onKeys(signal, handle) {
  document.addEventListener("keydown", (event) => {
    const foreign = event.altKey || event.ctrlKey || event.metaKey || event.isComposing || event.repeat;
    if (!foreign && !event.defaultPrevented && !document.querySelector("dialog") && handle(event)) {
      event.preventDefault();
    }
  }, { signal });
}

/** Do `work` now and after each pause, while the tab is in view, until the signal ends it. */
export async function every(milliseconds, signal, work) {
  while (!signal?.aborted) {
    if (!document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}
