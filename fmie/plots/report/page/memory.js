// One memory: its curves with and without meetings, and its values at the slider's time.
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

function upright(time, dash) {
  const line = { color: data.colours.muted, width: 1, dash };
  return { type: "line", x0: time, x1: time, yref: "paper", y0: 0, y1: 1, line };
}

function drawCurves(box, quantity, { frame, memory }) {
  const now = data.times[frame];
  const subject = `${quantity.key} ${memory}`;
  if (box.dataset.subject === subject) {
    Plotly.relayout(box, { "shapes[0].x0": now, "shapes[0].x1": now });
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
    shapes: [upright(now, "solid"), ...data.interventions.map((time) => upright(time, "dashdot"))],
  };
  Plotly.react(box, curveTraces(quantity, memory), layout, plotConfig(quantity.key));
}

function drawMemory(state) {
  const { quantity, frame, memory } = state;
  const [first, second] = data.quantities;
  byId("picked").textContent = data.names[memory];
  byId("place").textContent = data.places[memory];
  drawCurves(byId("curves"), first, state);
  if (second) drawCurves(byId("second-curves"), quantity === first ? second : quantity, state);

  byId("readout-time").textContent = `At ${timeText(frame)}`;
  const rows = data.quantities.map(({ key, label, value, low, high }) => {
    const cells = CONDITIONS.map((name, side) => {
      const text = (values) => shown(valueAt(values, side, frame, memory));
      const interval = low && text(low) !== text(high) ? `(${text(low)} to ${text(high)})` : "";
      return element("td", {}, element("span", { id: `${name}-${key}` }, text(value)), element("small", {}, interval));
    });
    return element("tr", {}, element("th", { scope: "row" }, label), ...cells);
  });
  byId("readout").tBodies[0].replaceChildren(...rows);
}
