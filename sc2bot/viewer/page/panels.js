// Everything around the field. Each panel is built for an episode, and then shows any step of it.

const signed = (value) => (value > 0 ? "+" : "") + numberText(value);
const tone = (value) => (value > 0 ? "good" : value < 0 ? "bad" : "");

// A command's name, and what follows it.
function commandWords(episode, step, { name, point, corner }) {
  if (episode.arrays.control) return [`[${[...episode.row("control", step)].map((value) => value.toFixed(2)).join(", ")}]`, ""];
  const [x, y] = point ? meanPoint([point, corner ?? point]) : [];
  return [name, point ? ` at ${x.toFixed(1)}, ${y.toFixed(1)}` : ""];
}

function actionText(episode, step) {
  if (step >= episode.steps) return episode.ending;
  return episode.commands[step].map((command) => commandWords(episode, step, command).join("")).join("; ") || "No action";
}

class Counters {
  constructor(episode) {
    this.episode = episode;
    byId("clock").hidden = !episode.hasField;
    const read = (name) => (frame) => episode.row("player", frame)[MANIFEST.counters.indexOf(name)];
    const isEverPositive = (value) => episode.hasField && episode.arrays.score.some((_, frame) => value(frame) > 0);
    const supply = (frame) => `${read("food_used")(frame)}/${read("food_cap")(frame)}`;
    const dead = (isOwn) => {
      let count = 0;
      const counts = episode.arrays.score.map((_, frame) => (
        (count += (episode.deaths.get(frame) ?? []).filter((death) => (death.alliance === OWN) === isOwn).length)
      ));
      return (frame) => counts[frame];
    };
    const [killed, lost] = [dead(false), dead(true)];
    const stock = [
      ["Minerals", read("minerals"), read("food_cap")],
      ["Gas", read("vespene"), read("vespene")],
      ["Supply", supply, read("food_cap")],
      ["Workers", read("food_workers"), read("food_workers")],
      ["Army", read("army_count"), read("army_count")],
      ["Killed", killed, killed],
      ["Lost", lost, lost],
    ].filter(([, , shownIf]) => isEverPositive(shownIf)).map(([name, value]) => ({ name, value, text: element("b") }));
    byId("stock").replaceChildren(...stock.map(({ name, text }) => element("div", "counter", element("span", "", name), text)));
    const { score, loop } = episode.arrays;
    this.counters = [
      ...stock,
      { text: byId("score"), value: (frame) => numberText(score[frame]) },
      { text: byId("gain"), value: (frame) => (episode.gain(frame) ? `${signed(episode.gain(frame))} from this step` : "") },
      { text: byId("time"), value: (frame) => (loop ? clockTime(loop[frame]) : "") },
    ];
    byId("time-limit").textContent = episode.about.time_limit ? `of ${clockTime(episode.about.time_limit)}` : "";
    // Each counter is as wide as its widest value, so that the row never wraps anew and resizes the field.
    for (const { text, value } of this.counters) {
      const shapes = new Set(Array.from(score, (_, frame) => String(value(frame)).replace(/\d/g, "0")));
      text.dataset.widest = [...shapes].join("\n");
    }
  }

  show(frame) {
    for (const { value, text } of this.counters) text.textContent = value(frame);
    byId("gain").className = tone(this.episode.gain(frame));
  }
}

class DecisionPanel {
  constructor(episode, pin) {
    this.episode = episode;
    const { slots, areas, value_kind: kind } = episode.agent;
    byId("values").hidden = !kind;
    byId("map-heading").textContent = kind === "q" ? "Clicks: best Q value" : "Clicks: probability";
    byId("other-heading").textContent = `${areas.length ? "Other actions" : "Actions"}: ${kind === "q" ? "Q value" : "probability"}`;
    // Only the functions that are ever available get a bar.
    const offered = new Set();
    if (kind) episode.arrays.available.forEach((yes, index) => yes && offered.add(index % slots.length));
    this.bars = [...offered].sort((a, b) => a - b).map((slot) => {
      const [fill, value, spatial] = [element("span", "fill"), element("span", "value"), slot - episode.others];
      const row = element(spatial < 0 ? "div" : "button", "bar", element("span", "name", slots[slot]), element("span", "track", fill), value);
      row.title = spatial < 0 ? slots[slot] : `${slots[slot]}: click to keep its heat map on the field`;
      if (spatial >= 0) row.onclick = () => pin(spatial);
      return { slot, spatial, row, fill, value };
    });
    byId("map-bars").replaceChildren(...this.bars.filter((bar) => bar.spatial >= 0).map((bar) => bar.row));
    byId("other-bars").replaceChildren(...this.bars.filter((bar) => bar.spatial < 0).map((bar) => bar.row));
    byId("map-head").hidden = byId("heat-key").hidden = !byId("map-bars").firstChild;
    byId("other-heading").hidden = !byId("other-bars").firstChild;
    // The longest action sets the box's height, so that the bars below it do not move.
    const texts = episode.commands.map((_, step) => actionText(episode, step));
    byId("action").parentNode.dataset.longest = texts.reduce((a, b) => (b.length > a.length ? b : a));
  }

  heatNote(step, { heat, spatial, playing }) {
    if (!byId("overlay").checked) return "The heat map is off.";
    if (!heat) return step >= this.episode.steps ? "The episode is over." : `${spatial === null ? "No click is" : "This function is not"} available now.`;
    if (heat.held && !playing) return `Not available now. This map is from step ${heat.step}.`;
    if (heat.low === heat.high) return `Every cell that it may click has the same value, ${this.episode.valueText(heat.low)}.`;
    return playing ? "Smoothed while playing." : "";
  }

