// The controls, and the one state that they change.
"use strict";

const PLAY_SECONDS = 10;
const LONGEST_FRAME_SECONDS = 0.4;

function startExplorer() {
  const state = { quantity: data.quantities[0], frame: data.first_frame, memory: data.first_memory };
  const lastFrame = data.times.length - 1;
  let playing = null;

  function change(changes) {
    Object.assign(state, changes);
    byId("slider").value = state.frame;
    byId("slider").ariaValueText = byId("clock").value = timeText(state.frame);
    drawColourKey(state.quantity);
    CONDITIONS.forEach((_, side) => drawGraph(side, state));
    drawMemory(state);
  }

  function pause() {
    cancelAnimationFrame(playing);
    playing = null;
    byId("play").textContent = "Play";
  }

  function play() {
    const from = state.frame === lastFrame || !byId("play").dataset.used ? 0 : state.frame;
    const secondsPerFrame = Math.min(PLAY_SECONDS / lastFrame, LONGEST_FRAME_SECONDS);
    const began = performance.now();
    byId("play").textContent = "Pause";
    byId("play").dataset.used = "yes";
    // The clock picks the frame, so a slow machine skips frames and keeps the pace.
    const step = () => {
      const frame = Math.min(lastFrame, from + Math.floor((performance.now() - began) / 1000 / secondsPerFrame));
      if (frame !== state.frame) change({ frame });
      if (frame === lastFrame) pause();
      else playing = requestAnimationFrame(step);
    };
    step();
  }

  byId("play").onclick = () => (playing === null ? play() : pause());
  byId("slider").max = lastFrame;
  byId("slider").oninput = (event) => {
    pause();
    byId("play").dataset.used = "yes";
    change({ frame: event.target.valueAsNumber });
  };

  for (const quantity of data.quantities) {
    const option = { type: "radio", name: "quantity", value: quantity.key, checked: quantity === state.quantity };
    const input = element("input", { ...option, onchange: () => change({ quantity }) });
    byId("switch").append(element("label", {}, input, quantity.title));
  }

  byId("names").append(...data.names.map((value) => element("option", { value })));
  const search = (finished) => {
    const typed = byId("search").value;
    const memory = findMemory(typed, finished);
    byId("not-found").textContent = finished && typed && memory < 0 ? `The report holds no memory “${typed}”.` : "";
    if (memory >= 0) change({ memory });
  };
  byId("search").oninput = () => search(false);
  byId("search").onkeyup = (event) => event.key === "Enter" && search(true);

  for (const row of byId("affected").tBodies[0].rows) {
    const pick = () => {
      change({ memory: data.names.indexOf(row.cells[0].dataset.value) });
      byId("memory").scrollIntoView({ behavior: "smooth", block: "center" });
    };
    Object.assign(row, { tabIndex: 0, onclick: pick, onkeydown: (event) => event.key === "Enter" && pick() });
  }

  if (data.quantities.length === 1) byId("curves").style.gridColumnEnd = "span 2";
  byId("second-curves").hidden = data.quantities.length === 1;
  change({});
  for (const name of CONDITIONS) {
    byId(name).on("plotly_hover", ({ points }) => drawMemory({ ...state, memory: points[0].pointNumber }));
    byId(name).on("plotly_unhover", () => drawMemory(state));
    byId(name).on("plotly_click", ({ points }) => change({ memory: points[0].pointNumber }));
  }
  addEventListener("resize", () => change({}));
}

// The name as typed, or in any case; after Enter, also the first that begins with or holds it.
function findMemory(typed, finished) {
  const wanted = typed.trim().toLowerCase();
  const tests = [(name) => name === typed, (name) => name.toLowerCase() === wanted];
  if (finished && wanted) {
    tests.push((name) => name.toLowerCase().startsWith(wanted), (name) => name.toLowerCase().includes(wanted));
  }
  return tests.map((test) => data.names.findIndex(test)).find((memory) => memory >= 0) ?? -1;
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
if (data.scene) startExplorer();
drawSpreadCharts();
