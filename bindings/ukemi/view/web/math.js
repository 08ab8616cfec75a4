// Vectors are arrays of 3. Matrices are arrays of 16, column by column.

const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0],
];
const norm = (a) => Math.hypot(a[0], a[1], a[2]);
const unit = (a) => scale(a, 1 / (norm(a) || 1));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const radians = (degrees) => (degrees * Math.PI) / 180;

function multiply(a, b) {
  const product = new Array(16).fill(0);
  for (let column = 0; column < 16; column += 4) {
    for (let row = 0; row < 4; row++) {
      for (let k = 0; k < 4; k++) product[column + row] += a[4 * k + row] * b[column + k];
    }
  }
  return product;
}

const fromAxes = (x, y, z, origin) => [...x, 0, ...y, 0, ...z, 0, ...origin, 1];

// A pose is a position, then a quaternion w x y z.
function fromPose([px, py, pz, w, x, y, z]) {
  return fromAxes(
    [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
    [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
    [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
    [px, py, pz],
  );
}

// Right-handed axes with the given unit z, and x level.
function axesAbout(z) {
  const x = Math.hypot(z[0], z[1]) < 1e-6 ? [1, 0, 0] : unit(cross([0, 0, 1], z));
  return [x, cross(z, x), z];
}

// From the world to the frame of an eye that looks against `backward`.
function viewFrom(eye, backward) {
  const axes = axesAbout(backward);
  const column = (index) => axes.map((axis) => axis[index]);
  return fromAxes(column(0), column(1), column(2), axes.map((axis) => -dot(axis, eye)));
}

function perspective(focalLength, aspect, near, far) {
  return [
    focalLength / aspect, 0, 0, 0,
    0, focalLength, 0, 0,
    0, 0, (near + far) / (near - far), -1,
    0, 0, (2 * near * far) / (near - far), 0,
  ];
}

const orthographic = (halfWidth, halfDepth) =>
  fromAxes([1 / halfWidth, 0, 0], [0, 1 / halfWidth, 0], [0, 0, -1 / halfDepth], [0, 0, 0]);
