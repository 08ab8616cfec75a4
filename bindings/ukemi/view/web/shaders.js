// A sun and a sky light the scene. Each has a depth map: the sun's gives shadows, and the sky's,
// blurred widely, darkens the floor where bodies come near it.

const VERTEX_SHADER = `#version 300 es
uniform mat4 model, projection;
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
out vec3 position, surfaceNormal;

void main() {
  position = (model * vec4(vertex, 1)).xyz;
  mat3 axes = mat3(model);
  vec3 squares = vec3(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
  surfaceNormal = axes * (vertexNormal / squares);
  gl_Position = projection * vec4(position, 1);
}`;

const DEPTH_SHADER = `#version 300 es
void main() {}`;

const LIGHTING = `#version 300 es
precision highp float;
uniform highp sampler2DShadow sunDepths, skyDepths;
uniform mat4 sunProjection, skyProjection;
uniform vec3 eye, target, sun;
uniform float reach; // Half the width of the depth maps.
in vec3 position, surfaceNormal;
out vec4 colour;

// The share of a disc round the point that a light reaches. The radius is a share of the map.
float lit(highp sampler2DShadow depths, mat4 projection, vec3 point, float radius) {
  const int TAPS = 16;
  const float GOLDEN_ANGLE = 2.39996;
  vec3 at = (projection * vec4(point, 1)).xyz;
  float inside = 1.0 - smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)));
  if (inside == 0.0) return 1.0;
  at = min(at * 0.5 + 0.5, 1.0);
  float sum = 0.0;
  for (int i = 0; i < TAPS; i++) {
    float angle = float(i) * GOLDEN_ANGLE;
    vec2 offset = radius * sqrt((float(i) + 0.5) / float(TAPS)) * vec2(cos(angle), sin(angle));
    sum += textureLod(depths, at + vec3(offset, 0), 0.0);
  }
  return mix(1.0, sum / float(TAPS), inside);
}

float sunlight(vec3 normal) {
  const float BLUR = 0.0015;
  return lit(sunDepths, sunProjection, position + 2.5 * BLUR * reach * normal, BLUR);
}

vec3 toLinear(vec3 shown) { return pow(shown, vec3(2.2)); }
vec3 toShown(vec3 linear) { return pow(linear, vec3(1.0 / 2.2)); }
`;

const PART_SHADER = `${LIGHTING}
uniform vec4 rgba;

void main() {
  vec3 normal = normalize(gl_FrontFacing ? surfaceNormal : -surfaceNormal);
  vec3 toEye = normalize(eye - position);
  float direct = max(dot(normal, sun), 0.0) * sunlight(normal);
  float facing = max(dot(normal, toEye), 0.0);
  vec3 ambient = mix(vec3(0.15, 0.145, 0.14), vec3(0.32, 0.34, 0.38), 0.5 + 0.5 * normal.z);
  vec3 diffuse = toLinear(rgba.rgb) * (ambient + 0.2 * facing + direct * vec3(0.6, 0.57, 0.52));
  float highlight = 0.2 * direct * pow(max(dot(normal, normalize(sun + toEye)), 0.0), 48.0);
  float rim = 0.07 * pow(1.0 - min(facing, 1.0), 4.0);
  colour = vec4(toShown(diffuse + highlight + rim + 0.008), rgba.a);
}`;

const FLOOR_SHADER = `${LIGHTING}
uniform float tile;

// A chequerboard of 0 and 1, averaged over the pixel so that it does not shimmer far away.
float chequer(vec2 at) {
  vec2 width = fwidth(at) + 1e-4;
  vec2 before = abs(fract((at - 0.5 * width) * 0.5) - 0.5);
  vec2 after = abs(fract((at + 0.5 * width) * 0.5) - 0.5);
  vec2 wave = 2.0 * (before - after) / width;
  return 0.5 - 0.5 * wave.x * wave.y;
}

void main() {
  vec3 paint = mix(vec3(0.875, 0.89, 0.915), vec3(0.925, 0.935, 0.95), chequer(position.xy / tile));
  float sky = lit(skyDepths, skyProjection, position + vec3(0, 0, 0.002 * reach), 0.012);
  vec3 light = mix(vec3(0.56, 0.58, 0.64), vec3(1), sunlight(vec3(0, 0, 0.2))) * mix(0.8, 1.0, sky);
  float haze = smoothstep(0.6, 3.0, distance(position.xy, target.xy) / reach);
  colour = vec4(mix(toShown(toLinear(paint) * light), vec3(1), haze), 1);
}`;
