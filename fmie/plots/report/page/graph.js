// The graph, once for each condition, on one layout and one colour scale.
"use strict";

function placeOnScale(quantity, value) {
  const stretch = quantity.scale === "linear" ? (x) => x : Math.log;
  const [low, high] = quantity.limits.map(stretch);
  return (stretch(value) - low) / (high - low);
}

function drawColourKey(quantity) {
  byId("key-label").textContent = quantity.label;
  byId("key-bar").style.background = `linear-gradient(to right, ${quantity.colours})`;
  const ticks = quantity.ticks.map(([value, text]) =>
    element("span", { style: `left: ${100 * placeOnScale(quantity, value)}%` }, text),
  );
  byId("key-bar").className = quantity.overflow;
  byId("key-bar").style.setProperty("--least", quantity.colours[0]);
  byId("key-bar").style.setProperty("--most", quantity.colours.at(-1));
  byId("key-bar").replaceChildren(...ticks);
}

function drawGraph(side, { quantity, frame, memory }) {
  const { canvas, font, radius, position, links, link_opacity, labels, ringed, rewirings, rewiring_at } = data.scene;
  const box = byId(CONDITIONS[side]);
  // Marks and text scale with the canvas, so labels that were placed apart stay apart.
  const width = box.clientWidth;
  const zoom = width / canvas[0];
  const coordinates = (points) => ({ x: points.map((p) => p?.[0]), y: points.map((p) => p?.[1]) });
  const segments = (pairs) => ({ mode: "lines", ...coordinates(pairs.flatMap((ends) => [...ends, null])) });
  const { crosses, added } = rewirings[side ? 0 : rewiring_at[frame]];
  const values = position.map((_, drawn) => valueAt(quantity.value, side, frame, drawn));
  const ring = new Set(ringed[frame]);
  const passive = { hoverinfo: "skip" };

  const traces = [
    {
      ...passive,
      ...segments(links.map((link) => link.map((end) => position[end]))),
      opacity: link_opacity,
      line: { color: data.colours.muted, width: 1 },
    },
    { ...passive, ...segments(added), line: { color: data.colours.added, width: 2.5 } },
    {
      ...passive,
      ...coordinates(crosses),
      mode: "markers",
      marker: { symbol: "x-thin", size: 8, line: { color: data.colours.network, width: 2 } },
    },
    {
      ...passive,
      ...coordinates(position.slice(memory, memory + 1)),
      mode: "markers",
      marker: { size: 2 * radius * zoom + 9, color: "white", line: { color: "#E69F00", width: 2.5 } },
    },
    {
      ...coordinates(position),
      mode: "markers",
      hoverinfo: "text",
      hovertext: values.map(
        (value, drawn) => `<b>${literal(data.names[drawn])}</b><br>${quantity.title}: ${shown(value)}`,
      ),
      marker: {
        size: 2 * radius * zoom,
        color: values.map((value) => placeOnScale(quantity, value)),
        cmin: 0,
        cmax: 1,
        colorscale: quantity.colours.map((colour, stop, all) => [stop / (all.length - 1), colour]),
        line: {
          color: values.map((_, drawn) => (ring.has(drawn) ? data.colours.ink : data.colours.muted)),
          width: values.map((_, drawn) => (ring.has(drawn) ? 3 : 0.7)),
        },
      },
    },
    {
      ...passive,
      ...coordinates(labels.map((label) => label.slice(1))),
      mode: "text",
      text: labels.map(([text]) => literal(text)),
      textfont: { size: font * zoom, shadow: "0 0 2px white, 0 0 2px white, 0 0 3px white" },
    },
  ];
  const axis = (length) => ({ range: [0, length], visible: false, fixedrange: true });
  const layout = {
    width,
    height: canvas[1] * zoom,
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: { family: FONT, color: data.colours.ink },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: data.colours.muted, font: { color: data.colours.ink } },
    xaxis: axis(canvas[0]),
    yaxis: axis(canvas[1]),
  };
  const byDefinition = side && quantity.scale === "ratio" ? [element("small", {}, "1 by definition")] : [];
  box.previousElementSibling.replaceChildren(quantity.panels[side], ...byDefinition);
  Plotly.react(box, traces, layout, { ...plotConfig(CONDITIONS[side]), responsive: false });
}
