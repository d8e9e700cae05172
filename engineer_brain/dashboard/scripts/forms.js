// Capture, approve, reject and refresh. What was typed stays in its field unless it was saved.

function toast(html) {
  document.getElementById("toast-body").innerHTML = html;
}

async function act(action, fields, button) {
  if (button.getAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  const { ok, html } = await ask(`/do/${action}`, fields);
  toast(html);
  if (ok) await Promise.all([showView({ stay: true }), showStamp()]);
  button.removeAttribute("aria-disabled");
}

on("submit", "[data-action]", (form, event) => {
  event.preventDefault();
  act(form.dataset.action, Object.fromEntries(new FormData(form)), form.querySelector("button"));
});
on("click", "#refresh", (button) => act("refresh", {}, button));
on("click", "#toast .close", () => toast(""));
addEventListener("hashchange", () => toast(""));
