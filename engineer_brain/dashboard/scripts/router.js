// The address after `#/` names the view, so that links, Back and reloading work.

let shownView = null;

function currentRoute() {
  return location.hash.slice(2) || "overview";
}

async function showView({ stay = false } = {}) {
  const main = document.getElementById("view");
  const view = currentRoute().split("?")[0];
  const [isFirst, focused] = [shownView === null, document.activeElement.id];
  const listScroll = document.querySelector(".entries")?.scrollTop;
  shownView = view;
  document.getElementById("evidence").close();
  for (const link of document.querySelectorAll("[data-views]")) {
    const isCurrent = link.dataset.views.split(" ").includes(view);
    link.setAttribute("aria-current", isCurrent && "page");
    if (isCurrent) document.title = `${link.textContent} · engineer-brain`;
  }
  if (!(await load(main, currentRoute(), { keep: stay })) || isFirst) return;
  document.querySelector(".entries")?.scrollTo(0, listScroll);
  const opened = stay ? null : main.querySelector("[data-focus]");
  (opened ?? document.getElementById(focused) ?? main).focus({ preventScroll: true });
  if (!stay) scrollTo(0, 0);
}

addEventListener("DOMContentLoaded", () => showView());
addEventListener("hashchange", () => showView());
on("click", "#skip", () => document.getElementById("view").focus());
on("change", "[data-navigate]", (select) => (location.hash = select.value));
on("click", "[data-print]", () => print());
