// Time, and the controls that move it.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];

const player = { episode: null, position: 0, playing: false, pinned: null, lastTick: null, shown: null, loads: 0, pointer: null };

async function openEpisode(index, step = 0) {
  const load = ++player.loads;
  byId("episode").value = index;
  const episode = await loadEpisode(index);
  if (load !== player.loads) return;
  const { origin, complete } = episode.about;
  const old = episode.about.migrated && episode.hasField && "This recording's format holds no deaths or production.";
  byId("fault").hidden = true;
  byId("zoom").hidden = byId("zoom-key").hidden = !episode.hasField;
  byId("title").textContent = origin.title;
  document.title = `${origin.title} - sc2bot`;
  byId("source").textContent = MANIFEST.episodes[index].source;
  byId("note").textContent = [MANIFEST.episodes[index].goal, origin.note, old].filter(Boolean).join(" ");
  // With one episode there is no menu to name it.
  byId("label").textContent = MANIFEST.episodes.length < 2 ? episode.about.label : "";
  byId("reconstruction").hidden = !origin.reconstruction;
  byId("cut-short").hidden = complete;
  byId("scrub").max = episode.steps;
  if (!player.episode) byId("speed").value = MANIFEST.episodes[index].speed;
  if (player.field) player.field.closed = true;
  drawLegend(episode);
  player.stepsPerSecond = MANIFEST.episodes[index].steps_per_second;
  player.panels = [new Counters(episode), new DecisionPanel(episode, pin), new InputPanel(episode)];
  player.log = new ActionLog(episode, pauseAt);
  Object.assign(player, { index, episode, field: new Field(episode, showFault), position: clamp(step, 0, episode.steps), pinned: null });
  resize();
  document.body.dataset.episode = index;
}

function resize() {
  if (!player.episode) return;
  player.field.resize();
  drawScoreCurve(player.episode);
  redraw();
}

function redraw() {
  player.shown = null;
  show();
}

function show(seconds = Infinity) {
  const { episode, pinned, playing } = player;
  const step = Math.floor(player.position);
  const spatial = pinned ?? (playing ? episode.steadyFunctions[step] ?? null : episode.leadingSpatial(step));
  const heat = byId("overlay").checked ? episode.heat(step, spatial) : null;
  player.field.draw(player.position, heat, seconds);
  showTip();
  if (step === player.shown) return;
  player.shown = step;
  for (const panel of [...player.panels, player.log]) panel.show(step, { heat, spatial, pinned, playing });
  byId("scrub").value = step;
  byId("position").textContent = `Step ${step} of ${episode.steps}`;
  // Browsers limit how often the address may change, and a notebook's frame has none.
  if (location.protocol !== "about:") player.addressTimer ??= setTimeout(writeAddress, 200);
}

function writeAddress() {
  player.addressTimer = null;
  if (player.index === Number(byId("episode").value)) history.replaceState(null, "", `#episode=${player.index + 1}&step=${player.shown}`);
}

async function openAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [number, step] = ["episode", "step"].map((name) => parseInt(fields.get(name)));
  setPlaying(false);
  await openEpisode(MANIFEST.episodes[number - 1] ? number - 1 : MANIFEST.first, step || 0);
  setPlaying(isNaN(step) && !matchMedia("(prefers-reduced-motion: reduce)").matches);
}

function pauseAt(step) {
  setPlaying(false);
  player.position = clamp(step, 0, player.episode.steps);
  redraw();
}

function stepBy(steps) {
  pauseAt(Math.floor(player.position) + steps);
}

function togglePlaying() {
  if (player.playing) return stepBy(0);
  if (player.position >= player.episode.steps) player.position = 0;
  player.shown = null;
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
  player.position += seconds * player.stepsPerSecond * byId("speed").value;
  if (player.position >= player.episode.steps) pauseAt(Infinity);
  else show(seconds);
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
  ["z", (event) => zoomBy(event.shiftKey ? 1 / 2 : 2)],
]);

function onKey(event) {
  const action = KEYS.get(event.key.toLowerCase());
  const isBrowserShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (!action || isBrowserShortcut) return;
  event.preventDefault();
  action(event);
}

function zoomBy(factor, pixel) {
  if (!player.episode.hasField) return;
  player.field.view.zoomTo(player.field.view.zoom * factor, pixel);
  show();
}

function stagePixel({ clientX, clientY }) {
  const { left, top } = byId("stage").getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function listenToStage(stage) {
  stage.onpointerdown = stage.onpointermove = (event) => {
    const [last, now] = [player.pointer, stagePixel(event)];
    player.pointer = now;
    if (event.buttons !== 1 || !last || !player.episode.hasField) return showTip();
    if (last[0] !== now[0] || last[1] !== now[1]) player.field.view.drag(now[0] - last[0], now[1] - last[1]);
    show();
  };
  stage.onpointerleave = () => {
    player.pointer = null;
    showTip();
  };
  stage.ondblclick = (event) => zoomBy(2, stagePixel(event));
  stage.onwheel = (event) => {
    const pageScrolls = window !== top || document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !event.ctrlKey) return;
    event.preventDefault();
    zoomBy(2 ** clamp(-event.deltaY / (event.deltaMode ? 6 : 200), -0.5, 0.5), stagePixel(event));
  };
}

function showTip() {
  const { field, pointer } = player;
  const tip = byId("tip");
  tip.textContent = pointer && field.shown ? describePoint(field, ...pointer).join("\n") : "";
  tip.hidden = !tip.textContent;
  if (tip.hidden) return;
  tip.style.left = `${clamp(field.width - tip.offsetWidth, 0, pointer[0] + 14)}px`;
  tip.style.top = `${clamp(field.height - tip.offsetHeight, 0, pointer[1] + 14)}px`;
}

function showFault(reason) {
  Object.assign(byId("fault"), { hidden: false, textContent: `This episode cannot be shown: ${reason}` });
}

async function start() {
  addEventListener("unhandledrejection", ({ reason }) => showFault(reason));
  byId("speed").append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed)));
  byId("episode").append(...MANIFEST.episodes.map(({ about, score }, index) => (
    new Option(`${index + 1}. ${about.label || "Episode"}: score ${numberText(score)}`, index)
  )));
  byId("episode").hidden = byId("episode-key").hidden = MANIFEST.episodes.length < 2;
  await openAddress();
  byId("episode").onchange = () => openEpisode(Number(byId("episode").value));
  byId("play").onclick = togglePlaying;
  byId("back").onclick = () => stepBy(-1);
  byId("forward").onclick = () => stepBy(1);
  byId("scrub").oninput = () => pauseAt(Number(byId("scrub").value));
  byId("overlay").onchange = redraw;
  byId("zoom-in").onclick = () => zoomBy(2);
  byId("zoom-out").onclick = () => zoomBy(1 / 2);
  listenToStage(byId("stage"));
  addEventListener("keydown", onKey);
  // Space always plays, and Enter works the focused control. Firefox would click a button on Space's release.
  addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  byId("overlay").onkeydown = (event) => {
    if (event.key === "Enter") byId("overlay").click();
  };
  addEventListener("hashchange", openAddress);
  new ResizeObserver(resize).observe(byId("stage"));
}

start();
