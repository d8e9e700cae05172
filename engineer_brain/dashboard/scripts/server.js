// Talks to the server. The launch token leaves the address bar at once, and travels in a header.

const given = new URLSearchParams(location.search).get("token");
if (given) history.replaceState(null, "", `/${location.hash}`);
stored("token", given ?? undefined);

const unreachable = { cause: "The dashboard has stopped.", fix: "Start it again, and open the address that it prints." };

async function ask(path, fields) {
  const options = { headers: { "X-Dashboard-Token": stored("token") ?? given ?? "" } };
  if (fields) {
    Object.assign(options, { method: "POST", body: JSON.stringify(fields), referrerPolicy: "strict-origin" });
    options.headers["Content-Type"] = "application/json";
  }
  try {
    const response = await fetch(path, options);
    const { ok, status } = response;
    if (status === 502 || status === 504) return failure(unreachable.cause, unreachable.fix); // a proxy's own answer
    if (status === 401 && !fields) dispatchEvent(new Event("signedout")); // not for a form, whose text would be lost
    const text = await response.text();
    if (response.headers.get("Content-Type")?.startsWith("text/html")) return { ok, html: text, status };
    return { ...failure("The dashboard refused that request.", text), status };
  } catch {
    return failure(unreachable.cause, unreachable.fix);
  }
}

async function fetchPart(name) {
  const [view, ...query] = name.split("?");
  return ask(`/part/${view.replace(/[^a-z]/g, "-") || "-"}?${query.join("?")}`);
}

async function showStamp() {
  const { ok, html } = await fetchPart("stamp");
  document.getElementById("stamp").innerHTML = ok ? html : "";
}

addEventListener("DOMContentLoaded", showStamp);
