// The address after `#/` names the view, so that links, Back and reloading work.

let shownView = null;

function currentRoute() {
  return location.hash.slice(2) || "overview";
}

function currentQuery() {
  return new URLSearchParams(currentRoute().split("?")[1]);
}

// Sets values in the address, or removes the empty ones, without showing the view again.
function setInAddress(values) {
  const query = currentQuery();
  for (const [name, value] of Object.entries(values)) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  history.replaceState(null, "", `#/${currentRoute().split("?")[0]}?${query}`.replace(/\?$/, ""));
}

// Scrolls to the heading, block or card that `anchor` names, and returns whether there is one.
function showAnchor(within, anchor) {
  const places = [...within.querySelectorAll(`[data-anchor="${CSS.escape(anchor)}"]`)];
  const place = places.find((each) => !each.closest(".embed")) ?? places[0];
  if (!place) return false;
  document.querySelector(".arrived")?.classList.remove("arrived");
  place.closest("details")?.setAttribute("open", "");
  place.classList.add("arrived");
  place.scrollIntoView();
  return true;
}

async function showView({ stay = false } = {}) {
  const main = document.getElementById("view");
  const view = currentRoute().split("?")[0];
  const [isFirst, focused] = [shownView === null, document.activeElement.id];
  const listScroll = document.querySelector(".entries")?.scrollTop;
  const unfolded = stay ? [...main.querySelectorAll("details[id][open]")] : [];
  shownView = view;
  document.getElementById("evidence").close();
  for (const link of document.querySelectorAll("[data-views]")) {
    const isCurrent = link.dataset.views.split(" ").includes(view);
    link.setAttribute("aria-current", isCurrent && "page");
    if (isCurrent) document.title = `${link.textContent} · engineer-brain`;
  }
  if (!(await load(main, currentRoute(), { keep: stay }))) return;
  for (const { id } of unfolded) document.getElementById(id)?.setAttribute("open", "");
  if (listScroll) document.querySelector(".entries")?.scrollTo(0, listScroll);
  const opened = stay ? null : main.querySelector("[data-focus]");
  if (!isFirst) (opened ?? document.getElementById(focused) ?? main).focus({ preventScroll: true });
  if (!stay && !showAnchor(main, currentQuery().get("at") ?? "")) scrollTo(0, 0);
}

addEventListener("DOMContentLoaded", () => showView());
addEventListener("hashchange", () => showView());
on("click", "#skip", () => document.getElementById("view").focus());
on("change", "[data-navigate]", (select) => (location.hash = select.value));
on("click", "[data-print]", () => print());
