// A tab that is left open moves on to the new day. The server says which that is, as its time zone may differ.

const DAY_CHECK_MS = 60_000;
let shownDay;

async function followTheDay() {
  if (document.hidden) return;
  const stampedDay = () => document.querySelector("#stamp time")?.dateTime ?? shownDay;
  shownDay = stampedDay();
  await showStamp();
  if (shownDay && stampedDay() !== shownDay && document.querySelector("main :is(.board, .review)")) showView({ stay: true });
}

setInterval(followTheDay, DAY_CHECK_MS);
document.addEventListener("visibilitychange", followTheDay);
