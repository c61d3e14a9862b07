// The marks of the field, drawn in pixels. The field and its legend share them.

const TRAIL_COLOUR = `${TEAMS[OWN].body}60`;

const rgb = ([red, green, blue], opacity = 1) => `rgb(${red} ${green} ${blue} / ${opacity})`;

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

function outlineLook(context, look, alliance, x, y, radius) {
  const [colour, outline] = look.shapes[0];
  line(context, outline.map(([right, up]) => [x + right * radius, y - up * radius]));
  context.closePath();
  context.lineJoin = "round";
  stroke(context, COLOURS.ink, 3.5);
  stroke(context, (TEAMS[alliance] ?? TEAMS[OWN])[colour] ?? colour, 2);
}

// `scale` is the number of pixels in a world unit.
function drawSelection(context, x, y, unitRadius, scale) {
  circle(context, x, y, unitRadius + Math.min(0.18 * scale, 6));
  stroke(context, COLOURS.ink, 3);
  stroke(context, COLOURS.selection, 1.5);
}

function drawSelectionBox(context, x, y, width, height, colour) {
  context.beginPath();
  context.rect(x, y, width, height);
  stroke(context, COLOURS.ink, 4);
  stroke(context, colour, 2);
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

function drawDeath(context, x, y, half, alliance) {
  line(context, [[x - half, y - half], [x + half, y + half], [x, y], [x - half, y + half], [x + half, y - half]]);
  context.lineJoin = "bevel";
  stroke(context, COLOURS.text, 5);
  stroke(context, (TEAMS[alliance] ?? TEAMS[OWN]).body, 2.5);
}

function fillDiamond(context, x, y, radius, colour) {
  line(context, [[x - radius, y], [x, y - radius], [x + radius, y], [x, y + radius]]);
  context.fillStyle = colour;
  context.fill();
}

function drawMark(context, x, y, half, colour) {
  context.beginPath();
  context.rect(x - half, y - half, 2 * half, 2 * half);
  context.lineJoin = "round";
  stroke(context, `${COLOURS.ink}a0`, 4);
  stroke(context, colour, 2);
}

function drawBar(context, x, y, width, height, fraction, colour) {
  context.fillStyle = COLOURS.ink;
  context.fillRect(x - 1, y - 1, width + 2, height + 2);
  context.fillStyle = COLOURS[colour];
  context.fillRect(x, y, width * Math.min(fraction, 1), height);
}

function drawText(context, text, x, y, size, colour, textAlign = "center") {
  Object.assign(context, { font: `${size}px sans-serif`, fillStyle: colour, textAlign, textBaseline: "middle" });
  Object.assign(context, { strokeStyle: COLOURS.ink, lineWidth: 3, lineJoin: "round" });
  context.setLineDash([]);
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
