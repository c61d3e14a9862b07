// One recorded episode, unpacked from the page. The arrays are those of recording/columns.py.

const byId = (id) => document.getElementById(id);
const MANIFEST = JSON.parse(byId("manifest").textContent);
const { colours: COLOURS, teams: TEAMS, own: OWN, mobile: MOBILE } = MANIFEST;
const ARRAY_TYPES = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, int32: Int32Array, float32: Float32Array };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const isOwnMobile = (unit) => unit.alliance === OWN && unit.look.layer === MOBILE;

// Whatever comes from a file enters the page as text, here or through textContent.
function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function numberText(value) {
  return Number.isInteger(value) || Math.abs(value) >= 1000 ? String(Math.round(value)) : value.toPrecision(3);
}

// The difference between two Q values, which may be tiny beside the values themselves.
const gapText = (gap) => String(Number(gap.toPrecision(gap < 100 ? 2 : 3)));

function clockTime(loops) {
  const seconds = Math.floor(loops / MANIFEST.loops_per_second);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function sizeToScreen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

async function loadEpisode(index) {
  const text = atob(byId(`episode-${index}`).textContent);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Episode(MANIFEST.episodes[index], await new Response(stream).arrayBuffer());
}

class Episode {
  constructor(entry, buffer) {
    Object.assign(this, { about: entry.about, agent: entry.about.agent, steps: entry.steps, bounds: entry.bounds });
    Object.assign(this, { steadyFunctions: entry.steady_functions, heatLayouts: entry.heat_layouts, decimals: entry.decimals });
    Object.assign(this, { looks: entry.looks, ending: entry.ending });
    this.arrays = {};
    this.shapes = {};
    for (const [name, { dtype, shape, offset }] of Object.entries(entry.arrays)) {
      this.arrays[name] = new ARRAY_TYPES[dtype](buffer, offset, shape.reduce((a, b) => a * b, 1));
      this.shapes[name] = shape;
    }
    this.hasField = this.about.playable !== null;
    this.others = this.agent.slots.length - this.agent.areas.length;
    this.starts = [0];
    for (const count of this.arrays[this.hasField ? "unit_count" : "png_size"]) {
      this.starts.push(this.starts.at(-1) + count);
    }
    this.commands = Array.from({ length: this.steps + 1 }, () => []);
    this.arrays.command_step.forEach((step, row) => {
      const [x, y, x2, y2] = this.row("command_place", row);
      const name = this.about.command_names[this.arrays.command_name[row]];
      const [point, corner] = [[x, y], [x2, y2]].map((place) => (isNaN(place[0]) ? null : place));
      this.commands[step].push({ name, point, corner });
    });
    this.unitsByFrame = new Map();
    this.deaths = new Map(); // by frame
    this.arrays.death_frame?.forEach((frame, row) => {
      const [x, y] = this.row("death_place", row);
      if (!this.deaths.has(frame)) this.deaths.set(frame, []);
      this.deaths.get(frame).push({ x, y, type: this.arrays.death_type[row], alliance: this.arrays.death_alliance[row] });
    });
    // A large army's trails would hide it.
    this.hasTrails = this.hasField && [...this.units(0).values()].filter(isOwnMobile).length <= 5;
  }

  // The deaths whose marks still show, each with an opacity.
  recentDeaths(position) {
    const frame = Math.floor(position);
    const now = this.arrays.loop[frame] + (position - frame) * this.loopsAfter(frame);
    const deaths = [];
    for (let then = frame; then >= 0 && now - this.arrays.loop[then] < MANIFEST.death_loops; then--) {
      const opacity = 1 - (now - this.arrays.loop[then]) / MANIFEST.death_loops;
      deaths.push(...(this.deaths.get(then) ?? []).map((death) => ({ ...death, opacity })));
    }
    return deaths;
  }

  isWall(x, y) {
    return x >= 0 && x < this.shapes.walls?.[1] && Boolean(this.row("walls", Math.max(0, Math.floor(y)))[Math.floor(x)]);
  }

  row(name, index) {
    const size = this.arrays[name].length / this.shapes[name][0];
    return this.arrays[name].subarray(index * size, (index + 1) * size);
  }

  // What this step's action added to the score.
  gain(step) {
    return step < this.steps ? this.arrays.score[step + 1] - this.arrays.score[step] : 0;
  }

  explored(step) {
    return Boolean(this.arrays.explored?.[step]);
  }

  choseTheBest(step) {
    const available = this.row("available", step);
    return this.row("slot_value", step).every((value, slot) => !available[slot] || value <= this.arrays.chosen_value[step]);
  }

  typeName(type) {
    return this.about.type_names[type] ?? `Type ${type}`;
  }

  png(frame) {
    return new Blob([this.arrays.png.subarray(this.starts[frame], this.starts[frame + 1])], { type: "image/png" });
  }

  // A Map from tag to unit.
  units(frame) {
    if (!this.unitsByFrame.has(frame)) {
      if (this.unitsByFrame.size > 64) this.unitsByFrame.clear();
      const columns = Object.entries(MANIFEST.unit_scales).map(([name, scale]) => [name, this.arrays[`units.${name}`], scale]);
      const units = new Map();
      for (let row = this.starts[frame]; row < this.starts[frame + 1]; row++) {
        const unit = {};
        for (const [name, values, scale] of columns) unit[name] = values[row] / scale;
        unit.look = this.looks[unit.unit_type];
        units.set(unit.tag, unit);
      }
      this.unitsByFrame.set(frame, units);
    }
    return this.unitsByFrame.get(frame);
  }

  loopsAfter(frame) {
    return this.arrays.loop[Math.min(frame + 1, this.steps)] - this.arrays.loop[frame];
  }

  // The same unit a frame later, unless it is gone or was put elsewhere.
  successor(unit, frame) {
    const next = this.units(Math.min(frame + 1, this.steps)).get(unit.tag);
    const reach = unit.look.layer === MOBILE ? 1 + MANIFEST.top_speed * this.loopsAfter(frame) : 0.1;
    return next && Math.hypot(next.x - unit.x, next.y - unit.y) <= reach ? next : null;
  }

  // Units between two frames, on their way from one to the next.
  unitsAt(position) {
    const frame = Math.floor(position);
    const part = position - frame;
    const units = new Map();
    for (const unit of this.units(frame).values()) {
      const next = part ? this.successor(unit, frame) : null;
      const moved = next && { x: unit.x + (next.x - unit.x) * part, y: unit.y + (next.y - unit.y) * part, facing: next.facing };
      units.set(unit.tag, moved ? { ...unit, ...moved } : unit);
    }
    return units;
  }

  // The latest heat map of one spatial function, or null if it has not been available recently.
  heat(frame, spatial) {
    if (spatial === null) return null;
    const last = Math.min(frame, this.steps - 1);
    for (let step = last; step >= Math.max(0, last - MANIFEST.hold_steps); step--) {
      if (this.row("available", step)[this.others + spatial]) return { ...this.heatOfStep(step, spatial), step, held: step < frame };
    }
    return null;
  }

  heatOfStep(step, spatial) {
    const index = step * this.agent.areas.length + spatial;
    const [low, high] = this.arrays.heat_range.subarray(2 * index, 2 * index + 2);
    const { rows, columns, row_of: rowOf, column_of: columnOf, as_marks: asMarks } = this.heatLayouts[spatial];
    const [pool, [, , storedRows, storedColumns]] = [this.about.heat_pool, this.shapes.heat];
    // Cells that click the same minimap pixel are drawn as one, with the highest of their levels.
    const levels = new Uint8Array(rows * columns);
    rowOf.forEach((row, y) => columnOf.forEach((column, x) => {
      const level = this.arrays.heat[(index * storedRows + Math.floor(y / pool)) * storedColumns + Math.floor(x / pool)];
      levels[row * columns + column] = Math.max(levels[row * columns + column], level);
    }));
    // The only cell on offer is the best, not the worst.
    const first = levels.findIndex(Boolean);
    if (first >= 0 && first === levels.findLastIndex(Boolean)) levels[first] = 255;
    const { width, height, ...area } = this.agent.areas[spatial];
    const [x, y] = area.on_screen ? this.row("camera", step) : [0, 0];
    const [left, top, cellWidth, cellHeight] = [x + area.left, y + area.top, width / columns, height / rows];
    const centre = (cell) => [left + ((cell % columns) + 0.5) * cellWidth, top - (Math.floor(cell / columns) + 0.5) * cellHeight];
    const [clickedRow, clickedColumn] = this.row("cell", step);
    const clicked = this.arrays.slot[step] === this.others + spatial ? rowOf[clickedRow] * columns + columnOf[clickedColumn] : null;
    const name = this.agent.slots[this.others + spatial];
    return { spatial, name, asMarks, levels, clicked, centre, rows, columns, low, high, left, top, width, height, cellWidth, cellHeight };
  }

  // The spatial function that was chosen, or else the best that could have been.
  leadingSpatial(step) {
    if (!this.agent.value_kind || step >= this.steps) return null;
    if (this.arrays.slot[step] >= this.others) return this.arrays.slot[step] - this.others;
    const [values, available] = [this.row("slot_value", step), this.row("available", step)];
    let best = null;
    for (let slot = this.others; slot < values.length; slot++) {
      if (available[slot] && (best === null || values[slot] > values[best])) best = slot;
    }
    return best === null ? null : best - this.others;
  }

  valueText(value) {
    if (this.agent.value_kind === "q") return value.toFixed(this.decimals);
    // One click in thousands has a small chance, which must not read as none.
    if (value > 0 && value < 1e-5) return "<0.001%";
    return `${(100 * value).toFixed(value < 0.001 ? 3 : value < 0.01 ? 2 : 1)}%`;
  }
}
