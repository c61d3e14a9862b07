// The legend names each kind of mark that this episode's field shows.

function drawLegend(episode) {
  const entries = (episode.hasField ? legendEntries(episode) : []).map(([text, paint]) => {
    const canvas = Object.assign(element("canvas"), { width: 44, height: 44 });
    const context = canvas.getContext("2d");
    context.setTransform(2, 0, 0, 2, 22, 22);
    paint(context);
    return element("span", "", canvas, text);
  });
  byId("legend").replaceChildren(...entries);
}

function legendEntries(episode) {
  const { arrays, agent, heatLayouts } = episode;
  const column = (name) => arrays[`units.${name}`];
  const types = new Map();
  column("unit_type").forEach((type, row) => types.set(8 * type + column("alliance")[row], row));
  const units = [...types.values()].map((row) => [column("unit_type")[row], column("alliance")[row]]);
  const looks = new Map(units.sort((a, b) => a[1] - b[1]).slice(0, 16).map(([type, alliance]) => {
    const look = episode.looks[type];
    const name = look.name + (alliance === MANIFEST.enemy ? " (enemy)" : "");
    return [name, (context) => drawLook(context, look, alliance, 0, 0, look.layer === MOBILE ? 6.5 : 10, 0)];
  }));

  const bar = (colour) => (context) => drawBar(context, -10, -2, 20, 4, 0.65, colour);
  const dash = (...style) => (context) => {
    line(context, [[-9, 5], [9, -5]]);
    stroke(context, ...style);
  };
  const swatches = (...colours) => (context) => colours.forEach((colour, i) => {
    context.fillStyle = colour;
    context.fillRect(-10 + (20 * i) / colours.length, -7, 20 / colours.length, 14);
  });
  const fog = (level) => (context) => {
    for (const colour of [COLOURS.ground, rgb(MANIFEST.fog[level], MANIFEST.fog[level][3] / 255)]) swatches(colour)(context);
    context.beginPath();
    context.rect(-10, -7, 20, 14);
    stroke(context, COLOURS.edge, 1);
  };
  const crosshair = (colour) => (context) => drawCrosshair(context, 0, 0, 6, colour);
  const ring = (radius, colour) => (context) => {
    circle(context, 0, 0, radius);
    stroke(context, colour, 1.5);
  };
  const warm = (warmth) => rgb(MANIFEST.heat.q[Math.round(255 * warmth)]);
  const faint = (context) => {
    context.globalAlpha = 0.35;
    drawLook(context, MANIFEST.unknown_look, MANIFEST.enemy, 0, 0, 6.5, 0);
  };
  const commands = episode.commands.flat();
  const clicks = commands.some(({ point, corner }) => point && !corner);
  const death = (alliance) => (context) => drawDeath(context, 0, 0, 6, alliance);
  const selects = column("selected").includes(1);
  const marks = [
    [selects, "Selected", ring(8, COLOURS.selection)],
    [clicks, "Click", crosshair(COLOURS.click)],
    [clicks && arrays.explored?.includes(1), "Exploratory click", crosshair(COLOURS.explored)],
    [clicks, "Earlier click", ring(5, `${COLOURS.click}80`)],
    [commands.some(({ corner }) => corner), "Selection box", (context) => drawSelectionBox(context, -8, -6, 16, 12, COLOURS.click)],
    [clicks && selects, "Order", dash(COLOURS.selection, 1, [3, 3])],
    [episode.hasTrails, "Trail", dash(TRAIL_COLOUR, 3)],
    [heatLayouts.some((layout) => layout.as_marks), "A possible click", (context) => drawMark(context, 0, 0, 5, rgb(MANIFEST.marks.q[210]))],
    [heatLayouts.length, `Brighter: a ${agent.value_kind === "q" ? "better" : "likelier"} click`, swatches(...[0.55, 0.8, 0.97].map(warm))],
    [units.some(([type]) => episode.looks[type].collected), "Collected", ring(8, `${COLOURS.mineral}90`)],
    [column("target_tag").some(Boolean), "Shot", dash(COLOURS.own_shot, 2)],
    [arrays.death_alliance.includes(MANIFEST.enemy), "Enemy killed", death(MANIFEST.enemy)],
    [arrays.death_alliance.includes(OWN), "Own unit lost", death(OWN)],
    [column("health").some((health, row) => health < column("health_max")[row] && column("build_progress")[row] === 255), "Health bar", bar("healthy")],
    [column("shields_max").some(Boolean), "Shields", bar("shields")],
    [column("build_progress").some((progress) => progress < 255), "Being built", bar("progress")],
    [column("product").some(Boolean), "Training", bar("training")],
    [arrays.walls, "Wall", swatches(COLOURS.cliff)],
    [arrays.visibility, "Fog: unexplored", fog(0)],
    [arrays.visibility, "Fog: seen before", fog(1)],
    [column("visible").includes(0), "Faint: hidden from the agent", faint],
  ];
  return [...looks, ...marks.filter(([shown]) => shown).map(([, ...entry]) => entry)];
}
