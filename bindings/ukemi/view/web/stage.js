// Turns one frame of a run into items for the renderer.

const COLLISION_RGB = [0.2, 0.72, 0.45];
const FORCE_RGBA = [0.88, 0.16, 0.2, 1];
const GHOST_OPACITY = 0.3;
// In radii of the model:
const TYPICAL_ARROW = 0.45;
const LONGEST_ARROW = 1.5;
const SHORTEST_ARROW = 0.01;
const ARROW_RADIUS = 0.011;

class Stage {
  constructor(canvas, run) {
    this.run = run;
    this.renderer = new Renderer(canvas);
    this.meshes = []; // Filled on first use, since collision shapes are seldom shown.
    this.shaft = this.renderer.mesh(run.shaft);
    this.tip = this.renderer.mesh(run.tip);
    const tile = 10 ** Math.round(Math.log10(run.modelRadius)) / 2;
    this.floor = run.floorHeight === null ? null : { height: run.floorHeight, tile };
  }

  bodyPose(frame, body) {
    if (body < 0) return [0, 0, 0, 1, 0, 0, 0];
    const start = 7 * (frame * this.run.bodyNames.length + body);
    return this.run.poses.subarray(start, start + 7);
  }

  // Strongest first.
  contacts(frame) {
    const { contacts, contactStarts } = this.run;
    const found = [];
    for (let i = 6 * contactStarts[frame]; i < 6 * contactStarts[frame + 1]; i += 6) {
      found.push({ position: contacts.subarray(i, i + 3), force: contacts.subarray(i + 3, i + 6) });
    }
    return found;
  }

  // `follow` is "none", "all" or a body's number.
  aim(camera, frame, follow) {
    const run = this.run;
    camera.radius = follow === "none" ? run.pathRadius : 1.3 * run.modelRadius;
    if (follow === "none") camera.center = run.pathCenter;
    else if (follow === "all") camera.center = run.centers.subarray(3 * frame, 3 * frame + 3);
    else camera.center = this.bodyPose(frame, Number(follow)).slice(0, 3);
  }

  // `shown` is {visual, collision, forces}.
  draw(frame, shown, camera) {
    const items = this.run.parts.flatMap((part) => this.partItems(part, frame, shown));
    const arrows = shown.forces ? this.contacts(frame).flatMap((each) => this.arrow(each)) : [];
    this.renderer.draw([...items, ...arrows], this.floor, camera);
  }

  partItems(part, frame, shown) {
    let rgba = part.rgba;
    if (shown.collision && part.collides) rgba = [...COLLISION_RGB, 1];
    else if (!shown.visual || !part.isVisual || rgba[3] === 0) return [];
    else if (shown.collision) rgba = [...rgba.slice(0, 3), GHOST_OPACITY * rgba[3]];
    const mesh = (this.meshes[part.surface] ??= this.renderer.mesh(this.run.surfaces[part.surface]));
    const matrix = multiply(fromPose(this.bodyPose(frame, part.body)), fromPose(part.pose));
    return [{ mesh, matrix, rgba, isPlane: part.isPlane }];
  }

  // Of a contact's two opposite forces, this shows the one that points upward.
  arrow({ position, force }) {
    const { modelRadius, typicalForce } = this.run;
    const share = Math.min((TYPICAL_ARROW * norm(force)) / typicalForce, LONGEST_ARROW);
    if (share < SHORTEST_ARROW) return [];
    const [x, y, z] = axesAbout(unit(scale(force, force[2] < 0 ? -1 : 1)));
    const piece = (mesh, radius, from, to) => ({
      mesh,
      matrix: fromAxes(
        scale(x, radius), scale(y, radius), scale(z, to - from),
        add(position, scale(z, (from + to) / 2)),
      ),
      rgba: FORCE_RGBA,
      isOverlay: true,
    });
    const length = share * modelRadius;
    const radius = Math.min(ARROW_RADIUS * modelRadius, length / 10);
    const neck = length - 6 * radius;
    return [piece(this.shaft, radius, 0, neck), piece(this.tip, 2.4 * radius, neck, length)];
  }
}
