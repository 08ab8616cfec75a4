"""Keeps viser's scene in step with a simulation."""

from collections.abc import Iterator

import numpy as np
import viser

import ukemi
from ukemi.view.scene import WORLD, Part, Scene
from ukemi.view.tessellation import Array

_COLLISION_RGB = (51, 184, 115)
_FORCE_RGB = (224, 41, 51)
_GHOST_OPACITY = 0.3
_EYE = np.array([2.2, -3.2, 1.3])  # From the model's centre, in its radii.
_FIELD_OF_VIEW = 0.8  # rad
_EARTH = 9.81  # m/s^2
_LONGEST_LINE = 1.5  # In radii of the model; its weight on Earth is drawn one radius long.


class LiveScene:
    """Nodes are named by number, since viser reads a "/" in a name as a step down its tree."""

    def __init__(self, server: viser.ViserServer, sim: ukemi.Simulation, mass: float) -> None:
        scene = Scene(sim.model)
        bounds = scene.bounds(sim.body_state[:, :7])
        self._server = server
        self._radius = bounds.radius
        self._weight = _EARTH * mass or 1.0
        self._frames = [
            server.scene.add_frame(f"/{body}", show_axes=False)
            for body in range(len(scene.body_names))
        ]
        self._meshes = [self._add(number, part) for number, part in enumerate(scene.parts)]
        self._parts = scene.parts
        self._forces = server.scene.add_line_segments(
            "/forces", np.zeros((1, 2, 3)), _FORCE_RGB, thickness=0.02 * self._radius, visible=False
        )
        self._shown: tuple[bool, bool] | None = None
        if scene.floor_height is not None:
            self._add_floor(scene.floor_height)
        server.initial_camera.position = bounds.center + self._radius * _EYE
        server.initial_camera.look_at = bounds.center
        server.initial_camera.fov = _FIELD_OF_VIEW
        server.initial_camera.near = self._radius / 50

    def movable_meshes(self) -> Iterator[tuple[int, viser.MeshHandle]]:
        """Each with the number of its body."""
        for part, mesh in zip(self._parts, self._meshes, strict=True):
            if part.body != WORLD:
                yield part.body, mesh

    def show(self, sim: ukemi.Simulation, visual: bool, collision: bool, forces: bool) -> None:
        with self._server.atomic():
            for frame, state in zip(self._frames, sim.body_state, strict=True):
                frame.position, frame.wxyz = state[:3], state[3:7]
            if self._shown != (visual, collision):
                self._shown = (visual, collision)
                self._restyle(visual, collision)
            lines = [self._line(contact) for contact in sim.contacts] if forces else []
            if lines:
                self._forces.points = np.array(lines, dtype=np.float32)
            self._forces.visible = bool(lines)

    def _add(self, number: int, part: Part) -> viser.MeshHandle:
        return self._server.scene.add_mesh_simple(
            f"/world_{number}" if part.body == WORLD else f"/{part.body}/{number}",
            part.surface.vertices,
            part.surface.triangles,
            side="front" if part.is_plane else "double",
            cast_shadow=not part.is_plane,
            position=part.position,
            wxyz=part.quaternion,
        )

    def _add_floor(self, height: float) -> None:
        tile = 10.0 ** round(np.log10(self._radius)) / 2
        self._server.scene.add_grid(
            "/floor",
            width=200 * tile,
            height=200 * tile,
            cell_size=tile,
            section_size=2 * tile,
            cell_color=(215, 219, 226),
            section_color=(190, 196, 206),
            infinite_grid=True,
            fade_distance=25 * self._radius,
            shadow_opacity=0.25,
            position=(0, 0, height),
        )

    def _restyle(self, visual: bool, collision: bool) -> None:
        for part, mesh in zip(self._parts, self._meshes, strict=True):
            if collision and part.collides:
                mesh.color, mesh.opacity, mesh.visible = _COLLISION_RGB, None, True
                continue
            red, green, blue = (round(255 * share) for share in part.rgba[:3])
            opacity = part.rgba[3] * (_GHOST_OPACITY if collision else 1)
            mesh.color, mesh.opacity = (red, green, blue), opacity if opacity < 1 else None
            mesh.visible = visual and part.is_visual

    def _line(self, contact: ukemi.Contact) -> tuple[Array, Array]:
        """Of a contact's two opposite forces, the one that points upward."""
        force = contact.force if contact.force[2] >= 0 else -contact.force
        newtons_per_radius = max(self._weight, float(np.linalg.norm(force)) / _LONGEST_LINE)
        return contact.position, contact.position + self._radius * force / newtons_per_radius
