"""Small meshes, and writers for the file formats that hold them."""

import base64
import json
import struct
import zlib

import numpy as np


def prism(outline, fan=0):
    """One unit high, over a counter-clockwise outline that its vertex `fan` sees all of."""
    outline = np.roll(np.array(outline, float), -fan, axis=0)
    n = len(outline)
    vertices = np.array([[x, y, z] for z in (0, 1) for x, y in outline])
    triangles = []
    for i in range(n):
        k = (i + 1) % n
        triangles += [[i, k, n + k], [i, n + k, n + i]]
    for i in range(1, n - 1):
        triangles += [[0, i + 1, i], [n, n + i, n + i + 1]]
    return vertices, np.array(triangles)


BRICK = prism([(0, 0), (3, 0), (3, 2), (0, 2)])
ELL = prism([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)], fan=3)  # Volume 6; its hull's is 9.


def words(values):
    return " ".join(map(str, np.ravel(values).tolist()))


def volume(vertices, triangles):
    return np.linalg.det(vertices[triangles]).sum() / 6


def ascii_stl(vertices, triangles):
    facets = "".join(
        "facet normal 0 0 0\n outer loop\n"
        + "".join(f"  vertex {words(corner)}\n" for corner in corners)
        + " endloop\nendfacet\n"
        for corners in vertices[triangles]
    )
    return f"solid part\n{facets}endsolid part\n".encode()


def binary_stl(vertices, triangles, header=b""):
    facets = (struct.pack("<12fH", 0, 0, 0, *corners.flat, 0) for corners in vertices[triangles])
    return header.ljust(80) + struct.pack("<I", len(triangles)) + b"".join(facets)


def obj(vertices, triangles):
    lines = [f"v {words(v)}" for v in vertices] + [f"f {words(t + 1)}" for t in triangles]
    return "\n".join([*lines, ""]).encode()


def dae(vertices, triangles, meter=1, up="Z_UP", transform=""):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{meter}"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
  <source id="s"><float_array id="a" count="{vertices.size}">{words(vertices)}</float_array>
    <technique_common><accessor source="#a" count="{len(vertices)}" stride="3">
      <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
    </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
  <triangles count="{len(triangles)}"><input semantic="VERTEX" source="#v" offset="0"/>
    <p>{words(triangles)}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
  <node id="n">{transform}<instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>""".encode()


def _gltf_parts(vertices, triangles, nodes):
    points, corners = vertices.astype("<f4").tobytes(), triangles.astype("<u4").tobytes()
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes or [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(corners)},
        ],
        "buffers": [{"byteLength": len(points + corners)}],
    }, points + corners


def gltf(vertices, triangles, nodes=None):
    scene, data = _gltf_parts(vertices, triangles, nodes)
    encoded = base64.b64encode(data).decode()
    scene["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{encoded}"
    return json.dumps(scene).encode()


def glb(vertices, triangles):
    scene, data = _gltf_parts(vertices, triangles, None)
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body


WRITERS = {
    "text.stl": ascii_stl,
    "binary.STL": binary_stl,
    "part.obj": obj,
    "part.dae": dae,
    "part.gltf": gltf,
    "part.glb": glb,
}


def png(pixels):
    """Grey, or red, green and blue along a third axis; 8 or 16 bits, by the array's type."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width = pixels.shape[:2]
    layout = (8 * pixels.itemsize, 0 if pixels.ndim == 2 else 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(row.dtype.newbyteorder(">")).tobytes() for row in pixels)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">2I5B", width, height, *layout))
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )
