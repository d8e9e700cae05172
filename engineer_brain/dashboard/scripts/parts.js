// Puts parts of the page in place. `fetchPart` is in server.js, or for an export in embedded.js.

const SPINNER_AFTER_MS = 200;
const wanted = new WeakMap();

function on(type, selector, handle) {
  addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

function failure(cause, fix) {
  const holder = document.createElement("div");
  holder.append(document.getElementById("failure").content.cloneNode(true));
  holder.querySelector(".cause").textContent = cause;
  holder.querySelector(".fix").textContent = fix;
  return { ok: false, html: holder.innerHTML };
}

// Resolves to false if a later call has taken the target over. With `keep`, what it holds stays while waiting.
async function load(target, name, { keep = false } = {}) {
  const request = {};
  wanted.set(target, request);
  target.dataset.load = name;
  target.setAttribute("aria-busy", "true");
  const spinner = setTimeout(() => {
    if (!keep && wanted.get(target) === request) target.innerHTML = document.getElementById("loading").innerHTML;
  }, SPINNER_AFTER_MS);
  const { html } = await fetchPart(name);
  clearTimeout(spinner);
  if (wanted.get(target) !== request) return false;
  target.innerHTML = html;
  target.removeAttribute("aria-busy");
  for (const slot of target.querySelectorAll("[data-load]")) load(slot, slot.dataset.load, { keep: true });
  for (const calendar of target.querySelectorAll(".calendar")) calendar.scrollLeft = calendar.scrollWidth;
  dispatchEvent(new Event("partloaded"));
  for (const field of target.querySelectorAll(".highlights [data-draft]")) {
    if (field.value !== field.defaultValue) field.closest("details").open = true; // typed, and not yet saved
  }
  return true;
}

on("click", "[data-retry]", (button) => {
  for (const failed of button.closest("main, dialog").querySelectorAll(".failure")) {
    const target = failed.closest("[data-load]");
    load(target, target.dataset.load);
  }
});