  show(step, state) {
    const { episode } = this;
    const { heat, spatial, pinned } = state;
    const [over, explored, kind] = [step >= episode.steps, episode.explored(step), episode.agent.value_kind];
    const verdict = over && { Victory: "good", Defeat: "bad" }[episode.about.outcome?.result];
    Object.assign(byId("action"), { textContent: actionText(episode, step), className: verdict || "" });
    byId("action-heading").textContent = over ? "Outcome" : "Action";
    const worth = kind && !over ? `${kind === "q" ? "Q" : "chance"} ${episode.valueText(episode.arrays.chosen_value[step])}` : "";
    const manner = explored ? "exploratory" : worth && kind === "q" && episode.choseTheBest(step) ? "greedy" : "";
    Object.assign(byId("manner"), { textContent: [manner, worth].filter(Boolean).join(", "), className: explored ? "badge explored" : "badge" });
    byId("heat-note").textContent = this.heatNote(step, state);
    byId("scale").hidden = !heat || heat.low === heat.high;
    // Q values may agree in their first five digits, so their scale counts down from the best.
    byId("low").textContent = !heat ? "" : kind === "q" ? `best − ${gapText(heat.high - heat.low)}` : episode.valueText(heat.low);
    byId("high").textContent = heat ? `${kind === "q" ? "best " : ""}${episode.valueText(heat.high)}` : "";
    if (!kind) return;
    const colours = (heat?.asMarks ? MANIFEST.marks : MANIFEST.heat)[kind];
    byId("ramp").getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(colours.flatMap(([red, green, blue, alpha = 255]) => [red, green, blue, alpha])), 256), 0, 0);
    const [values, available] = [episode.row("slot_value", step), episode.row("available", step)];
    const offered = values.filter((_, slot) => available[slot]);
    const [low, high] = [Math.min(...offered), Math.max(...offered)];
    // Q values lie close together, so their bars span the lowest to the highest.
    const length = (value) => (kind === "q" ? (high > low ? 0.1 + (0.9 * (value - low)) / (high - low) : 1) : value);
    for (const { slot, row, fill, value, spatial: barSpatial } of this.bars) {
      row.classList.toggle("chosen", episode.arrays.slot[step] === slot);
      row.classList.toggle("explored", explored);
      row.classList.toggle("unavailable", !available[slot]);
      row.classList.toggle("shown", byId("overlay").checked && barSpatial === spatial);
      if (barSpatial >= 0) row.setAttribute("aria-pressed", barSpatial === pinned);
      fill.style.transform = `scaleX(${available[slot] ? length(values[slot]) : 0})`;
      value.textContent = available[slot] ? episode.valueText(values[slot]) : "–";
    }
  }
}

class InputPanel {
  constructor(episode) {
    this.episode = episode;
    this.planes = ["planes", "minimap_planes"].filter((array) => episode.arrays[array]).flatMap((array) => {
      const [, , height, width] = episode.shapes[array];
      return episode.agent[array].map((name, index) => {
        const canvas = Object.assign(element("canvas"), { width, height });
        const caption = array === "planes" ? name : `minimap ${name}`;
        const node = Object.assign(element("figure", "", canvas, element("figcaption", "", caption)), { title: caption });
        return { array, index, node, context: canvas.getContext("2d"), image: new ImageData(width, height) };
      });
    });
    const names = episode.arrays.vector ? episode.agent.vector : [];
    this.numbers = names.map(() => element("span"));
    byId("planes").replaceChildren(...this.planes.map((plane) => plane.node));
    byId("vector").replaceChildren(...names.map((name, i) => element("div", "", Object.assign(element("span", "name", name), { title: name }), this.numbers[i])));
    byId("input").hidden = !this.planes.length && !names.length;
    // The square root brightens low values, so that they can be told from 0.
    this.greys = Uint32Array.from({ length: 256 }, (_, level) => 0xff000000 + 0x010101 * Math.round(255 * Math.sqrt(level / 255)));
  }

  show(frame) {
    const step = Math.min(frame, this.episode.steps - 1);
    if (step < 0) return;
    for (const { array, index, context, image } of this.planes) {
      const pixels = new Uint32Array(image.data.buffer);
      const levels = this.episode.row(array, step).subarray(index * pixels.length);
      for (let i = 0; i < pixels.length; i++) pixels[i] = this.greys[levels[i]];
      context.putImageData(image, 0, 0);
    }
    this.numbers.forEach((text, i) => (text.textContent = this.episode.row("vector", step)[i].toFixed(3)));
  }
}

function drawScoreCurve(episode) {
  const { context, width, height } = sizeToScreen(byId("curve"));
  const { score, explored } = episode.arrays;
  const [low, high] = [score.reduce((a, b) => Math.min(a, b), 0), score.reduce((a, b) => Math.max(a, b), 0)];
  const x = (frame) => 2 + ((width - 4) * frame) / Math.max(1, episode.steps);
  const y = (value) => height - 7 - ((height - 14) * (value - low)) / (high - low || 1);
  line(context, [...score].flatMap((value, frame) => [[x(frame), y(score[Math.max(0, frame - 1)])], [x(frame), y(value)]]));
  stroke(context, TEAMS[OWN].body, 1.5);
  context.lineTo(x(episode.steps), y(0));
  context.lineTo(x(0), y(0));
  context.fillStyle = `${TEAMS[OWN].body}28`;
  context.fill();
  context.fillStyle = COLOURS.explored;
  explored?.forEach((yes, step) => yes && context.fillRect(x(step), height - 4, x(1) - x(0), 3));
  drawText(context, `Score over the episode, ending at ${numberText(score.at(-1))}`, 12, 13, 11, COLOURS.camera, "left");
}
