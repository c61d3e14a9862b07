// Time, and the controls that move it.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];

const player = { episode: null, position: 0, playing: false, pinned: null, lastTick: null, shown: null, loads: 0 };

async function openEpisode(index) {
  const load = ++player.loads;
  byId("episode").value = index;
  const episode = await loadEpisode(index);
  if (load !== player.loads) return;
  const { origin, complete } = episode.about;
  byId("fault").hidden = true;
  byId("title").textContent = origin.title;
  document.title = `${origin.title} - sc2bot`;
  byId("source").textContent = MANIFEST.episodes[index].source;
  byId("note").textContent = [MANIFEST.episodes[index].goal, origin.note].filter(Boolean).join(" ");
  byId("reconstruction").hidden = !origin.reconstruction;
  byId("cut-short").hidden = complete;
  byId("scrub").max = episode.steps;
  if (!player.episode) byId("speed").value = MANIFEST.episodes[index].speed;
  if (player.field) player.field.closed = true;
  drawLegend(episode);
  player.stepsPerSecond = MANIFEST.episodes[index].steps_per_second;
  player.panels = [new Counters(episode), new DecisionPanel(episode, pin), new InputPanel(episode)];
  player.log = new ActionLog(episode, pauseAt);
  Object.assign(player, { episode, field: new Field(episode, showFault), position: 0, pinned: null });
  resize();
  document.body.dataset.episode = index;
}

function resize() {
  if (!player.episode) return;
  player.field.resize();
  player.log.resize();
  drawScoreCurve(player.episode);
  redraw();
}

function redraw() {
  player.shown = null;
  show();
}

function show() {
  const { episode, pinned } = player;
  const step = Math.floor(player.position);
  const spatial = pinned ?? episode.leadingSpatial(step);
  const heat = byId("overlay").checked ? episode.heat(step, spatial) : null;
  player.field.draw(player.position, heat);
  if (step === player.shown) return;
  player.shown = step;
  for (const panel of [...player.panels, player.log]) panel.show(step, { heat, spatial, pinned });
  byId("scrub").value = step;
  byId("position").textContent = `Step ${step} of ${episode.steps}`;
}

function seek(position) {
  player.position = clamp(position, 0, player.episode.steps);
  show();
}

function pauseAt(step) {
  setPlaying(false);
  seek(step);
}

function stepBy(steps) {
  pauseAt(Math.floor(player.position) + steps);
}

function togglePlaying() {
  if (player.playing) return stepBy(0);
  if (player.position >= player.episode.steps) seek(0);
  setPlaying(true);
}

function setPlaying(playing) {
  cancelAnimationFrame(player.nextTick);
  Object.assign(player, { playing, lastTick: null, nextTick: playing && requestAnimationFrame(tick) });
  byId("play").textContent = playing ? "Pause" : "Play";
}

function tick(now) {
  // A tab that was in the background goes on from where it was.
  const seconds = Math.min((now - (player.lastTick ?? now)) / 1000, 0.25);
  player.lastTick = now;
  player.nextTick = requestAnimationFrame(tick);
  seek(player.position + seconds * player.stepsPerSecond * byId("speed").value);
  if (player.position >= player.episode.steps) setPlaying(false);
}

function pin(spatial) {
  player.pinned = player.pinned === spatial ? null : spatial;
  byId("overlay").checked = true;
  redraw();
}

function nudge(id, by) {
  const select = byId(id);
  const index = clamp(select.selectedIndex + by, 0, select.length - 1);
  if (index === select.selectedIndex) return;
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change"));
}

const KEYS = new Map([
  [" ", togglePlaying],
  ["arrowleft", (event) => stepBy(event.shiftKey ? -10 : -1)],
  ["arrowright", (event) => stepBy(event.shiftKey ? 10 : 1)],
  ["home", () => pauseAt(0)],
  ["end", () => pauseAt(Infinity)],
  ["+", () => nudge("speed", 1)],
  ["=", () => nudge("speed", 1)],
  ["-", () => nudge("speed", -1)],
  ["]", () => nudge("episode", 1)],
  ["[", () => nudge("episode", -1)],
  ["h", () => byId("overlay").click()],
]);

function showTip(event) {
  const [tip, stage] = [byId("tip"), byId("stage").getBoundingClientRect()];
  const [x, y] = [event.clientX - stage.left, event.clientY - stage.top];
  tip.textContent = player.field.describe(x, y).join("\n");
  tip.hidden = !tip.textContent;
  tip.style.left = `${Math.min(x + 14, stage.width - tip.offsetWidth)}px`;
  tip.style.top = `${Math.min(y + 14, stage.height - tip.offsetHeight)}px`;
}

function showFault(reason) {
  Object.assign(byId("fault"), { hidden: false, textContent: `This episode cannot be shown: ${reason}` });
}

async function start() {
  addEventListener("unhandledrejection", ({ reason }) => showFault(reason));
  byId("speed").append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed)));
  byId("episode").append(...MANIFEST.episodes.map(({ about, score }, index) => (
    new Option(`${index + 1}. ${about.label || "Episode"}: score ${figure(score)}`, index)
  )));
  await openEpisode(MANIFEST.first);
  byId("episode").onchange = () => openEpisode(Number(byId("episode").value));
  byId("play").onclick = togglePlaying;
  byId("back").onclick = () => stepBy(-1);
  byId("forward").onclick = () => stepBy(1);
  byId("scrub").oninput = () => pauseAt(Number(byId("scrub").value));
  byId("overlay").onchange = redraw;
  byId("stage").onpointermove = showTip;
  byId("stage").onpointerleave = () => (byId("tip").hidden = true);
  byId("log").onwheel = (event) => {
    event.preventDefault();
    stepBy(Math.sign(event.deltaY));
  };
  addEventListener("keydown", (event) => {
    const action = KEYS.get(event.key.toLowerCase());
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (!action || isBrowsers) return;
    event.preventDefault();
    action(event);
  });
  new ResizeObserver(resize).observe(byId("stage"));
  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}

start();
