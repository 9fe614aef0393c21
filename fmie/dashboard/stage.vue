<!-- Draws what picture.py gives, and reports clicks. Names only ever appear as text, never as markup. -->
<template>
  <div class="fmie-stage" :class="'fmie-tool-' + tool">
    <div class="fmie-tools">
      <form class="fmie-find" @submit.prevent="submit('use')">
        <input
          v-model="typed" aria-label="Name of a memory" placeholder="Type a memory" role="combobox"
          autocomplete="off" autocapitalize="none" spellcheck="false" :aria-expanded="String(offered.length > 0)"
          @input="offer" @blur="offering = false" @keydown.esc="offering = false"
          @keydown.down.prevent="move(1)" @keydown.up.prevent="move(-1)"
        />
        <button type="submit" :disabled="!typed">Use</button>
        <button type="button" :disabled="!typed" @click="submit('show')">Find</button>
        <div v-if="offered.length" class="fmie-offers" role="listbox">
          <div
            v-for="(name, place) in offered" :key="place" role="option" :aria-selected="String(place === marked)"
            @mousedown.prevent @click="typed = name; offering = false"
          >{{ name }}</div>
        </div>
      </form>
      <div class="fmie-switch" role="group" aria-label="What a click does">
        <span>Click to</span>
        <button
          v-for="(hint, name) in hints" :key="name" :aria-pressed="String(tool === name)"
          @click="tool = name; end = null; hinting = true"
        >{{ name }}</button>
      </div>
      <p class="fmie-notice" :class="{ 'fmie-refused': frame.refused && !hinting }" role="status">{{ message }}</p>
      <div class="fmie-clock"><b>{{ frame.time }}</b> <span>{{ frame.meetings }}</span></div>
    </div>

    <div class="fmie-graphs">
      <figure v-for="(title, side) in frame.titles" :key="side">
        <figcaption>{{ title }} <small>{{ side ? frame.baseline : "one replicate" }}</small></figcaption>
        <svg :viewBox="'0 0 ' + scene.canvas.join(' ')" :font-size="scene.font" role="group" :aria-label="title">
          <path class="fmie-links" :d="paths.present" :opacity="scene.opacity * (side ? 0.4 : 1)" />
          <g v-if="!side">
            <path class="fmie-added" :d="paths.added" />
            <path class="fmie-gone" :d="paths.gone" />
            <path class="fmie-crosses" :d="paths.crosses" />
            <g v-if="tool === 'cut'">
              <path
                v-for="pair in scene.links.concat(frame.added)" :key="pair.join()" class="fmie-link"
                :d="lines([pair])" @click="toggle(pair.map(nameAt))"
              />
            </g>
          </g>
          <g
            v-for="(memory, place) in scene.memories" :key="memory.name" class="fmie-memory" role="button"
            :class="{ 'fmie-latest': frame.latest[side].includes(place), 'fmie-end': end === memory.name }"
            :aria-label="memory.name" :tabindex="side ? -1 : 0"
            @click="press(memory.name)" @keydown.enter="press(memory.name)"
            @pointerenter="pointed = memory.name" @focus="pointed = memory.name"
          >
            <circle class="fmie-reach" :cx="memory.at[0]" :cy="memory.at[1]" :r="scene.radius * 1.45" />
            <circle
              class="fmie-disc" :cx="memory.at[0]" :cy="memory.at[1]" :r="scene.radius"
              :fill="frame.colours[side][place]"
            />
            <text v-if="memory.label" :x="memory.labelAt[0]" :y="memory.labelAt[1]">{{ memory.label }}</text>
          </g>
        </svg>
      </figure>
    </div>

    <div class="fmie-key">
      <label>
        Colour by
        <select :value="frame.colouring" @change="act(['colour_by', $event.target.value])">
          <option v-for="(title, key) in scene.colourings" :key="key" :value="key">{{ title }}</option>
        </select>
      </label>
      <div
        class="fmie-ramp" role="img" :aria-label="frame.key.label"
        :style="{ background: 'linear-gradient(to right, ' + frame.key.colours.join() + ')' }"
      >
        <span v-for="tick in frame.key.ticks" :key="tick[1]" :style="{ left: percent(tick[0]) }">{{ tick[1] }}</span>
      </div>
      <output class="fmie-reading">{{ reading }}</output>
    </div>

    <figure class="fmie-curves">
      <figcaption>{{ frame.chart.label }} <small>network solid, baseline dashed</small></figcaption>
      <div class="fmie-chart">
        <span
          v-for="tick in frame.chart.yTicks" :key="'y' + tick[1]" class="fmie-y" :style="{ bottom: percent(tick[0]) }"
        ><i>{{ tick[1] }}</i></span>
        <span
          v-for="tick in frame.chart.xTicks" :key="'x' + tick[1]" class="fmie-x" :style="{ left: percent(tick[0]) }"
        >{{ tick[1] }}</span>
        <span
          v-for="(mark, place) in frame.chart.marks" :key="place" class="fmie-mark" :style="{ left: percent(mark[0]) }"
        >{{ mark[1] }}</span>
        <svg :viewBox="[0, 0, frame.chart.size, frame.chart.size].join(' ')" preserveAspectRatio="none">
          <g v-for="curve in frame.chart.curves" :key="curve.name" :stroke="curve.colour">
            <path :d="curve.lines[1]" class="fmie-baseline" />
            <path :d="curve.lines[0]" />
          </g>
        </svg>
      </div>
      <table class="fmie-legend">
        <thead><tr><th></th><th>network</th><th>baseline</th><th></th></tr></thead>
        <tbody>
          <tr v-for="curve in frame.chart.curves" :key="curve.name">
            <th :style="{ borderColor: curve.colour }" :title="curve.name">{{ curve.name }}</th>
            <td v-for="(value, side) in curve.values" :key="side">{{ value }}</td>
            <td><button :aria-label="'Drop ' + curve.name" @click="act(['unwatch', curve.name])">×</button></td>
          </tr>
        </tbody>
      </table>
    </figure>
    <p class="fmie-note">A dark ring marks the latest use, and a cross a cut link. {{ scene.note }}</p>
  </div>
