// The field: four stacked canvases, so that the heat map lies over buildings and under what walks.

const AFTERGLOW_FRAMES = 3;
const TRAIL_FRAMES = 10;

class Field {
  constructor(episode, onFault) {
    this.episode = episode;
    this.onFault = onFault;
    this.cells = document.createElement("canvas");
    this.resize();
  }

  resize() {
    for (const name of ["ground", "heat", "units", "clicks"]) {
      const { context, width, height } = sizeToScreen(byId(name));
      Object.assign(this, { [name]: context, width, height });
    }
    this.frameShown = null;
    if (!this.episode.hasField) return;
    const [x0, y0, x1, y1] = this.episode.bounds;
    this.scale = Math.min(this.width / (x1 - x0), this.height / (y1 - y0));
    this.left = (x0 + x1 - this.width / this.scale) / 2;
    this.top = (y0 + y1 + this.height / this.scale) / 2;
    for (const context of [this.ground, this.heat]) {
      context.beginPath();
      context.rect(...this.box(x0, y0, x1, y1));
      context.clip();
    }
  }

  at(x, y) {
    return [(x - this.left) * this.scale, (this.top - y) * this.scale];
  }

  box(x0, y0, x1, y1) {
    return [...this.at(x0, y1), (x1 - x0) * this.scale, (y1 - y0) * this.scale];
  }

  draw(position, heat) {
    const frame = Math.floor(position);
    if (!this.episode.hasField) return this.drawImage(frame);
    const units = this.episode.unitsAt(position);
    const ordered = [...units.values()].sort((a, b) => a.look.layer - b.look.layer || b.alliance - a.alliance);
    const isLarge = (unit) => unit.radius > MANIFEST.large_radius && unit.look.layer !== MOBILE;
    if (frame !== this.frameShown) {
      this.drawGround(frame);
      for (const unit of ordered.filter(isLarge)) this.drawUnit(this.ground, unit);
    }
    for (const context of [this.heat, this.units, this.clicks]) context.clearRect(0, 0, this.width, this.height);
    if (heat) this.drawHeat(heat);
    this.drawCamera(frame);
    this.drawPaths(frame, ordered);
    this.drawDepartures(position);
    for (const unit of ordered) if (!isLarge(unit)) this.drawUnit(this.units, unit);
    for (const unit of ordered) this.drawLabels(unit);
    this.drawShots(frame, units);
    this.drawClicks(frame);
    Object.assign(this, { frameShown: frame, heatShown: heat, unitsShown: ordered });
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
    context.clearRect(0, 0, this.width, this.height);
    context.fillStyle = COLOURS.ground;
    context.fillRect(...this.box(x0, y0, x1, y1));
    context.fillStyle = COLOURS.grid;
    for (let x = Math.ceil(x0 / 2) * 2; x < x1; x += 2) context.fillRect(...this.at(x, y1), 1, (y1 - y0) * this.scale);
    for (let y = Math.ceil(y0 / 2) * 2; y < y1; y += 2) context.fillRect(...this.at(x0, y), (x1 - x0) * this.scale, 1);
    if (this.episode.arrays.visibility) {
      const [, rows, columns] = this.episode.shapes.visibility;
      const seen = this.episode.row("visibility", frame);
      const shade = (row, column) => MANIFEST.fog[Math.min(seen[(rows - 1 - row) * columns + column], 2)];
      context.save();
      context.beginPath();
      context.rect(...this.box(x0, y0, x1, y1));
      context.clip();
      context.drawImage(this.paintCells(rows, columns, shade), ...this.box(0, 0, columns, rows));
      context.restore();
    }
    context.beginPath();
    context.rect(...this.box(x0, y0, x1, y1));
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

  drawHeat({ levels, rows, columns, left, top, cellWidth, cellHeight }) {
    const colours = MANIFEST.heat[this.episode.agent.value_kind];
    const cells = this.paintCells(rows, columns, (row, column) => colours[levels[row * columns + column]]);
    this.heat.imageSmoothingEnabled = false;
    this.heat.drawImage(cells, ...this.box(left, top - rows * cellHeight, left + columns * cellWidth, top));
  }

  drawCamera(frame) {
    const [x, y] = this.episode.row("camera", frame);
    const half = MANIFEST.camera_width / 2;
    const context = this.units;
    const [left, top, width, height] = this.box(x - half, y - half, x + half, y + half);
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
    const walkers = units.filter((unit) => unit.alliance === OWN && unit.look.layer === MOBILE);
    for (const unit of walkers.length <= 5 ? walkers : []) {
      const points = [this.at(unit.x, unit.y)];
      for (let earlier = frame; earlier >= Math.max(0, frame - TRAIL_FRAMES); earlier--) {
        const then = this.episode.units(earlier).get(unit.tag);
        if (!then) break;
        points.push(this.at(then.x, then.y));
      }
      line(context, points);
      stroke(context, `${TEAMS[OWN].body}60`, 3);
    }
    for (const { name, point, corner } of this.episode.commands[frame]) {
      if (!point || corner || /^select|camera/i.test(name)) continue;
      for (const unit of walkers.filter((each) => each.selected).slice(0, 30)) {
        line(context, [this.at(unit.x, unit.y), this.atWithinView(point)]);
        stroke(context, `${COLOURS.selection}50`, 1, [3, 5]);
      }
    }
  }

  // Deaths, and things picked up or reached, linger for a moment.
  drawDepartures(position) {
    const context = this.units;
    for (let frame = Math.max(0, Math.floor(position) - AFTERGLOW_FRAMES); frame + 1 <= position; frame++) {
      const age = (position - frame - 1) / AFTERGLOW_FRAMES;
      const [before, after] = [this.episode.units(frame), this.episode.units(frame + 1)];
      const targets = new Set([...before.values()].map((unit) => unit.target_tag));
      // A new wave replaces the surviving Marines, which is no death.
      const renewed = [...after.values()].some((unit) => unit.alliance === OWN && !before.has(unit.tag));
      context.globalAlpha = 1 - age;
      for (const unit of before.values()) {
        if (this.episode.successor(unit, frame) || !unit.visible) continue;
        const [x, y] = this.at(unit.x, unit.y);
        const radius = (unit.radius + 0.2 + 0.5 * age) * this.scale;
        const fought = unit.target_tag || targets.has(unit.tag) || unit.health < unit.health_max;
        if (!unit.look.has_health) {
          circle(context, x, y, radius);
          stroke(context, `${COLOURS.mineral}90`, 1.5);
        } else if (fought && !(renewed && unit.alliance === OWN)) {
          drawBurst(context, x, y, radius, (TEAMS[unit.alliance] ?? TEAMS[OWN]).body);
        }
      }
    }
    context.globalAlpha = 1;
  }

  drawUnit(context, unit) {
    const [x, y] = this.at(unit.x, unit.y);
    const radius = unit.radius * this.scale;
    if (unit.selected) drawSelection(context, x, y, radius + 0.18 * this.scale);
    context.globalAlpha = !unit.visible ? 0.35 : unit.build_progress < 1 ? 0.45 : 1;
    drawLook(context, unit.look, unit.alliance, x, y, radius, unit.facing);
    context.globalAlpha = 1;
    if (unit.carrying) {
      const [cx, cy, size] = [x + 1.2 * radius * Math.cos(unit.facing), y - 1.2 * radius * Math.sin(unit.facing), 0.6 * radius];
      line(context, [[cx - size, cy], [cx, cy - size], [cx + size, cy], [cx, cy + size]]);
      context.fillStyle = unit.carrying === 1 ? COLOURS.mineral : COLOURS.gas;
      context.fill();
    }
  }

  drawLabels(unit) {
    const context = this.units;
    if (unit.look.captioned) {
      const [x, y] = this.at(unit.x, unit.y);
      const size = 0.48 * this.scale;
      Object.assign(context, { font: `${size}px sans-serif`, fillStyle: COLOURS.text, textAlign: "center", textBaseline: "middle" });
      const words = unit.look.name.split(" ");
      Object.assign(context, { strokeStyle: `${COLOURS.ink}90`, lineWidth: 3, lineJoin: "round" });
      context.setLineDash([]);
      words.forEach((word, i) => {
        const place = [x, y + (i - (words.length - 1) / 2) * size * 1.15];
        context.strokeText(word, ...place);
        context.fillText(word, ...place);
      });
    }
    const building = unit.build_progress < 1;
    if (!unit.look.has_health || !unit.visible || !(building || unit.health < unit.health_max)) return;
    const share = building ? unit.build_progress : unit.health / unit.health_max;
    const half = Math.max(0.7 * unit.radius, 0.42);
    const [left, bottom] = [unit.x - half, unit.y + (unit.look.captioned ? 0.5 * unit.radius : unit.radius + 0.08)];
    context.fillStyle = COLOURS.ink;
    context.fillRect(...this.box(left, bottom, left + 2 * half, bottom + 0.14));
    context.fillStyle = COLOURS[building ? "progress" : share > 0.6 ? "healthy" : share > 0.3 ? "hurt" : "dying"];
    context.fillRect(...this.box(left, bottom, left + 2 * half * share, bottom + 0.14));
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
      const along = (far) => this.at(unit.x + ((target.x - unit.x) * far) / reach, unit.y + ((target.y - unit.y) * far) / reach);
      const hit = along(reach - target.radius);
      line(this.units, [along(unit.radius), hit]);
      stroke(this.units, `${colour}c0`, unit.alliance === OWN ? 1.3 : 2.5);
      circle(this.units, ...hit, 0.1 * this.scale);
      this.units.fillStyle = colour;
      this.units.fill();
    }
  }

