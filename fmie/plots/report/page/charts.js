// The look of every chart with axes, and the charts of spread that fmie/plots/drawing/spread_charts.py describes.
"use strict";

const FONT = "system-ui, Segoe UI, Roboto, Arial, sans-serif";

const plotConfig = (filename) => ({
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage"]],
  toImageButtonOptions: { format: "svg", filename },
});

function chartLayout(xLabel, yLabel, xAxis = {}, yAxis = {}) {
  const axis = (text) => ({
    title: { text, standoff: 8 },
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
    margin: { l: 58, r: 12, t: 34, b: 44 },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { namelength: -1 },
    xaxis: { ...axis(xLabel), showgrid: false, ...xAxis },
    yaxis: { ...axis(yLabel), ...yAxis },
  };
}

function bandTraces(x, low, high, colour, legendgroup) {
  const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip", showlegend: false, legendgroup };
  return [{ ...edge, y: low }, { ...edge, y: high, fill: "tonexty", fillcolor: `${colour}33` }];
}

function chartTraces({ label: name, x, y, margin, colour: color, style }) {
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
    layout.showlegend = chart.curves.some((curve) => curve.label);
    Plotly.newPlot(boxes[place], chart.curves.flatMap(chartTraces), layout, plotConfig(chart.title));
  });
}
