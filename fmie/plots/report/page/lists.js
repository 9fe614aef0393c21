// Follow one list across the graph. Users' text only ever becomes textContent.
"use strict";

const byId = (id) => document.getElementById(id);
const trails = JSON.parse(byId("trails").textContent);
const [WIDTH, HEIGHT, LINE] = [700, 560, 22];
let show, timer;

// Springs as long as the shortest paths (Zheng, Pawar & Goodman 2019), and then labels are pushed apart.
function layOut({ words, links }) {
  const apart = words.map((_, i) => words.map((_, j) => (i === j ? 0 : 5)));
  for (const [i, j] of links) apart[i][j] = apart[j][i] = 1;
  const pairs = [...words.keys()].flatMap((i) => [...Array(i).keys()].map((j) => [i, j]));
  for (const k of words.keys()) {
    for (const [i, j] of pairs) apart[i][j] = apart[j][i] = Math.min(apart[i][j], apart[i][k] + apart[k][j]);
  }
  // A word without links would drift far out, and squeeze the rest.
  const linked = new Set(links.flat());
  for (const [i, j] of pairs) if (!linked.has(i) || !linked.has(j)) apart[i][j] = 2.5;
  const at = words.map((_, i) => [Math.cos(2.4 * i), Math.sin(2.4 * i)]);
  const push = (i, j, axis, by) => ((at[i][axis] += by / 2), (at[j][axis] -= by / 2));
  for (let heat = 20; heat > 0.02; heat *= 0.9) {
    for (const [i, j] of pairs) {
      const gap = [0, 1].map((axis) => at[i][axis] - at[j][axis]);
      const stretch = Math.min(heat / apart[i][j] ** 2, 1) * (apart[i][j] / (Math.hypot(...gap) || 1) - 1);
      gap.forEach((length, axis) => push(i, j, axis, length * stretch));
    }
  }
  const half = words.map((word) => [4 * word.length + 5, LINE / 2]);
  [WIDTH, HEIGHT].forEach((size, axis) => {
    const [low, high] = [Math.min, Math.max].map((end) => end(...at.map((point) => point[axis])));
    for (const point of at) point[axis] = size * (0.08 + (0.84 * (point[axis] - low)) / (high - low || 1));
  });
  for (let round = 0; round < 60; round++) {
    for (const [i, j] of pairs) {
      const overlap = [0, 1].map((axis) => half[i][axis] + half[j][axis] - Math.abs(at[i][axis] - at[j][axis]));
      const axis = overlap[0] < overlap[1] ? 0 : 1;
      if (overlap[axis] > 0) push(i, j, axis, overlap[axis] * (at[i][axis] < at[j][axis] ? -1 : 1));
    }
    at.forEach((point, i) => {
      [WIDTH, HEIGHT].forEach((size, axis) => {
        point[axis] = Math.min(Math.max(point[axis], half[i][axis]), size - half[i][axis]);
      });
    });
  }
  return at;
}

function draw(tag, attributes) {
  const shape = byId("map").appendChild(document.createElementNS(byId("map").namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

const chance = (bits) => (bits === null ? "–" : `${Number((100 * 2 ** -bits).toPrecision(2))}%`);

function follow(trail) {
  const { words, path, links, steps } = trail;
  const at = layOut(trail);
  const line = (i, j, kind) => draw("line", { x1: at[i][0], y1: at[i][1], x2: at[j][0], y2: at[j][1], class: kind });
  const isLinked = (i, j) => links.some(([a, b]) => a === Math.min(i, j) && b === Math.max(i, j));
  byId("map").replaceChildren();
  byId("steps").replaceChildren();
  for (const [i, j] of links) line(i, j, "");
  const moves = path.slice(1).map((word, k) => line(path[k], word, isLinked(path[k], word) ? "taken" : "jump"));
  const labels = words.map((word, i) => Object.assign(draw("text", { x: at[i][0], y: at[i][1] }), { textContent: word }));
  const rows = steps.map(([expected, alone, fmie], k) => {
    const row = byId("steps").insertRow();
    for (const text of [k + 1, words[path[k]], chance(fmie), chance(alone), expected ?? "not scored"]) {
      row.insertCell().textContent = text;
    }
    row.onclick = () => show(k);
    return row;
  });
  show = (step) => {
    byId("step").value = step;
    moves.forEach((move, k) => (move.style.opacity = k < step ? Math.max(0.3, 1 - (step - 1 - k) / 8) : 0));
    const said = new Set(path.slice(0, step));
    labels.forEach((label, i) => label.setAttribute("class", i === path[step] ? "now" : said.has(i) ? "said" : ""));
    rows.forEach((row, k) => row.classList.toggle("now", k === step));
    const pane = rows[step].closest(".scroll");
    pane.scrollTop = rows[step].offsetTop - pane.clientHeight / 2;
  };
  byId("step").max = path.length - 1;
  show(Math.min(path.length - 1, 11));
}

function play(isOn) {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = isOn ? "Pause" : "Play";
  const slider = byId("step");
  if (!isOn) return;
  if (slider.value === slider.max) show(0);
  timer = setInterval(() => (slider.value === slider.max ? play(false) : show(slider.valueAsNumber + 1)), 700);
}

byId("list").append(...trails.map((trail) => new Option(trail.label)));
byId("list").onchange = () => follow(trails[byId("list").selectedIndex]);
byId("step").oninput = () => show(byId("step").valueAsNumber);
byId("play").onclick = () => play(!timer);
follow(trails[0]);
