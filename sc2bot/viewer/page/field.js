// The field: stacked canvases, so that the heat map lies over buildings and under mobile units.

const AFTERGLOW_FRAMES = 3;
const TRAIL_FRAMES = 10;
const LAYERS = ["ground", "heat", "units", "marks", "clicks"];

class Field {
  constructor(episode, onFault) {
    this.episode = episode;
    this.onFault = onFault;
    this.view = new View(episode);
    this.cells = document.createElement("canvas");
  }

  resize() {
    for (const name of LAYERS) {
      const { context, width, height } = sizeToScreen(byId(name));
      Object.assign(this, { [name]: context, width, height });
    }
    this.frameShown = null;
  }

  // `seconds` is the time since the last picture. With Infinity, the heat map does not fade.
  draw(position, heat, seconds) {
    const frame = Math.floor(position);
    if (!this.episode.hasField) return this.drawImage(frame);
    this.view.update(position, this.width, this.height);
    const units = this.episode.unitsAt(position);
    const ordered = [...units.values()].sort((a, b) => a.look.layer - b.look.layer || b.alliance - a.alliance);
    const isLarge = (unit) => unit.radius > MANIFEST.large_radius && unit.look.layer !== MOBILE;
    const deaths = this.episode.recentDeaths(position);
    for (const name of LAYERS) this[name].clearRect(0, 0, this.width, this.height);
    this.drawGround(frame);
    if (heat?.asMarks) this.drawMarks(heat, this.fade(heat, seconds));
    else if (heat) this.drawHeat(heat, this.fade(heat, seconds));
    this.drawCamera(frame);
    this.drawPaths(frame, ordered);
    this.drawPickups(position);
    if (heat && !heat.asMarks) for (const unit of ordered.filter(isLarge)) this.drawOutline(unit);
    for (const unit of ordered) this.drawUnit(isLarge(unit) ? this.ground : this.units, unit);
    for (const unit of ordered) this.drawLabels(unit);
    this.drawShots(frame, units);
    for (const { x, y, alliance, opacity } of deaths) {
      this.marks.globalAlpha = opacity;
      drawDeath(this.marks, ...this.view.at(x, y), clamp(0.33 * this.view.scale, 5, 16), alliance);
    }
    this.marks.globalAlpha = 1;
    this.drawClicks(frame);
    this.shown = { heat, units: ordered, deaths };
  }

  async drawImage(frame) {
    if (frame === this.frameShown) return;
    this.frameShown = frame;
    const request = (this.requests = (this.requests ?? 0) + 1);
    const image = await createImageBitmap(this.episode.png(frame)).catch((fault) => {
      // Not thrown: the browser reports a rejection later, when another episode may be open.
      if (!this.closed) this.onFault(fault);
    });
    if (!image || this.closed || request < this.answered) return;
    this.answered = request;
    const scale = Math.min(this.width / image.width, this.height / image.height);
    const [width, height] = [image.width * scale, image.height * scale];
    this.ground.clearRect(0, 0, this.width, this.height);
    this.ground.drawImage(image, (this.width - width) / 2, (this.height - height) / 2, width, height);
  }

  drawGround(frame) {
    const context = this.ground;
    const [x0, y0, x1, y1] = this.episode.about.playable;
    context.fillStyle = COLOURS.ground;
    context.fillRect(...this.view.box(x0, y0, x1, y1));
    context.fillStyle = COLOURS.grid;
    for (let x = Math.ceil(x0 / 2) * 2; x < x1; x += 2) context.fillRect(...this.view.at(x, y1), 1, (y1 - y0) * this.view.scale);
    for (let y = Math.ceil(y0 / 2) * 2; y < y1; y += 2) context.fillRect(...this.view.at(x0, y), (x1 - x0) * this.view.scale, 1);
    const { walls, visibility } = this.episode.arrays;
    context.fillStyle = COLOURS.cliff;
    context.beginPath();
    walls?.forEach((isWall, cell) => {
      const [x, y] = [cell % this.episode.shapes.walls[1], Math.floor(cell / this.episode.shapes.walls[1])];
      if (isWall) context.rect(...this.view.box(x, y, x + 1, y + 1));
    });
    context.fill();
    if (visibility) {
      const [, rows, columns] = this.episode.shapes.visibility;
      const seen = this.episode.row("visibility", frame);
      const shade = (row, column) => MANIFEST.fog[Math.min(seen[(rows - 1 - row) * columns + column], 2)];
      this.drawWithin(context, [x0, y0, x1, y1], this.paintCells(rows, columns, shade), [0, 0, columns, rows]);
    }
    context.beginPath();
    context.rect(...this.view.box(x0, y0, x1, y1));
    stroke(context, COLOURS.edge, 1.5);
  }

