// The action log. It scrolls like any list, but only the rows in view exist.

const ROW_HEIGHT = 19;

class ActionLog {
  constructor(episode, seek) {
    Object.assign(this, { seek, entries: [], rows: new Map(), box: byId("log"), current: -1 });
    for (let step = 0; step < episode.steps; step++) {
      const [reward, explored] = [episode.arrays.reward[step], episode.explored(step)];
      const pays = Boolean(reward || episode.gain(step));
      const texts = episode.commands[step].map((command) => commandWords(episode, step, command));
      (texts.length || !pays ? texts : [["No action", ""]]).forEach(([name, place], i, all) => {
        const [last, endsStep] = [this.entries.at(-1), i === all.length - 1];
        // A step that pays has a row of its own, so that each reward and each gain belongs to one step.
        const repeats = last?.name === name && last.place === place && last.explored === explored && !last.pays && !pays;
        if (repeats) last.times++;
        else this.entries.push({ step, name, place, explored, times: 1, pays, reward: endsStep ? reward : 0 });
      });
    }
    byId("history").hidden = !this.entries.length;
    const shaped = episode.agent.slots.length || episode.arrays.control;
    byId("reward-heading").textContent = shaped ? "Shaped reward" : "Reward";
    byId("reward-heading").hidden = !this.entries.some((entry) => entry.reward);
    byId("entries").replaceChildren();
    byId("entries").style.height = `${this.entries.length * ROW_HEIGHT}px`;
    this.box.onscroll = () => this.render();
  }

  show(step, { playing }) {
    // The log does not scroll when a row is clicked, so that a double click hits the same row.
    if (this.picked === undefined) {
      this.current = this.entries.findLastIndex((entry) => entry.step <= step);
      const isBeingRead = playing && this.box.matches(":hover");
      if (step !== this.step && !isBeingRead) this.reveal(this.current, 2);
    }
    this.step = step;
    this.render();
  }

  pick(index) {
    this.picked = this.current = clamp(index, 0, this.entries.length - 1);
    this.seek(this.entries[this.picked].step);
    this.picked = undefined;
    this.render();
    this.rows.get(this.current).focus({ preventScroll: true });
  }

  reveal(index, spareRows) {
    const lowest = (index + 1 + spareRows) * ROW_HEIGHT - this.box.clientHeight;
    this.box.scrollTop = clamp(this.box.scrollTop, lowest, (index - spareRows) * ROW_HEIGHT);
  }

  render() {
    const { scrollTop, clientHeight } = this.box;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 5);
    const last = Math.min(this.entries.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + 5);
    // The log is one stop for Tab, and the arrow keys move within it.
    const tabStop = Math.max(this.current, 0);
    const wanted = new Set(Array.from({ length: last - first }, (_, i) => first + i));
    if (this.entries.length) wanted.add(tabStop);
    for (const [index, row] of this.rows) {
      if (wanted.has(index) || row === document.activeElement) continue;
      row.remove();
      this.rows.delete(index);
    }
    for (const index of wanted) if (!this.rows.has(index)) this.addRow(index);
    for (const [index, row] of this.rows) {
      // A row that paid is highlighted only at its own step, where the gain beside the score is that row's.
      const { pays, step } = this.entries[index];
      row.classList.toggle("current", index === this.current && (!pays || step === this.step));
      row.classList.toggle("later", index > this.current);
      row.tabIndex = index === tabStop ? 0 : -1;
    }
  }

  addRow(index) {
    const { step, name, place, explored, times, reward } = this.entries[index];
    const rest = place + (times > 1 ? ` ×${times}` : "");
    const row = element(
      "button", explored ? "entry explored" : "entry",
      element("span", "step", step), element("span", "name", name), element("span", "place", rest),
      element("span", `reward ${tone(reward)}`, reward ? signed(reward) : ""),
    );
    row.title = name + rest;
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.onclick = () => this.pick(index);
    row.onkeydown = (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10 }[event.key];
      if (!by) return;
      event.preventDefault();
      this.pick(index + by);
      this.reveal(this.current, 0);
    };
    const next = Math.min(...[...this.rows.keys()].filter((other) => other > index));
    byId("entries").insertBefore(row, this.rows.get(next) ?? null);
    this.rows.set(index, row);
  }
}