</template>

<script>
module.exports = {
  data() {
    return {
      tool: "use",
      hints: {
        use: "Click a memory to use it, and press ▶ to let the news spread.",
        watch: "Click a memory to draw its need over time.",
        cut: "Click a link, or its two ends, to cut it or to restore it.",
      },
      hinting: false,
      end: null,
      pointed: null,
      typed: "",
      offering: false,
      marked: -1,
    };
  },
  computed: {
    scene() {
      return JSON.parse(this.scene_json);
    },
    frame() {
      return JSON.parse(this.frame_json);
    },
    offered() {
      const [typed, names] = JSON.parse(this.offered_json);
      return this.offering && this.typed && typed ? names : [];
    },
    message() {
      if (this.end !== null) return `Now click a memory that is linked to “${this.end}”.`;
      return (!this.hinting && this.frame.notice) || this.hints[this.tool];
    },
    reading() {
      const place = this.scene.memories.findIndex((memory) => memory.name === this.pointed);
      if (place < 0) return "";
      const [network, baseline] = this.frame.values.map((side) => side[place]);
      return `${this.pointed}: ${network}` + (this.frame.colouring === "ratio" ? "" : `, baseline ${baseline}`);
    },
    paths() {
      const cut = new Set(this.frame.cut.map(String));
      const cross = (pair) => {
        const [a, b] = pair.map((place) => this.scene.memories[place].at);
        return `M${(a[0] + b[0]) / 2 - 4},${(a[1] + b[1]) / 2 - 4}l8,8m0,-8l-8,8`;
      };
      return {
        present: this.lines(this.scene.links.filter((pair) => !cut.has(String(pair)))),
        added: this.lines(this.frame.added),
        gone: this.lines(this.frame.cut),
        crosses: this.frame.cut.map(cross).join(""),
      };
    },
  },
  methods: {
    percent(share) {
      return `${100 * share}%`;
    },
    nameAt(place) {
      return this.scene.memories[place].name;
    },
    lines(pairs) {
      return pairs.map((pair) => "M" + pair.map((place) => this.scene.memories[place].at).join(" ")).join("");
    },
    send(...message) {
      this.hinting = false;
      this.end = null;
      this.act(message);
    },
    press(name) {
      this.pointed = name;
      if (this.tool !== "cut") this.send(this.tool, name);
      else if (this.end === null || this.end === name) this.end = this.end === null ? name : null;
      else this.toggle([this.end, name]);
    },
    toggle(names) {
      this.send("toggle_link", ...names);
    },
    offer(event) {
      this.offering = true;
      this.marked = -1;
      this.suggest(event.target.value);
    },
    move(by) {
      if (!this.offered.length) return;
      this.marked = Math.min(Math.max(this.marked + by, 0), this.offered.length - 1);
      this.typed = this.offered[this.marked];
    },
    submit(action) {
      this.send(action, this.typed);
      this.offering = false;
      this.$el.querySelector("input").select();
    },
  },
};
</script>
