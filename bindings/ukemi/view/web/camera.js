// A camera that orbits a point, with z up. Angles are in degrees.

const FOCAL_LENGTH = 1 / Math.tan(radians(15)); // In half-heights of the picture.
const DEGREES_PER_PIXEL = 0.4;

function direction(azimuth, elevation) {
  const [around, up] = [radians(azimuth), radians(elevation)];
  return [Math.cos(around) * Math.cos(up), Math.sin(around) * Math.cos(up), Math.sin(up)];
}

class Camera {
  azimuth = -55;
  elevation = 18;
  zoom = 1;
  pan = [0, 0, 0];
  center = [0, 0, 0]; // With `radius`, the ball that fills the picture at a zoom of 1.
  radius = 1;

  get target() { return add(this.center, this.pan); }
  get distance() { return (1.1 * FOCAL_LENGTH * this.radius) / this.zoom; }
  get backward() { return direction(this.azimuth, this.elevation); }
  get eye() { return add(this.target, scale(this.backward, this.distance)); }
  // The sun stays over the viewer's left shoulder, so that no side is ever dark.
  get sun() { return direction(this.azimuth - 55, 55); }

  projection(aspect) {
    const focalLength = FOCAL_LENGTH * Math.min(aspect, 1);
    const lens = perspective(focalLength, aspect, this.distance / 20, this.distance * 200);
    return multiply(lens, viewFrom(this.eye, this.backward));
  }

  listenTo(canvas, onChange) {
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      if (event.shiftKey || event.buttons !== 1) {
        const [right, up] = axesAbout(this.backward);
        const metresPerPixel = (2 * this.distance) / FOCAL_LENGTH / canvas.clientHeight;
        const moved = subtract(scale(up, event.movementY), scale(right, event.movementX));
        this.pan = add(this.pan, scale(moved, metresPerPixel));
      } else {
        this.azimuth -= DEGREES_PER_PIXEL * event.movementX;
        this.elevation = clamp(this.elevation + DEGREES_PER_PIXEL * event.movementY, -89, 89);
      }
      onChange();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom = clamp(this.zoom * Math.exp(-clamp(event.deltaY, -100, 100) / 600), 0.01, 1000);
      onChange();
    };
  }
}
