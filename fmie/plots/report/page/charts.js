// The look of every chart with axes, and the charts of spread that fmie/plots/drawing/spread_charts.py describes.
"use strict";

// plotly draws in pixels, and a browser gives it no time to measure the paper. Two of these fit A4 and Letter.
const ON_PAPER = { width: 335, height: 290 };

// plotly reads HTML tags, and mathematics between dollar signs, in any text.
const literal = (text) => text.replace(/[&<>$]/g, (character) => `&#${character.charCodeAt(0)};`);

// plotly can hang if it is asked to redraw a chart before it has finished with it.
const inTurn = (box, drawing) => (box.drawn = Promise.resolve(box.drawn).then(drawing));

// On the page a chart's title is text beside it, so the saved picture has it added.
function plot(box, title, traces, layout) {
  const heading = { text: literal(`${data.name}: ${title}`), x: 0.02, y: 0.97 };
  const save = () =>
    Plotly.downloadImage(
      { data: traces, layout: { ...box.layout, title: heading, legend: { ...layout.legend, y: 0.92 }, margin: { ...layout.margin, t: 50 } } },
      { format: "svg", filename: "chart", width: 800, height: 500 },
    );
  const button = { name: "save", title: "Save as SVG", icon: Plotly.Icons.camera, click: save };
  const config = { displaylogo: false, modeBarButtons: [[button]] };
  inTurn(box, () => Plotly.react(box, traces, { ...layout, ...sizeOf(box) }, config).then(Plotly.Fx.unhover));
}

const amend = (box, changes) => inTurn(box, () => box.layout && Plotly.relayout(box, { ...changes }));

// A hidden box has no size, and is fitted when it shows.
const sizeOf = (box) => (box.clientWidth ? { width: box.clientWidth, height: box.clientHeight } : ON_PAPER);

function keepChartsFitted() {
  const boxes = document.querySelectorAll(".chart");
  let printing = false;
  const refit = (box) => printing || box.layout?.width === sizeOf(box).width || amend(box, sizeOf(box));
  const observer = new ResizeObserver((changes) => changes.forEach(({ target }) => refit(target)));
  boxes.forEach((box) => observer.observe(box));
  addEventListener("beforeprint", () => {
    printing = true;
    boxes.forEach((box) => amend(box, ON_PAPER));
  });
  addEventListener("afterprint", () => {
    printing = false;
    boxes.forEach(refit);
  });
}

function upright(time, dash) {
  const line = { color: data.colours.muted, width: 1, dash };
  return { type: "line", x0: time, x1: time, yref: "paper", y0: 0, y1: 1, line };
}

const interventionLines = (times) =>
  times.map((time, place) => ({ ...upright(time, "dashdot"), name: "intervention", showlegend: place === 0 }));

function chartLayout(xLabel, yLabel, xAxis = {}, yAxis = {}) {
  const axis = (text) => ({
    title: { text: literal(text), standoff: 8, font: { size: 12 } },
    automargin: true,
    showline: true,
    linecolor: data.colours.muted,
    ticks: "outside",
    ticklen: 4,
    gridcolor: "#eef0f2",
    zeroline: false,
    exponentformat: "none",
    hoverformat: ".4~g",
  });
  return {
    font: { family: FONT, size: 12, color: data.colours.ink },
    margin: { l: 58, r: 12, t: 12, b: 44 },
    legend: { orientation: "h", x: 0, y: 0.99, yref: "container", yanchor: "top", traceorder: "normal", font: { size: 11 } },
    hoverlabel: { namelength: -1 },
    // A drag zooms, except where it may be a finger that means to scroll.
    dragmode: navigator.maxTouchPoints ? false : "zoom",
    xaxis: { ...axis(xLabel), showgrid: false, ...xAxis },
    yaxis: { ...axis(yLabel), ...yAxis },
  };
}

function bandTraces(x, low, high, colour, legendgroup) {
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip", showlegend: false, legendgroup };
  return [{ ...edge, y: low }, { ...edge, y: high, fill: "tonexty", fillcolor: `${colour}33` }];
}

function chartTraces({ label, x, y, margin, colour: color, style }) {
  const name = literal(label);
  const trace = { name, x, y, legendgroup: name, showlegend: name !== "", hoverinfo: name ? "x+y+name" : "x+y" };
  if (style === "histogram") return [{ ...trace, type: "bar", marker: { color } }];
  if (style === "points") {
    const error_y = { array: margin, visible: Boolean(margin), color, thickness: 1, width: 0 };
    return [{ ...trace, mode: "markers", marker: { color, size: 7 }, error_y }];
  }
  const edge = (sign) => y.map((value, place) => value + sign * margin[place]);
  const band = margin ? bandTraces(x, edge(-1), edge(1), color, name) : [];
  return [...band, { ...trace, mode: "lines", line: { color, dash: style === "dotted" ? "dot" : "solid" } }];
}

function drawSpreadCharts() {
  const boxes = data.charts.map((chart) => {
    const box = element("div", { className: "chart" });
    const caption = element("figcaption", {}, chart.title, element("small", {}, chart.note));
    byId("charts").append(element("figure", {}, caption, box));
    return box;
  });
  data.charts.forEach((chart, place) => {
    const [first] = chart.curves;
    const wholeX = first.style === "points" && first.x.length < 12 ? { dtick: 1 } : {};
    const yAxis = chart.y_range ? { range: chart.y_range } : {};
    if (first.style === "histogram" && chart.y_range[1] < 8) yAxis.dtick = 1;
    const layout = { ...chartLayout(chart.x_label, chart.y_label, wholeX, yAxis), bargap: 0.04 };
    layout.showlegend = chart.curves.some((curve) => curve.label) || chart.interventions.length > 0;
    layout.shapes = interventionLines(chart.interventions);
    plot(boxes[place], chart.title, chart.curves.flatMap(chartTraces), layout);
  });
}
