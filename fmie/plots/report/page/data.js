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

const CONDITIONS = ["network", "baseline"];

// Arrays run over condition, frame and memory, in that order.
const valueAt = (values, side, frame, memory) =>
  values[(side * data.times.length + frame) * data.names.length + memory];

const curveOf = (values, side, memory) => data.times.map((_, frame) => valueAt(values, side, frame, memory));

const quantityNamed = (key) => data.quantities.find((quantity) => quantity.key === key);

const shown = (value) =>
  value.toLocaleString("en", Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });

const timeText = (frame) => `${data.unit.replace(" unit", "")} ${shown(data.times[frame])}`;

// plotly reads HTML tags, and mathematics between dollar signs, in any text.
const literal = (text) => text.replace(/[&<>$]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
