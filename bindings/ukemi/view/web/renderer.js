// Draws a list of items with WebGL 2. An item is {mesh, matrix, rgba, isPlane, isOverlay}.

const SUN_MAP_SIZE = 2048;
const SKY_MAP_SIZE = 256;
const FLOOR_REACHES = 3; // Where the floor's shader has faded it out.

function vertexNormals({ vertices, triangles }) {
  const normals = new Float32Array(vertices.length);
  const point = (corner) => vertices.subarray(3 * triangles[corner], 3 * triangles[corner] + 3);
  for (let first = 0; first < triangles.length; first += 3) {
    const points = [point(first), point(first + 1), point(first + 2)];
    const edges = points.map((from, i) => unit(subtract(points[(i + 1) % 3], from)));
    const normal = unit(cross(edges[0], edges[1]));
    for (let i = 0; i < 3; i++) {
      // Weighting by angle makes the result independent of how a face was cut into triangles.
      const angle = Math.acos(clamp(-dot(edges[i], edges[(i + 2) % 3]), -1, 1));
      for (let k = 0; k < 3; k++) normals[3 * triangles[first + i] + k] += angle * normal[k];
    }
  }
  return normals;
}

class Renderer {
  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl2", { alpha: false }));
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.depthProgram = this.program(DEPTH_SHADER);
    this.partProgram = this.program(PART_SHADER);
    this.floorProgram = this.program(FLOOR_SHADER);
    this.sunMap = this.depthMap(0, SUN_MAP_SIZE);
    this.skyMap = this.depthMap(1, SKY_MAP_SIZE);
    this.square = this.mesh({
      vertices: new Float32Array([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0]),
      triangles: new Uint32Array([0, 1, 2, 0, 2, 3]),
    });
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(1, 1, 1, 1);
  }

  program(fragmentShader) {
    const gl = this.gl;
    const handle = gl.createProgram();
    const sources = [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, fragmentShader]];
    for (const [type, source] of sources) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(handle, shader);
    }
    gl.linkProgram(handle);
    if (!gl.getProgramParameter(handle, gl.LINK_STATUS)) {
      throw new Error(`a shader did not build: ${gl.getProgramInfoLog(handle)}`);
    }
    const setters = {};
    for (let i = 0; i < gl.getProgramParameter(handle, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = gl.getActiveUniform(handle, i);
      const location = gl.getUniformLocation(handle, name);
      setters[name] = {
        [gl.FLOAT]: (value) => gl.uniform1f(location, value),
        [gl.FLOAT_VEC3]: (value) => gl.uniform3fv(location, value),
        [gl.FLOAT_VEC4]: (value) => gl.uniform4fv(location, value),
        [gl.FLOAT_MAT4]: (value) => gl.uniformMatrix4fv(location, false, value),
        [gl.SAMPLER_2D_SHADOW]: (value) => gl.uniform1i(location, value),
      }[type];
    }
    return { handle, setters };
  }

  depthMap(textureUnit, size) {
    const gl = this.gl;
    const texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + textureUnit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, size, size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
    return { textureUnit, size, framebuffer };
  }

  mesh(surface) {
    const gl = this.gl;
    const vertexArray = gl.createVertexArray();
    gl.bindVertexArray(vertexArray);
    [surface.vertices, vertexNormals(surface)].forEach((values, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, surface.triangles, gl.STATIC_DRAW);
    return { vertexArray, count: surface.triangles.length };
  }

  // `floor` is {height, tile}, or null.
  draw(items, floor, camera) {
    const gl = this.gl;
    const { target, sun, eye } = camera;
    const reach = camera.distance * 0.8;
    const solids = items.filter((item) => !item.isOverlay);
    const casters = solids.filter((item) => !item.isPlane);
    const lightFrom = (direction) =>
      multiply(orthographic(reach, 8 * reach), viewFrom(target, direction));
    const uniforms = {
      eye, target, sun, reach,
      projection: camera.projection(gl.drawingBufferWidth / gl.drawingBufferHeight),
      sunProjection: lightFrom(sun),
      skyProjection: lightFrom([0, 0, 1]),
      sunDepths: this.sunMap.textureUnit,
      skyDepths: this.skyMap.textureUnit,
    };
    this.drawDepths(this.sunMap, uniforms.sunProjection, casters);
    this.drawDepths(this.skyMap, uniforms.skyProjection, floor ? casters : []);

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (floor) {
      const half = FLOOR_REACHES * reach;
      const center = [target[0], target[1], floor.height];
      const matrix = fromAxes([half, 0, 0], [0, half, 0], [0, 0, 1], center);
      const item = { mesh: this.square, matrix, isPlane: true };
      this.drawItems(this.floorProgram, { ...uniforms, tile: floor.tile }, [item]);
    }
    this.drawItems(this.partProgram, uniforms, solids.filter((item) => item.rgba[3] === 1));
    this.drawTranslucent(uniforms, solids.filter((item) => item.rgba[3] < 1));
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.drawItems(this.partProgram, uniforms, items.filter((item) => item.isOverlay));
  }

  drawDepths({ framebuffer, size }, projection, items) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.viewport(0, 0, size, size);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.drawItems(this.depthProgram, { projection }, items);
  }

  drawTranslucent(uniforms, items) {
    const gl = this.gl;
    const distance = (item) => norm(subtract(item.matrix.slice(12, 15), uniforms.eye));
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.drawItems(this.partProgram, uniforms, items.sort((a, b) => distance(b) - distance(a)));
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  drawItems({ handle, setters }, uniforms, items) {
    const gl = this.gl;
    gl.useProgram(handle);
    for (const [name, value] of Object.entries(uniforms)) setters[name]?.(value);
    for (const { mesh, matrix, rgba, isPlane } of items) {
      // A plane is unseen from behind, so that a wall does not hide its room.
      if (isPlane || rgba[3] < 1) gl.enable(gl.CULL_FACE);
      else gl.disable(gl.CULL_FACE);
      setters.model(matrix);
      setters.rgba?.(rgba);
      gl.bindVertexArray(mesh.vertexArray);
      gl.drawElements(gl.TRIANGLES, mesh.count, gl.UNSIGNED_INT, 0);
    }
  }
}
