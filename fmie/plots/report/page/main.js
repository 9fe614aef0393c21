// The controls, and the one state that they change and that the address holds.
"use strict";

const PLAY_SECONDS = 14;
const LONGEST_FRAME_SECONDS = 0.6;
const MOST_SUGGESTIONS = 6;

const state = {};
let playing = null;
let lastControl = null;
let addressTimer = null;

function draw(changes) {
  if (data.scene && changes.quantity) drawColourKey(changes.quantity);
  Object.assign(state, changes);
  drawMemory(state);
  if (!data.scene) return;
  byId("slider").value = frameAt(state.time);
  byId("slider").ariaValueText = byId("clock").value = timeText(state.time);
  byId(`show-${state.quantity.key}`).checked = true;
  CONDITIONS.forEach((_, side) => drawGraph(side, state));
}

// Each choice is a step for Back. A run of them from one `control`, such as a drag, is a single step.
function choose(changes, control) {
  if (control !== "play" && "time" in changes) pause();
  if (control !== "search" && "memory" in changes) clearSearch();
  draw(changes);
  const { memory, time, quantity } = state;
  const address = `#${new URLSearchParams(data.scene ? { memory, time, show: quantity.key } : { memory })}`;
  clearTimeout(addressTimer);
  // Browsers refuse to rewrite the address many times a second.
  if (control && control === lastControl) addressTimer = setTimeout(() => history.replaceState(null, "", address), 150);
  else if (address !== location.hash) history.pushState(null, "", address);
  lastControl = control;
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const time = parseFloat(asked.get("time"));
  clearTimeout(addressTimer);
  lastControl = null;
  pause();
  clearSearch();
  draw({
    memory: allNames.includes(asked.get("memory")) ? asked.get("memory") : data.first_memory,
    time: time >= data.times?.[0] && time <= data.times.at(-1) ? time : data.first_time,
    quantity: data.quantities?.find(({ key }) => key === asked.get("show")) ?? data.quantities?.[0],
  });
}

function pause() {
  if (playing === null) return;
  clearTimeout(playing);
  playing = null;
  byId("play").textContent = "Play";
}

// No frame is skipped, and each stays for as long as the colours change in the step from it.
function play() {
  const last = data.times.length - 1;
  const frames = data.times.map((_, frame) => shades(state.quantity, 0, frame));
  const changes = frames.slice(1).map((next, frame) => Math.hypot(...next.map((shade, i) => shade - frames[frame][i])));
  const total = changes.reduce((sum, change) => sum + change, 0) || 1;
  const step = (frame) => {
    const seconds = Math.min(PLAY_SECONDS * ((0.7 * changes[frame]) / total + 0.3 / last), LONGEST_FRAME_SECONDS);
    if (frame === last) pause();
    else playing = setTimeout(step, 1000 * seconds, frame + 1);
    choose({ time: data.times[frame] }, "play");
  };
  byId("play").textContent = "Pause";
  // The page opens at the height of the action, which a first Play should lead up to.
  const from = frameAt(state.time);
  step(from === last || (state.time === data.first_time && lastControl !== "play") ? 0 : from);
}

function clearSearch() {
  byId("search").value = "";
  byId("suggestions").replaceChildren();
}

// Only the name that was typed is ever shown, in any case. Names that merely hold it are offered.
let foldedNames;
function search() {
  const fold = (name) => name.trim().normalize().toLowerCase();
  foldedNames ??= allNames.map(fold);
  const [typed, wanted] = [byId("search").value, fold(byId("search").value)];
  const memory = allNames.includes(typed) ? typed : allNames[foldedNames.indexOf(wanted)];
  byId("suggestions").replaceChildren();
  if (memory !== undefined) return choose({ memory }, "search");
  if (!wanted) return;
  const near = ["startsWith", "includes"].flatMap((test) =>
    allNames.filter((_, row) => foldedNames[row][test](wanted)).slice(0, MOST_SUGGESTIONS),
  );
  const offers = [...new Set(near)].slice(0, MOST_SUGGESTIONS);
  byId("suggestions").append(
    `No memory is called “${typed}”. ${offers.length ? "Try " : ""}`,
    ...offers.map((memory) => element("button", { onclick: () => choose({ memory }) }, memory)),
  );
}

function startGraph() {
  byId("play").onclick = () => (playing === null ? play() : pause());
  byId("slider").max = data.times.length - 1;
  byId("slider").oninput = ({ target }) => choose({ time: data.times[target.value] }, "slider");
  for (const quantity of data.quantities) {
    const option = { type: "radio", name: "quantity", id: `show-${quantity.key}`, onchange: () => choose({ quantity }) };
    byId("switch").append(element("label", {}, element("input", option), quantity.title));
  }
  for (const mark of byId("marks").children) mark.onclick = () => choose({ time: data.times[mark.value] });
  for (const button of byId("save").children) button.onclick = () => saveGraph(button.value, state);
  CONDITIONS.forEach((name, side) => {
    buildGraph(side);
    byId(name).onclick = (event) => choose({ memory: memoryUnder(event) ?? state.memory });
    byId(name).onpointerleave = () => drawMemory(state);
    byId(name).onpointermove = (event) => {
      if (event.pointerType === "mouse") drawMemory({ ...state, memory: memoryUnder(event) ?? state.memory });
    };
  });
  byId("second-curves").hidden = data.quantities.length === 1;
}

function makePickable(row) {
  const pick = () => {
    const time = parseFloat(row.dataset.time);
    choose({ memory: row.cells[0].dataset.value, ...(Number.isNaN(time) ? {} : { time }) });
    byId(data.names?.includes(state.memory) ? "explorer" : "memory").scrollIntoView();
  };
  Object.assign(row, { tabIndex: 0, onclick: pick, onkeydown: (event) => event.key === "Enter" && pick() });
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : column > 0;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = descending ? "descending" : "ascending";
      const compare = column ? (a, b) => a - b || 0 : new Intl.Collator("en", { numeric: true }).compare;
      const value = (row) => row.cells[column].dataset.value;
      const rows = [...table.tBodies[0].rows].sort((a, b) => (descending ? -1 : 1) * compare(value(a), value(b)));
      table.tBodies[0].append(...rows);
    };
  });
}

for (const [name, colour] of Object.entries(data.colours)) {
  document.documentElement.style.setProperty(`--${name}`, colour);
}
document.querySelectorAll(".scroll table").forEach(makeSortable);
document.querySelectorAll("#affected tbody tr").forEach(makePickable);
byId("search").oninput = search;
if (data.scene) startGraph();
followAddress();
drawSpreadCharts();
keepChartsFitted();
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => (document.querySelector("details").open = true));