  paintCells(rows, columns, colourOf) {
    const image = new ImageData(columns, rows);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) image.data.set(colourOf(row, column), 4 * (row * columns + column));
    }
    Object.assign(this.cells, { width: columns, height: rows });
    this.cells.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    return this.cells;
  }

  drawWithin(context, clip, image, place) {
    context.save();
    context.beginPath();
    context.rect(...this.view.box(...clip));
    context.clip();
    context.drawImage(image, ...this.view.box(...place));
    context.restore();
  }

  // Moving averages of each cell's level, and of whether it is allowed, as in heat_maps.py.
  fade({ spatial, levels }, seconds) {
    if (this.shown?.heat?.spatial !== spatial) this.means = null;
    const kept = this.means ? Math.exp(-seconds / MANIFEST.fade_seconds) : 0;
    const [totals, presence] = (this.means ??= [0, 1].map(() => new Float32Array(levels.length)));
    levels.forEach((level, cell) => {
      totals[cell] = kept * totals[cell] + (1 - kept) * level;
      presence[cell] = kept * presence[cell] + (1 - kept) * (level > 0);
    });
    return { level: (cell) => clamp(Math.round(totals[cell] / presence[cell]) || 0, 0, 255), opacity: (cell) => clamp(2 * presence[cell] - 0.2, 0, 1) };
  }

  drawHeat({ rows, columns, left, top, width, height }, { level, opacity }) {
    const colours = MANIFEST.heat[this.episode.agent.value_kind];
    const cells = this.paintCells(rows, columns, (row, column) => {
      const [red, green, blue, alpha] = colours[level(row * columns + column)];
      return [red, green, blue, alpha * opacity(row * columns + column)];
    });
    this.heat.imageSmoothingEnabled = false;
    this.drawWithin(this.heat, this.episode.bounds, cells, [left, top - height, left + width, top]);
  }

  drawMarks({ levels, centre }, { level, opacity }) {
    const kind = this.episode.agent.value_kind;
    for (const cell of [...levels.keys()].filter(opacity).sort((a, b) => level(a) - level(b))) {
      const half = Math.max(MANIFEST.mark_sizes[kind][level(cell)] * this.view.scale, 2.5);
      this.marks.globalAlpha = opacity(cell);
      drawMark(this.marks, ...this.view.at(...centre(cell)), half, rgb(MANIFEST.marks[kind][level(cell)]));
    }
  }

  drawCamera(frame) {
    const [x, y] = this.episode.row("camera", frame);
    const half = MANIFEST.camera_width / 2;
    const context = this.units;
    const [left, top, width, height] = this.view.box(x - half, y - half, x + half, y + half);
    context.globalAlpha = 0.6;
    context.beginPath();
    context.rect(left, top, width, height);
    stroke(context, COLOURS.camera, 1, [6, 5]);
    context.font = "11px sans-serif";
    context.fillStyle = COLOURS.camera;
    Object.assign(context, { textAlign: "left", textBaseline: "top" });
    context.fillText("Camera", left + 5, Math.max(top, 0) + 4);
    context.globalAlpha = 1;
  }

  // Where a small army has been, and where this step sends it.
  drawPaths(frame, units) {
    const context = this.units;
    const walkers = units.filter(isOwnMobile);
    for (const unit of this.episode.hasTrails && walkers.length <= 10 ? walkers : []) {
      const points = [this.view.at(unit.x, unit.y)];
      for (let earlier = frame; earlier >= Math.max(0, frame - TRAIL_FRAMES); earlier--) {
        const then = this.episode.units(earlier).get(unit.tag);
        if (!then || (earlier < frame && !this.episode.successor(then, earlier))) break;
        points.push(this.view.at(then.x, then.y));
      }
      line(context, points);
      stroke(context, TRAIL_COLOUR, 3);
    }
    for (const { name, point, corner } of this.episode.commands[frame]) {
      if (!point || corner || /^select|camera/i.test(name)) continue;
      for (const unit of walkers.filter((each) => each.selected).slice(0, 30)) {
        line(context, [this.view.at(unit.x, unit.y), this.atWithinView(point)]);
        stroke(context, `${COLOURS.selection}50`, 1, [3, 5]);
      }
    }
  }

  // A ring stays for a moment where something was picked up or reached.
  drawPickups(position) {
    const context = this.units;
    for (let frame = Math.max(0, Math.floor(position) - AFTERGLOW_FRAMES); frame + 1 <= position; frame++) {
      const age = (position - frame - 1) / AFTERGLOW_FRAMES;
      context.globalAlpha = 1 - age;
      for (const unit of this.episode.units(frame).values()) {
        if (!unit.look.collected || !unit.visible || this.episode.successor(unit, frame)) continue;
        circle(context, ...this.view.at(unit.x, unit.y), (unit.radius + 0.2 + 0.5 * age) * this.view.scale);
        stroke(context, `${COLOURS.mineral}90`, 1.5);
      }
    }
    context.globalAlpha = 1;
  }

  // The heat map covers a large structure, so its outline is drawn again on top.
  drawOutline(unit) {
    const [[x, y], radius] = [this.view.at(unit.x, unit.y), unit.radius * this.view.scale];
    if (unit.selected) drawSelection(this.units, x, y, radius, this.view.scale);
    if (unit.visible && unit.look.outlined) outlineLook(this.units, unit.look, unit.alliance, x, y, radius);
  }

  drawUnit(context, unit) {
    const [x, y] = this.view.at(unit.x, unit.y);
    const radius = unit.radius * this.view.scale;
    if (unit.selected) drawSelection(context, x, y, radius, this.view.scale);
    context.globalAlpha = !unit.visible ? 0.35 : unit.build_progress < 1 ? 0.45 : 1;
    drawLook(context, unit.look, unit.alliance, x, y, radius, unit.facing);
    context.globalAlpha = 1;
    if (unit.carrying) {
      const [cx, cy] = [x + 1.2 * radius * Math.cos(unit.facing), y - 1.2 * radius * Math.sin(unit.facing)];
      fillDiamond(context, cx, cy, 0.6 * radius, unit.carrying === 1 ? COLOURS.mineral : COLOURS.gas);
    }
  }

  drawLabels(unit) {
    const [x, y] = this.view.at(unit.x, unit.y);
    const [size, radius] = [0.48 * this.view.scale, unit.radius * this.view.scale];
    const lines = (unit.look.captioned ? unit.look.name.split(" ") : []).map((word) => [word, COLOURS.text]);
    const queued = unit.queue_length > 1 ? ` +${unit.queue_length - 1}` : "";
    if (unit.product) lines.push([this.episode.typeName(unit.product) + queued, COLOURS.training]);
    lines.forEach(([text, colour], i) => drawText(this.units, text, x, y + (i - (lines.length - 1) / 2) * size * 1.15, size, colour));
    if (!unit.look.has_health || !unit.visible) return;
    const bars = [];
    if (unit.build_progress < 1) {
      bars.push([unit.build_progress, "progress"]);
    } else if (unit.health < unit.health_max || unit.shields < unit.shields_max) {
      const fraction = unit.health / unit.health_max;
      bars.push([fraction, fraction > 0.6 ? "healthy" : fraction > 0.3 ? "hurt" : "dying"]);
      if (unit.shields_max) bars.push([unit.shields / unit.shields_max, "shields"]);
    }
    if (unit.product) bars.push([unit.product_progress, "training"]);
    const [half, height] = [Math.max(0.7 * radius, 0.38 * this.view.scale), clamp(0.14 * this.view.scale, 3, 6)];
    const bottom = y - (unit.look.captioned ? 0.5 * radius : radius + 2);
    bars.forEach((bar, row) => drawBar(this.units, x - half, bottom - (row + 1) * (height + 1), 2 * half, height, ...bar));
  }

  drawShots(frame, units) {
    if (frame === 0) return;
    const before = this.episode.units(frame - 1);
    for (const unit of units.values()) {
      const target = units.get(unit.target_tag);
      const cooledTo = Math.max(0, (before.get(unit.tag)?.weapon_cooldown ?? 0) - this.episode.loopsAfter(frame - 1));
      if (!unit.target_tag || !target || unit.weapon_cooldown <= cooledTo + 0.5) continue;
      const colour = unit.alliance === OWN ? COLOURS.own_shot : COLOURS.enemy_shot;
      const reach = Math.hypot(target.x - unit.x, target.y - unit.y) || 1;
      const along = (far) => this.view.at(unit.x + ((target.x - unit.x) * far) / reach, unit.y + ((target.y - unit.y) * far) / reach);
      const hit = along(reach - target.radius);
      line(this.units, [along(unit.radius), hit]);
      stroke(this.units, `${colour}c0`, unit.alliance === OWN ? 1.3 : 2.5);
      circle(this.units, ...hit, Math.min(0.1 * this.view.scale, 4));
      this.units.fillStyle = colour;
      this.units.fill();
    }
  }

  atWithinView([x, y]) {
    const [x0, y0, x1, y1] = this.episode.bounds;
    return this.view.at(clamp(x, x0, x1), clamp(y, y0, y1));
  }

  drawClicks(frame) {
    for (let step = Math.max(0, frame - AFTERGLOW_FRAMES); step <= frame; step++) {
      const context = step === frame ? this.clicks : this.units;
      const colour = this.episode.explored(step) ? COLOURS.explored : COLOURS.click;
      context.globalAlpha = step === frame ? 1 : 0.5 / (frame - step);
      for (const { point, corner } of this.episode.commands[step].filter((command) => command.point)) {
        const [x, y] = this.atWithinView(point);
        if (corner) {
          const [x2, y2] = this.atWithinView(corner);
          drawSelectionBox(context, x, y, x2 - x, y2 - y, colour);
        } else if (step === frame) {
          drawCrosshair(context, x, y, 10, colour);
        } else {
          circle(context, x, y, 5);
          stroke(context, colour, 1.5);
        }
      }
      context.globalAlpha = 1;
    }
  }
}
