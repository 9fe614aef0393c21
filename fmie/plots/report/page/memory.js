// One memory: its peak or mean, its curves with and without meetings, and its values at the chosen time.
"use strict";

function curveTraces(quantity, memory) {
  const x = data.times;
  const traces = CONDITIONS.flatMap((name, side) => {
    const color = data.colours[name];
    const line = { color, width: x.length > 300 ? 1.2 : 2, dash: side ? "4px,3px" : "solid" };
    const curve = { name, x, y: curveOf(quantity.value, side, memory), mode: "lines", line, legendgroup: name };
    if (!quantity.low) return [curve];
    const [low, high] = [quantity.low, quantity.high].map((values) => curveOf(values, side, memory));
    return [...bandTraces(x, low, high, color, name), curve];
  });
  if (quantity.key === "age" && data.exact_age) {
    const y = curveOf(data.exact_age.value, 0, memory);
    traces.push(...chartTraces({ label: data.exact_age.name, x, y, colour: data.colours.ink, style: "dotted" }));
  }
  if (quantity.peaks[memory]) traces.push(...chartTraces(quantity.peaks[memory]));
  const uses = Array.from(data.uses[memory]);
  const marker = { symbol: "line-ns", size: 10, line: { color: data.colours.ink, width: 1.5 } };
  const marks = { x: uses, y: uses.map(() => 0.025), yaxis: "y2", mode: "markers", marker, cliponaxis: false };
  return uses.length ? [...traces, { ...marks, name: data.uses_label, hoverinfo: "skip" }] : traces;
}

function drawCurves(box, quantity, now, memory) {
  const subject = `${quantity.key} ${memory}`;
  if (box.dataset.subject === subject) {
    amend(box, { "shapes[0].x0": now, "shapes[0].x1": now });
    return;
  }
  box.dataset.subject = subject;
  const values = [0, 1].flatMap((side) => curveOf(quantity.value, side, memory));
  const wide = quantity.scale !== "linear" && Math.max(...values) > data.wide_range * Math.min(...values);
  const yAxis = wide
    ? { type: "log", dtick: "D2", tickformat: "~g", minorloglabels: "complete" }
    : { rangemode: quantity.scale === "log" ? "tozero" : "normal" };
  const [start, end] = [data.times[0], data.times.at(-1)];
  const layout = {
    ...chartLayout(`Time (${data.unit}s)`, quantity.label, { range: [start - 0.025 * (end - start), end] }, yAxis),
    yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
    hovermode: "x",
    shapes: [upright(now, "solid"), ...interventionLines(data.interventions.map(({ time }) => time))],
  };
  plot(box, data.names[memory], curveTraces(quantity, memory), layout);
}

function drawReadout({ quantity, time }, memory) {
  const frame = frameAt(time);
  const text = (values, side) => shown(valueAt(values, side, frame, memory));
  const nearest = data.times[frame] === time ? "" : ", the nearest frame";
  byId("readout-time").textContent = `At ${timeText(data.times[frame])}${nearest}`;
  const rows = data.quantities.map(({ key, label, value, low, high }) => {
    const cells = CONDITIONS.map((name, side) => {
      const interval = low && text(low, side) !== text(high, side) ? `${text(low, side)} to ${text(high, side)}` : "";
      const mean = element("span", { id: `${name}-${key}` }, text(value, side));
      return element("td", {}, mean, element("small", {}, interval));
    });
    return element("tr", {}, element("th", { scope: "row" }, label), ...cells);
  });
  byId("readout").tBodies[0].replaceChildren(...rows);
  const both = CONDITIONS.map((name, side) => `${name} ${text(quantity.value, side)}`).join(", ");
  byId("brief").textContent = `${data.names[memory]} · ${quantity.title}${nearest}: ${both}`;
}

function drawFacts(name) {
  if (byId("picked").textContent === name) return;
  byId("picked").textContent = name;
  const row = allNames.indexOf(name);
  const known = data.facts.filter(({ values }) => Number.isFinite(values[row]));
  const facts = known.map(({ title, values, errors, words }) => {
    const word = words.find(([value]) => Math.fround(value) === values[row]);
    return element("li", {}, `${title}: `, element("b", {}, word?.[1] ?? estimate(values[row], errors?.[row])));
  });
  byId("facts").replaceChildren(...facts);
}

function drawMemory(state) {
  drawFacts(state.memory);
  if (!data.scene) return;
  const memory = data.names.indexOf(state.memory);
  byId("explorer").classList.toggle("no-curves", memory < 0);
  if (memory < 0) return;
  const [first, second] = data.quantities;
  drawReadout(state, memory);
  byId("charted").textContent = `${state.memory}, over time`;
  drawCurves(byId("curves"), first, state.time, memory);
  if (second) drawCurves(byId("second-curves"), state.quantity === first ? second : state.quantity, state.time, memory);
}
