// What lies under the pointer, in words.

const percent = (fraction) => `${Math.floor(100 * fraction)}%`;

function describePoint(field, px, py) {
  const { episode, view, shown } = field;
  const [x, y] = view.world(px, py);
  const distance = (thing) => Math.hypot(thing.x - x, thing.y - y);
  const unit = shown.units.findLast((each) => distance(each) <= each.radius + 0.1);
  return [
    ...(unit ? describeUnit(episode, unit) : []),
    ...shown.deaths.filter((death) => distance(death) <= 0.5).map((death) => `${episode.typeName(death.type)}, killed`),
    ...(episode.isWall(x, y) ? ["Wall"] : []),
    ...(shown.heat ? [describeCell(episode, shown.heat, cellAt(field, x, y))] : []),
  ];
}

function describeUnit(episode, unit) {
  const parts = [episode.typeName(unit.unit_type)];
  const outOf = (name) => `${name} ${Math.ceil(unit[name])}/${Math.ceil(unit[`${name}_max`])}`;
  if (unit.build_progress < 1) parts.push(`${percent(unit.build_progress)} built`);
  else if (unit.look.has_health) parts.push(outOf("health"), ...(unit.shields_max ? [outOf("shields")] : []));
  if (unit.contents && !unit.look.collected) parts.push(`${unit.contents} left`);
  if (!unit.product) return [parts.join(", ")];
  const queued = unit.queue_length > 1 ? `, ${unit.queue_length - 1} more queued` : "";
  return [parts.join(", "), `Training: ${episode.typeName(unit.product)}, ${percent(unit.product_progress)} done${queued}`];
}

// The cell of the heat map that a point of the world stands for, or -1.
function cellAt({ episode, view, shown: { heat } }, x, y) {
  const distance = ([otherX, otherY]) => Math.hypot(otherX - x, otherY - y);
  // The crosshair stands for the chosen cell, even where the click landed on a unit beside that cell.
  const [{ point, corner } = {}] = heat.held || heat.clicked === null ? [] : episode.commands[heat.step];
  if (point && !corner && distance(point) <= 5 / view.scale) return heat.clicked;
  if (heat.asMarks) {
    // A mark is larger than its cell, so the nearest mark counts.
    const near = [...heat.levels.keys()].filter((cell) => heat.levels[cell] && distance(heat.centre(cell)) <= Math.max(0.45, 8 / view.scale));
    return near.sort((a, b) => distance(heat.centre(a)) - distance(heat.centre(b)))[0] ?? -1;
  }
  const inside = x >= heat.left && x < heat.left + heat.width && y <= heat.top && y > heat.top - heat.height;
  return inside ? Math.floor((heat.top - y) / heat.cellHeight) * heat.columns + Math.floor((x - heat.left) / heat.cellWidth) : -1;
}

function describeCell(episode, heat, cell) {
  const [{ name, low, high }, level] = [heat, heat.levels[cell]];
  const when = heat.held ? ` (step ${heat.step})` : "";
  if (!level) return `${name} cannot click here${when}`;
  if (level === 1 && episode.about.migrated) return `${name}: its lowest value, or it cannot click here${when}`;
  const pool = episode.about.heat_pool;
  const where = pool > 1 ? `at the best of these ${pool}×${pool} cells` : "here";
  const value = low + ((high - low) * (level - 1)) / 254;
  const gap = episode.agent.value_kind === "q" ? `, ${gapText(high - value)} below the best` : "";
  return `${name} ${where}: about ${episode.valueText(value)}${low === high ? "" : level === 255 ? ", the best" : gap}${when}`;
}
