// The part of the world that the field shows. Zoomed in, it follows the fight until it is dragged.

const MAX_ZOOM = 8;

class View {
  constructor(episode) {
    Object.assign(this, { episode, zoom: 1, centre: null, dragged: false, position: 0 });
  }

  update(position, width, height) {
    const [x0, y0, x1, y1] = this.episode.bounds;
    Object.assign(this, { width, height, scale: this.zoom * Math.min(width / (x1 - x0), height / (y1 - y0)) });
    const [across, down] = [width / this.scale / 2, height / this.scale / 2];
    // The place that the wheel zoomed in on is held only until the game moves on.
    if (position !== this.position && !this.dragged) this.centre = null;
    this.position = position;
    const [x, y] = this.centre ?? (this.zoom > 1 ? this.followed(position, Math.min(across, down) / 2) : [0, 0]);
    const within = (value, low, high, half) => (high - low > 2 * half ? clamp(value, low + half, high - half) : (low + high) / 2);
    this.left = within(x, x0, x1, across) - across;
    this.top = within(y, y0, y1, down) + down;
  }

  at(x, y) {
    return [(x - this.left) * this.scale, (this.top - y) * this.scale];
  }

  world(px, py) {
    return [this.left + px / this.scale, this.top - py / this.scale];
  }

  box(x0, y0, x1, y1) {
    return [...this.at(x0, y1), (x1 - x0) * this.scale, (y1 - y0) * this.scale];
  }

  // With a pixel, what lies under that pixel stays there. Without one, the view follows the fight again.
  zoomTo(zoom, pixel) {
    const shrink = this.zoom / (this.zoom = clamp(zoom, 1, MAX_ZOOM));
    if (this.zoom === 1 || !pixel) Object.assign(this, { centre: null, dragged: false });
    else this.pan((this.width / 2 - pixel[0]) * (1 - shrink), (this.height / 2 - pixel[1]) * (1 - shrink));
  }

  drag(dx, dy) {
    if (this.zoom === 1) return;
    this.dragged = true;
    this.pan(dx, dy);
  }

  pan(dx, dy) {
    this.centre = this.world(this.width / 2 - dx, this.height / 2 - dy);
  }

  // Averaged over a few frames, so that the view does not jerk when a unit joins the fight or dies.
  followed(position, reach) {
    const centres = [0, 0.5, 1, 1.5, 2].map((ago) => meanPoint(this.followedPoints(Math.max(0, position - ago))));
    const centre = meanPoint(centres);
    // The middle of a scattered group may be empty ground, so the nearest unit is kept within `reach`.
    const distance = ([x, y]) => Math.hypot(x - centre[0], y - centre[1]);
    const nearest = this.followedPoints(position).reduce((a, b) => (distance(b) < distance(a) - 0.5 ? b : a));
    return centre.map((value, axis) => clamp(value, nearest[axis] - reach, nearest[axis] + reach));
  }

  // Where the fighting units are, or else the selected ones, the agent's, or any.
  followedPoints(position) {
    const byTag = this.episode.unitsAt(position);
    const units = [...byTag.values()];
    const fighting = units.flatMap((unit) => (byTag.has(unit.target_tag) ? [unit, byTag.get(unit.target_tag)] : []));
    const own = units.filter((unit) => unit.alliance === OWN);
    const group = [fighting, own.filter((unit) => unit.selected), own, units].find((each) => each.length);
    return group ? group.map(({ x, y }) => [x, y]) : [this.episode.bounds];
  }
}

function meanPoint(points) {
  return [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
}
