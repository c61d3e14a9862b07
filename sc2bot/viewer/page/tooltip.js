// What lies under the pointer, in words.

const percent = (share) => `${Math.floor(100 * share)}%`;

function describePoint(field, px, py) {
  const { episode, view, shown } = field;
  const [x, y] = view.world(px, py);
  const distance = (thing) => Math.hypot(thing.x - x, thing.y - y);
  const unit = shown.units.findLast((each) => distance(each) <= each.radius + 0.1);
  return [
    ...(unit ? describeUnit(episode, unit) : []),
    ...shown.deaths.filter((death) => distance(death) <= 0.5).map((death) => `${episode.typeName(death.type)}, killed`),
    ...(episode.isWall(x, y) ? ["Wall"] : []),
    ...(shown.heat ? [describeCell(episode, shown.heat, x, y, Math.max(0.45, 8 / view.scale))] : []),
  ];
}

function describeUnit(episode, unit) {
  const parts = [episode.typeName(unit.unit_type)];
  const outOf = (name) => `${name} ${Math.ceil(unit[name])}/${Math.ceil(unit[`${name}_max`])}`;
  if (unit.build_progress < 1) parts.push(`${percent(unit.build_progress)} built`);
  else if (unit.look.has_health) parts.push(outOf("health"), ...(unit.shields_max ? [outOf("shields")] : []));
  if (unit.contents) parts.push(`${unit.contents} left`);
  if (!unit.product) return [parts.join(", ")];
  const queued = unit.queue_length > 1 ? `, ${unit.queue_length - 1} more queued` : "";
  return [parts.join(", "), `Training: ${episode.typeName(unit.product)}, ${percent(unit.product_progress)} done${queued}`];
}

// A sparse map's marks are larger than its cells, so the nearest within `reach` counts.
function describeCell(episode, heat, x, y, reach) {
  const { name, low, high } = heat;
  const distance = (cell) => Math.hypot(heat.centre(cell)[0] - x, heat.centre(cell)[1] - y);
  const near = heat.sparse ? [...heat.levels.keys()].filter((cell) => heat.levels[cell] && distance(cell) <= reach) : [];
  const [nearest] = near.sort((a, b) => distance(a) - distance(b));
  const inside = x >= heat.left && x < heat.left + heat.width && y <= heat.top && y > heat.top - heat.height;
  const cell = Math.floor((heat.top - y) / heat.cellHeight) * heat.columns + Math.floor((x - heat.left) / heat.cellWidth);
  const level = heat.levels[nearest ?? (inside ? cell : -1)];
  const when = heat.held ? ` (step ${heat.step})` : "";
  if (!level) return `${name} cannot click here${when}`;
  if (level === 1 && episode.about.migrated) return `${name}: its lowest value, or it cannot click here${when}`;
  const pool = episode.about.heat_pool;
  const where = pool > 1 ? `at the best of these ${pool}×${pool} cells` : "here";
  return `${name} ${where}: about ${episode.valueText(low + ((high - low) * (level - 1)) / 254)}${when}`;
}
