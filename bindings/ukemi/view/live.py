"""Shows a running simulation in the browser."""

import contextlib
import io
import math
import time
from typing import Self

import ukemi
from ukemi._extras import needs_extra
from ukemi.view.tessellation import Array

with needs_extra("live", "the live viewer"):
    import viser

    from ukemi.view.live_drag import Drag
    from ukemi.view.live_panel import Panel
    from ukemi.view.live_scene import LiveScene

_HOST = "127.0.0.1"
_LAST_PORT = 65535
_FRAME_SECONDS = 1 / 60
_LONGEST_LAG = 0.1  # s: a loop that falls further behind does not hurry to catch up.


class _LocalServer(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """Any client may ask for this, and viser would open a tunnel from the internet."""


class LiveViewer:
    """Follows a loop that calls `sync` after each step.

    The simulation is read and changed only inside `sync`, on the caller's thread. If `port` is
    taken, the next free one is used; 0 takes any. `sliders=False` suits a loop that makes its own
    controls.
    """

    def __init__(
        self, sim: ukemi.Simulation, port: int = 8080, *, paused: bool = False, sliders: bool = True
    ) -> None:
        if not 0 <= port <= _LAST_PORT:
            raise ValueError(f"port {port} is not from 0 to {_LAST_PORT}")
        model = sim.model
        masses = [float(model.param(f"body.{name}.mass")[0]) for name in model.body_names]
        self._sim = sim
        self._start = (sim.time, sim.state)
        self._last_draw = -math.inf
        self._due = time.monotonic()
        self._is_open = True
        self._drag = Drag(sim, masses)
        with contextlib.redirect_stdout(io.StringIO()):  # viser prints a banner.
            self._server = _LocalServer(_HOST, port, label="Ukemi", verbose=False)
        try:
            self._panel = Panel(self._server.gui, model, paused, sliders)
            self._scene = LiveScene(self._server, sim, sum(masses))
            for body, mesh in self._scene.movable_meshes():
                self._drag.listen_to(body, mesh)
            self._server.on_client_disconnect(lambda _: self._drag.let_go())
            self._draw()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self._server.get_port()}"

    @property
    def ctrl(self) -> Array:
        """The sliders' values."""
        return self._panel.ctrl

    def sync(self) -> bool:
        """Shows the simulation, keeps to the chosen speed, and waits while paused.

        Returns whether Reset was pressed, which puts back the time and state that the viewer
        began with.
        """
        if not self._is_open:
            raise ValueError("the viewer is closed")
        panel, was_reset = self._panel, False
        self._due = max(self._due, time.monotonic() - _LONGEST_LAG)
        self._due += self._sim.model.timestep / panel.speed
        while self._is_open:
            if panel.reset_wanted.is_set():
                self._sim.time, self._sim.state = self._start
                panel.reset()
                was_reset = True
            now = time.monotonic()
            if now - self._last_draw >= _FRAME_SECONDS:
                self._draw()
            if panel.steps_wanted.acquire(blocking=False):
                break
            if panel.paused.value:
                self._due = now + _FRAME_SECONDS
            elif now >= self._due:
                panel.message.visible = False
                break
            time.sleep(min(self._due - now, _FRAME_SECONDS))
        self._drag.apply()
        return was_reset

    def pause(self, message: str = "") -> None:
        """Makes the next `sync` wait, and shows why."""
        self._panel.pause(message)

    def close(self) -> None:
        """Stops the server, and lets go of any dragged body."""
        if self._is_open:
            self._is_open = False
            with contextlib.redirect_stdout(io.StringIO()):
                self._server.stop()
            self._drag.let_go()
            self._drag.apply()

    def _draw(self) -> None:
        panel = self._panel
        self._last_draw = time.monotonic()
        panel.show_time(self._sim.time)
        self._scene.show(self._sim, panel.visual.value, panel.collision.value, panel.forces.value)
