// Lays out the link graph, and lets the user zoom, move and point. The same notes always give the same picture.

const LAYOUT_ROUNDS = 200;
const LABEL_HEIGHT = 16;
const pressed = new Map();
let graph = null;
let dragged = 0;

// Dots start on a spiral. Links pull, all dots push each other away, and the middle holds separate groups together.
function layOut(dots, lines, aspect) {
  dots.forEach((dot, index) => {
    dot.x = Math.sqrt(index) * Math.cos(index * 2.4);
    dot.y = Math.sqrt(index) * Math.sin(index * 2.4);
  });
  const repel = (one, other, strength) => {
    const [x, y] = [one.x - other.x, one.y - other.y];
    const force = strength(x * x + y * y || 0.01);
    one.dx += x * force;
    one.dy += y * force;
    other.dx -= x * force;
    other.dy -= y * force;
  };
  const push = (square) => 1 / square;
  for (let round = 0; round < LAYOUT_ROUNDS; round++) {
    for (const dot of dots) Object.assign(dot, { dx: (-0.6 * dot.x) / aspect, dy: -0.6 * dot.y });
    for (let one = 0; one < dots.length; one++) {
      for (let other = 0; other < one; other++) repel(dots[one], dots[other], push);
    }
    for (const [one, other] of lines) repel(one, other, () => -1.5 / Math.min(one.near.size, other.near.size));
    for (const dot of dots) {
      const step = (1 - round / LAYOUT_ROUNDS) / Math.max(Math.hypot(dot.dx, dot.dy), 1);
      dot.x += dot.dx * step;
      dot.y += dot.dy * step;
    }
  }
}

function fitGraph(dots) {
  const { width, height } = graph.canvas.getBoundingClientRect();
  const extent = (values) => [Math.min(...values), Math.max(...values)];
  const [[left, right], [top, bottom]] = [extent(dots.map((dot) => dot.x)), extent(dots.map((dot) => dot.y))];
  graph.scale = Math.min((width - 70) / (right - left), (height - 70) / (bottom - top), 100);
  graph.x = width / 2 - ((left + right) / 2) * graph.scale;
  graph.y = height / 2 - ((top + bottom) / 2) * graph.scale;
  paintGraph();
}

function zoomGraph(factor, clientX, clientY) {
  const box = graph.canvas.getBoundingClientRect();
  const [x, y] = clientX === undefined ? [box.width / 2, box.height / 2] : [clientX - box.left, clientY - box.top];
  const scale = Math.min(Math.max(graph.scale * factor, 2), 400);
  graph.x = x - ((x - graph.x) * scale) / graph.scale;
  graph.y = y - ((y - graph.y) * scale) / graph.scale;
  graph.scale = scale;
  paintGraph();
}

// Names keep their size. Each shows where it covers nothing, and the matches and the best linked choose first.
function paintGraph() {
  const { canvas, dots, lines, picked } = graph;
  const { width } = canvas.getBoundingClientRect();
  const shrink = Math.min(1, 0.2 + graph.scale / 25);
  for (const dot of dots) {
    dot.at = [graph.x + dot.x * graph.scale, graph.y + dot.y * graph.scale];
    dot.link.setAttribute("transform", `translate(${dot.at})`);
    dot.circle.setAttribute("r", dot.radius * shrink);
    dot.label.setAttribute("y", dot.radius * shrink + LABEL_HEIGHT / 2);
    dot.link.classList.toggle("near", dot === picked || dot.near.has(picked));
  }
  const standsOut = (dot) => dot.link.matches(picked ? ".near" : ".found");
  const taken = [];
  for (const dot of [...dots.filter(standsOut), ...dots.filter((dot) => !standsOut(dot))]) {
    const [x, y] = [dot.at[0], dot.at[1] + dot.radius * shrink + LABEL_HEIGHT / 2];
    const covers = (other) => Math.abs(other.x - x) < other.half + dot.half && Math.abs(other.y - y) < LABEL_HEIGHT;
    const coversDot = (other) => other !== dot && Math.abs(other.at[0] - x) < dot.half && Math.abs(other.at[1] - y) < 10;
    const insists = standsOut(dot) || taken.length < 6;
    const shows = x > 0 && x < width && !taken.some(covers) && (insists || !dots.some(coversDot));
    if (shows) taken.push({ x, y, half: dot.half });
    dot.label.setAttribute("visibility", shows ? "visible" : "hidden");
    dot.label.setAttribute("x", Math.min(Math.max(x, dot.half), width - dot.half) - x);
  }
  const path = (some) => some.map(([one, other]) => `M${one.at}L${other.at}`).join("");
  canvas.children[0].setAttribute("d", path(lines));
  canvas.children[1].setAttribute("d", path(lines.filter((ends) => ends.includes(picked))));
  canvas.classList.toggle("picking", Boolean(picked));
}

addEventListener("partloaded", () => {
  const canvas = document.querySelector(".canvas");
  if (canvas === graph?.canvas) return;
  graph = null;
  if (!canvas) return;
  const dots = [...canvas.querySelectorAll("a")].map((link) => {
    const [circle, label] = link.children;
    const half = label.getComputedTextLength() / 2 + 3;
    return { link, circle, label, half, radius: circle.r.baseVal.value, near: new Set(), x: 0, y: 0, dx: 0, dy: 0 };
  });
  const lines = dots.flatMap((dot) => JSON.parse(dot.link.dataset.links).map((index) => [dot, dots[index]]));
  for (const [one, other] of lines) {
    one.near.add(other);
    other.near.add(one);
  }
  canvas.append(...dots.map((dot) => dot.link).reverse()); // so that no dot covers the name of a better linked one
  layOut(dots, lines, canvas.clientWidth / canvas.clientHeight);
  graph = { canvas, dots, lines };
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
  const found = dots.filter((dot) => dot.link.matches(".found"));
  fitGraph(found.length ? found.flatMap((dot) => [dot, ...dot.near]) : dots);
});

function pickOut(event) {
  const link = event.target.closest?.(".canvas a");
  const picked = graph?.dots.find((dot) => dot.link === link);
  if (!graph || picked === graph.picked) return;
  graph.picked = picked;
  paintGraph();
}

addEventListener("pointerover", pickOut);
addEventListener("focusin", pickOut);
addEventListener("resize", () => graph && paintGraph());
on("click", "[data-zoom]", ({ dataset }) => graph && (+dataset.zoom ? zoomGraph(+dataset.zoom) : fitGraph(graph.dots)));

function zoomByWheel(event) {
  event.preventDefault();
  zoomGraph(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), event.clientX, event.clientY);
}

// One pointer moves the picture, and two pinch it. A drag that ends on a dot does not open it.
on("pointerdown", ".canvas", (_, event) => {
  pressed.set(event.pointerId, event);
  dragged = 0;
});
addEventListener("pointermove", (event) => {
  const last = pressed.get(event.pointerId);
  if (!last || !graph) return;
  const other = [...pressed.values()].find((each) => each !== last);
  const apart = (from, to) => Math.hypot(from.clientX - to.clientX, from.clientY - to.clientY);
  pressed.set(event.pointerId, event);
  dragged += apart(last, event);
  if (other) return zoomGraph(apart(event, other) / (apart(last, other) || 1), other.clientX, other.clientY);
  graph.x += event.clientX - last.clientX;
  graph.y += event.clientY - last.clientY;
  paintGraph();
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pressed.delete(event.pointerId));
on("click", ".canvas a", (_, event) => event.detail && dragged > 6 && event.preventDefault());
on("dragstart", ".canvas", (_, event) => event.preventDefault());
