// The look of every chart with axes, and the charts of spread that fmie/plots/charts.py describes.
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
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
    hoverlabel: { namelength: -1 },
    xaxis: { ...axis(xLabel), showgrid: false, ...xAxis },
    yaxis: { ...axis(yLabel), ...yAxis },
  };
}

function seriesTrace({ name, x, y, colour, kind }) {
  const trace = { name, x, y, showlegend: name !== "", hoverinfo: name ? "x+y+name" : "x+y" };
  if (kind === "bars") return { ...trace, type: "bar", marker: { color: colour } };
  if (kind === "points") return { ...trace, mode: "markers", marker: { color: colour, size: 7 } };
  return { ...trace, mode: "lines", line: { color: colour, dash: kind === "dotted" ? "dot" : "solid" } };
}

function drawSpreadCharts() {
  const boxes = data.charts.map((chart) => {
    const box = element("div", { className: "chart" });
    const caption = element("figcaption", {}, chart.title, element("small", {}, chart.note));
    byId("charts").append(element("figure", {}, caption, box));
    return box;
  });
  data.charts.forEach((chart, place) => {
    const wholeX = chart.whole_x && chart.series[0].x.length < 12 ? { dtick: 1 } : {};
    const yAxis = chart.y_range.length ? { range: chart.y_range } : {};
    if (chart.series[0].kind === "bars" && chart.y_range[1] < 8) yAxis.dtick = 1;
    const layout = { ...chartLayout(chart.x_label, chart.y_label, wholeX, yAxis), bargap: 0.04 };
    layout.showlegend = chart.series.some((series) => series.name);
    Plotly.newPlot(boxes[place], chart.series.map(seriesTrace), layout, plotConfig(chart.title));
  });
}
