// The graph, once for each condition, and its colour key. All are SVG, and so scale to any screen or paper.
"use strict";

const [WIDTH, HEIGHT] = data.scene?.canvas ?? [];
const TITLE_HEIGHT = 24;
const KEY_HEIGHT = 56;
const REACH = 30; // a pointer this near to a memory is on it, since a finger is wider than a disc

const lines = (segments) => segments.map(([from, to]) => `M${from}L${to}`).join("");

const cross = ([x, y]) => `M${x - 5},${y - 5}l10,10m0,-10l-10,10`;

function placeOnScale(quantity, value) {
  const stretch = quantity.scale === "linear" ? (x) => x : Math.log;
  const [low, high] = quantity.limits.map(stretch);
  return Math.min(1, Math.max(0, (stretch(value) - low) / (high - low)));
}

const shades = (quantity, side, frame) =>
  data.scene.position.map((_, drawn) => placeOnScale(quantity, valueAt(quantity.value, side, frame, drawn)));

function fillPicture(picture, top, height, ...parts) {
  const text = { "font-family": FONT, fill: data.colours.ink, "text-anchor": "middle" };
  setAttributes(picture, { viewBox: `0 ${top} ${WIDTH} ${height}`, ...text });
  picture.replaceChildren(...parts);
}

function drawColourKey(quantity) {
  const { colours, overflow } = quantity;
  const [left, length] = [45, WIDTH - 90];
  const stops = colours.map((colour, i) => shape("stop", { offset: i / (colours.length - 1), "stop-color": colour }));
  const ticks = quantity.ticks.flatMap(([value, text]) => {
    const x = left + length * placeOnScale(quantity, value);
    return [shape("rect", { x, y: 34, width: 1, height: 4 }), shape("text", { x, y: 52, "font-size": 14 }, text)];
  });
  const arrow = (end, x, reach, fill) =>
    [end, "both"].includes(overflow) ? shape("path", { d: `M${x},22v12l${reach},-6z`, fill }) : "";
  fillPicture(
    byId("key"),
    0,
    KEY_HEIGHT,
    shape("linearGradient", { id: "scale" }, ...stops),
    shape("text", { x: WIDTH / 2, y: 15, "font-size": 15 }, quantity.label),
    shape("rect", { x: left, y: 22, width: length, height: 12, fill: "url(#scale)" }),
    arrow("min", left, -10, colours[0]),
    arrow("max", left + length, 10, colours.at(-1)),
    ...ticks,
  );
}

function buildGraph(side) {
  const { font, radius, position, links, link_opacity, labels, ever_cut } = data.scene;
  const { muted, network, added, chosen } = data.colours;
  const path = (name, stroke, width, more) =>
    shape("path", { class: name, fill: "none", stroke, "stroke-width": width, ...more });
  const halo = { stroke: "white", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
  fillPicture(
    byId(CONDITIONS[side]),
    -TITLE_HEIGHT,
    HEIGHT + TITLE_HEIGHT,
    shape("text", { class: "title", x: WIDTH / 2, y: -7, "font-size": 16, "font-weight": 600 }),
    path("links", muted, 1, { d: lines(links.map((link) => link.map((end) => position[end]))), opacity: link_opacity }),
    // The baseline has no meetings, so nothing happens to its links.
    path("ever-cut", network, 2, { d: side ? "" : lines(ever_cut), "stroke-dasharray": "5 4" }),
    path("added", added, 2.5),
    path("crosses", network, 2.5),
    shape("circle", { class: "chosen", r: radius + 4.5, fill: "white", stroke: chosen, "stroke-width": 2.5 }),
    shape("g", { class: "discs" }, ...position.map(([cx, cy]) => shape("circle", { cx, cy, r: radius }))),
    shape(
      "g",
      { class: "labels", "font-size": font, ...halo },
      ...labels.map(([text, x, y]) => shape("text", { x, y: y + 0.33 * font }, text)),
    ),
  );
}

function drawGraph(side, { quantity, time, memory }) {
  const { position, ringed, rewirings, rewiring_at } = data.scene;
  const part = (name) => byId(CONDITIONS[side]).querySelector(`.${name}`);
  const frame = frameAt(time);
  const { crosses, added } = rewirings[side ? 0 : rewiring_at[frame]];
  const byDefinition = side && quantity.scale === "ratio" ? " (1 by definition)" : "";
  part("title").textContent = `${quantity.panels[side]}, ${timeText(data.times[frame])}${byDefinition}`;
  part("added").setAttribute("d", lines(added));
  part("crosses").setAttribute("d", crosses.map(cross).join(""));
  const spot = position[data.names.indexOf(memory)];
  setAttributes(part("chosen"), spot ? { cx: spot[0], cy: spot[1], display: "inline" } : { display: "none" });
  shades(quantity, side, frame).forEach((shade, drawn) => {
    const used = ringed[frame].includes(drawn);
    setAttributes(part("discs").children[drawn], {
      fill: quantity.colours[Math.round(shade * (quantity.colours.length - 1))],
      stroke: used ? data.colours.ink : data.colours.muted,
      "stroke-width": used ? 3 : 0.7,
    });
  });
}

function memoryUnder({ currentTarget, clientX, clientY }) {
  const point = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM().inverse());
  const gaps = data.scene.position.map(([x, y]) => Math.hypot(x - point.x, y - point.y));
  return Math.min(...gaps) < REACH ? data.names[placeOfLeast(gaps)] : undefined;
}

// Both graphs and the key, under a title and over the caption, as a file that stands alone.
async function saveGraph(format, { quantity }) {
  const copy = (id, x, y, height) => {
    const picture = byId(id).cloneNode(true);
    picture.querySelector(".chosen")?.remove();
    setAttributes(picture, { x, y, width: WIDTH, height });
    return picture;
  };
  const keyTop = 56 + TITLE_HEIGHT + HEIGHT;
  const captionTop = keyTop + KEY_HEIGHT + 24;
  const [width, height] = [2 * WIDTH + 60, captionTop + 16 * data.caption.length];
  const sheet = shape(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT, fill: data.colours.ink },
    shape("rect", { width, height, fill: "white" }),
    shape("text", { x: 20, y: 32, "font-size": 20, "font-weight": 600 }, `${data.name}: ${quantity.title}`),
    ...CONDITIONS.map((id, side) => copy(id, 20 + side * (WIDTH + 20), 50, TITLE_HEIGHT + HEIGHT)),
    copy("key", (width - WIDTH) / 2, keyTop, KEY_HEIGHT),
    ...data.caption.map((line, row) => shape("text", { x: 20, y: captionTop + 16 * row, "font-size": 12 }, line)),
  );
  // A name may hold control characters, which XML forbids.
  const text = new XMLSerializer().serializeToString(sheet).replace(/[\0-\x1f]/g, " ");
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
  if (format === "png") {
    const image = element("img", { src: href });
    await image.decode();
    const canvas = element("canvas", { width: 2 * width, height: 2 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  element("a", { href, download: `graph-${quantity.key}.${format}` }).click();
}
