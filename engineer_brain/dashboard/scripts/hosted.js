// What `serve` adds to the page: the shell that works offline, the state of the remote, and signing out.

unreachable.cause = "Your server cannot be reached.";
unreachable.fix = "Nothing of yours is kept on this device, so try again when you are online.";

const homeView = document.querySelector("meta[name=home]").content;
if (!location.hash) history.replaceState(null, "", `#/${homeView}`);

const otherTabs = new BroadcastChannel("sign-out");

// The server asks for the same with Clear-Site-Data, which not every browser obeys.
async function leave() {
  document.body.hidden = true;
  try {
    localStorage.clear();
    sessionStorage.clear();
    for (const worker of await navigator.serviceWorker.getRegistrations()) await worker.unregister();
    for (const name of await caches.keys()) await caches.delete(name);
  } finally {
    location.replace("/");
  }
}

async function signOut() {
  const { ok, status } = await ask("/sign-out", {});
  if (!ok && status !== 401) return toast(failure("You are still signed in.", "Try again when you are online.").html);
  otherTabs.postMessage("");
  leave();
}

async function showRemote() {
  const { ok, html } = await ask("/remote");
  document.getElementById("remote").innerHTML = ok ? html : "";
}

otherTabs.addEventListener("message", leave);
addEventListener("signedout", leave);
addEventListener("online", () => document.querySelector("main [data-retry]")?.click());
addEventListener("DOMContentLoaded", showRemote);
addEventListener("hashchange", showRemote);
on("click", "#sign-out", signOut);
navigator.serviceWorker?.register("/worker.js").catch(() => {}); // without one, the page needs the network to open
