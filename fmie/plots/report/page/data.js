// The result's numbers, as fmie/plots/report/data.py packed them, and small helpers for all the scripts.
"use strict";

const byId = (id) => document.getElementById(id);

const data = JSON.parse(byId("data").textContent, (_, value) => {
  if (value?.bdata === undefined) return value;
  const text = atob(value.bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return value.dtype === "f8" ? new Float64Array(bytes.buffer) : new Float32Array(bytes.buffer);
});

// Every memory is in allNames and data.facts. Only those in data.names have curves.
const allNames = JSON.parse(byId("all-names").textContent);

const CONDITIONS = ["network", "baseline"];
const FONT = "system-ui, Segoe UI, Roboto, Arial, sans-serif";

// Arrays run over condition, frame and memory, in that order.
const valueAt = (values, side, frame, memory) =>
  values[(side * data.times.length + frame) * data.names.length + memory];

const curveOf = (values, side, memory) => data.times.map((_, frame) => valueAt(values, side, frame, memory));

const placeOfLeast = (values) => values.indexOf(Math.min(...values));

const frameAt = (time) => placeOfLeast(data.times.map((recorded) => Math.abs(recorded - time)));

const shown = (value, digits = 4) =>
  value.toLocaleString(
    "en",
    Math.abs(value) >= 10 ** (digits - 1) ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits },
  );

// As fmie.support.wording.estimate, so that a memory reads the same in its panel and in the table.
function estimate(mean, error) {
  if (!(error > 1e-9 * Math.abs(mean))) return shown(mean, 3);
  const decimals = Math.min(20, Math.max(0, -Math.floor(Math.log10(error / 2.5))));
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return [mean, error].map((value) => value.toLocaleString("en", digits)).join(" ± ");
}

// A time between frames is a peak's, and has the table's three digits.
const timeText = (time) => `${data.unit.replace(" unit", "")} ${shown(time, data.times.includes(time) ? 4 : 3)}`;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
}

function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(made, attributes);
  made.append(...children);
  return made;
}
