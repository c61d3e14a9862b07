// The marks of the field, drawn in pixels. The field and its legend share them.

function stroke(context, colour, width, dashes = []) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dashes);
  context.stroke();
}

function line(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawLook(context, look, alliance, x, y, radius, facing) {
  look.paths ??= look.shapes.map(([colour, outline]) => [colour, new Path2D(`M${outline.join("L")}Z`)]);
  const team = TEAMS[alliance] ?? TEAMS[OWN];
  context.save();
  context.translate(x, y);
  context.scale(radius, -radius);
  if (look.layer === MOBILE) context.rotate(facing);
  for (const [colour, path] of look.paths) {
    context.fillStyle = team[colour] ?? colour;
    context.fill(path);
  }
  context.restore();
}

function drawSelection(context, x, y, radius) {
  circle(context, x, y, radius);
  stroke(context, COLOURS.selection, 1.5);
}

function drawCrosshair(context, x, y, radius, colour) {
  circle(context, x, y, radius);
  for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    context.moveTo(x + dx * radius * 0.5, y + dy * radius * 0.5);
    context.lineTo(x + dx * radius * 1.7, y + dy * radius * 1.7);
  }
  stroke(context, COLOURS.ink, 4.5);
  stroke(context, colour, 2);
}

function drawBurst(context, x, y, radius, colour) {
  context.beginPath();
  for (let ray = 0; ray < 8; ray++) {
    const [dx, dy] = [Math.cos((ray * Math.PI) / 4), Math.sin((ray * Math.PI) / 4)];
    context.moveTo(x + dx * radius * 0.45, y + dy * radius * 0.45);
    context.lineTo(x + dx * radius, y + dy * radius);
  }
  stroke(context, colour, 2);
}

function drawLegend(episode) {
  const entries = [];
  const add = (text, paint) => {
    const canvas = Object.assign(element("canvas"), { width: 44, height: 44 });
    const context = canvas.getContext("2d");
    context.setTransform(2, 0, 0, 2, 22, 22);
    paint(context);
    entries.push(element("span", "", canvas, text));
  };
  const { arrays } = episode;
  if (episode.hasField) {
    const alliances = new Map();
    arrays["units.unit_type"].forEach((type, row) => alliances.set(type, arrays["units.alliance"][row]));
    for (const [type, alliance] of [...alliances].sort((a, b) => a[1] - b[1]).slice(0, 12)) {
      const look = episode.look(type);
      const name = look.name || episode.typeName(type);
      const text = alliance === MANIFEST.enemy ? `${name} (enemy)` : name;
      add(text, (context) => drawLook(context, look, alliance, 0, 0, look.layer === MOBILE ? 6.5 : 10, 0));
    }
    if (arrays["units.selected"].includes(1)) add("Selected", (context) => drawSelection(context, 0, 0, 8));
    const crosshair = (colour) => (context) => drawCrosshair(context, 0, 0, 6, colour);
    if (arrays.command_place.some((value) => !isNaN(value))) add("Click", crosshair(COLOURS.click));
    if (arrays.explored?.includes(1)) add("Exploratory click", crosshair(COLOURS.explored));
    if (episode.agent.value_kind && episode.agent.areas.length) {
      add(episode.agent.value_kind === "q" ? "Brighter: a better click" : "Brighter: a likelier click", (context) => {
        [0.55, 0.8, 0.97].forEach((warmth, i) => {
          context.fillStyle = `rgb(${MANIFEST.heat.q[Math.round(255 * warmth)].slice(0, 3)})`;
          context.fillRect(-10.5 + 7 * i, -5, 7, 10);
        });
      });
    }
    if (arrays["units.target_tag"].some(Boolean)) {
      add("Shot", (context) => {
        line(context, [[-9, 5], [9, -5]]);
        stroke(context, COLOURS.own_shot, 2);
      });
      add("Death", (context) => drawBurst(context, 0, 0, 9, TEAMS[MANIFEST.enemy].body));
    }
    if (arrays["units.visible"].includes(0)) {
      add("Faint: hidden from the agent", (context) => {
        context.globalAlpha = 0.35;
        drawLook(context, MANIFEST.unknown_look, MANIFEST.enemy, 0, 0, 6.5, 0);
      });
    }
  }
  byId("legend").replaceChildren(...entries);
}
