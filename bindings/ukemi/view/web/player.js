// The page's controls and its clock.

const element = (id) => document.getElementById(id);
const SWITCHES = ["visual", "collision", "forces"];
const PICTURE_WIDTH = 2400; // px
const LONGEST_TICK = 0.25; // s: a tab that was hidden goes on where it stopped.

function showNote(text) {
  element("notes").appendChild(document.createElement("li")).textContent = text;
}

// When each frame is due, from 0. Where a run was reset, and its time went back, playing goes on.
function schedule(times) {
  const due = [0];
  let interval = 0.01;
  for (let frame = 1; frame < times.length; frame++) {
    if (times[frame] > times[frame - 1]) interval = times[frame] - times[frame - 1];
    due.push(due[frame - 1] + interval);
  }
  return due;
}

class Player {
  frame = 0;
  clock = 0;
  isPlaying = false;
  lastTick = null;
  isTickRequested = false;
  camera = new Camera();
  canvas = element("canvas");

  constructor(run) {
    this.run = run;
    this.due = schedule(run.times);
    this.stage = new Stage(this.canvas, run);
    run.notes.forEach(showNote);
    run.bodyNames.forEach((name, body) => element("follow").add(new Option(name, body)));
    element("follow").value = run.roams ? "all" : "none";
    element("scrub").max = run.times.length - 1;
    this.listen();
    this.readAddress();
  }

  listen() {
    const refresh = () => this.refresh();
    element("play").onclick = () => this.setPlaying(!this.isPlaying);
    element("scrub").oninput = () => this.seek(element("scrub").valueAsNumber);
    element("save").onclick = () => this.savePicture();
    element("follow").onchange = () => {
      this.camera.pan = [0, 0, 0];
      refresh();
    };
    for (const id of SWITCHES) element(id).onchange = refresh;
    this.camera.listenTo(this.canvas, refresh);
    new ResizeObserver(refresh).observe(this.canvas);
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.stage = new Stage(this.canvas, this.run);
      refresh();
    });
    document.onkeydown = (event) => {
      if (event.target.matches("button, select, [type=checkbox]") && event.key === " ") return;
      if (event.key === " ") this.setPlaying(!this.isPlaying);
      else if (event.key === "ArrowLeft") this.seek(this.frame - 1);
      else if (event.key === "ArrowRight") this.seek(this.frame + 1);
      else return;
      event.preventDefault();
    };
  }

  // Settings after the "#" of the address, as in #time=1.5&forces=1&azimuth=30.
  readAddress() {
    const settings = new URLSearchParams(location.hash.slice(1));
    const number = (name, fallback) => {
      const value = parseFloat(settings.get(name));
      return Number.isFinite(value) ? value : fallback;
    };
    for (const id of SWITCHES) element(id).checked = Boolean(number(id, element(id).checked));
    const followed = [...element("follow").options].find(
      (option) => option.text === settings.get("follow"),
    );
    if (followed) followed.selected = true;
    const camera = this.camera;
    camera.azimuth = number("azimuth", camera.azimuth);
    camera.elevation = clamp(number("elevation", camera.elevation), -89, 89);
    camera.zoom = clamp(number("zoom", camera.zoom), 0.01, 1000);

    const time = number("time", null);
    const misses = this.run.times.map((each) => Math.abs(each - time));
    if (time === null) this.setPlaying(this.due.length > 1);
    else this.seek(misses.indexOf(misses.reduce((a, b) => Math.min(a, b))));
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.lastTick = null;
    element("play").textContent = isPlaying ? "Pause" : "Play";
    this.refresh();
  }

  seek(frame) {
    this.frame = clamp(frame, 0, this.due.length - 1);
    this.clock = this.due[this.frame];
    this.setPlaying(false);
  }

  refresh() {
    if (this.isTickRequested) return;
    this.isTickRequested = true;
    requestAnimationFrame((milliseconds) => {
      this.isTickRequested = false;
      if (this.isPlaying) this.advance(milliseconds / 1000);
      this.draw(Math.round(this.canvas.clientWidth * devicePixelRatio));
      this.showReadings();
    });
  }

  advance(now) {
    const elapsed = Math.min(now - (this.lastTick ?? now), LONGEST_TICK);
    this.lastTick = now;
    this.clock += elapsed * Number(element("speed").value);
    if (this.frame === this.due.length - 1) this.frame = this.clock = 0;
    while (this.due[this.frame + 1] <= this.clock) this.frame++;
    this.refresh();
  }

  draw(width) {
    const canvas = this.canvas;
    const height = Math.round((width * canvas.clientHeight) / canvas.clientWidth);
    if (!(height > 0)) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const shown = Object.fromEntries(SWITCHES.map((id) => [id, element(id).checked]));
    this.stage.aim(this.camera, this.frame, element("follow").value);
    this.stage.draw(this.frame, shown, this.camera);
  }

  showReadings() {
    const [strongest] = element("forces").checked ? this.stage.contacts(this.frame) : [];
    const newtons = strongest && Number(norm(strongest.force).toPrecision(3));
    element("strongest").value = strongest ? `largest ${newtons} N` : "";
    element("scrub").value = this.frame;
    const decimals = clamp(Math.ceil(-Math.log10(this.due[1] ?? 1) - 1e-6), 3, 9);
    element("time").value = `${this.run.times[this.frame].toFixed(decimals)} s`;
  }

  savePicture() {
    this.draw(PICTURE_WIDTH);
    const link = document.createElement("a");
    link.href = this.canvas.toDataURL();
    link.download = `frame-${this.frame}.png`;
    link.click();
    this.refresh();
  }
}

unpack(element("data").textContent)
  .then((run) => new Player(run))
  .catch((error) => {
    showNote(`The run cannot be shown: ${error.message}`);
    throw error;
  });