  atWithinView([x, y]) {
    const [x0, y0, x1, y1] = this.episode.bounds;
    return this.at(clamp(x, x0, x1), clamp(y, y0, y1));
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
          context.beginPath();
          context.rect(x, y, x2 - x, y2 - y);
          stroke(context, colour, 1.5);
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

  // What lies under a point of the stage, as lines of text.
  describe(px, py) {
    if (!this.unitsShown) return [];
    const [x, y] = [this.left + px / this.scale, this.top - py / this.scale];
    const lines = [];
    const unit = this.unitsShown.findLast((each) => Math.hypot(each.x - x, each.y - y) <= each.radius + 0.1);
    if (unit) {
      const health = unit.look.has_health ? `, health ${Math.ceil(unit.health)}/${Math.ceil(unit.health_max)}` : "";
      lines.push(this.episode.typeName(unit.unit_type) + health + (unit.contents ? `, ${unit.contents} left` : ""));
    }
    const heat = this.heatShown;
    if (heat && x >= heat.left && x < heat.left + heat.width && y <= heat.top && y > heat.top - heat.height) {
      const [row, column] = [Math.floor((heat.top - y) / heat.cellHeight), Math.floor((x - heat.left) / heat.cellWidth)];
      const value = heat.low + ((heat.high - heat.low) * heat.levels[row * heat.columns + column]) / 255;
      lines.push(`${heat.name} here: about ${this.episode.valueText(value)}`);
    }
    return lines;
  }
}
