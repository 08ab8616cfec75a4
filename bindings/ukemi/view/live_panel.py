"""The live viewer's buttons, switches and sliders."""

import threading
from typing import Any

import numpy as np
import viser

import ukemi
from ukemi._control_range import finite_ctrl_range
from ukemi.view.tessellation import Array

_SPEEDS = {"0.1": 0.1, "0.25": 0.25, "1": 1.0, "4": 4.0, "unlimited": np.inf}
_SLIDER_STEPS = 200


class Panel:
    """Its callbacks run on viser's threads, so they only leave requests."""

    def __init__(self, gui: viser.GuiApi, model: ukemi.Model, paused: bool, sliders: bool) -> None:
        gui.configure_theme(show_logo=False, show_share_button=False, control_width="large")
        gui.main_panel.dock_right()
        self.steps_wanted = threading.Semaphore(0)
        self.reset_wanted = threading.Event()
        self._time = gui.add_text("Time", "", disabled=True)
        self.message = gui.add_text("Error", "", multiline=True, disabled=True, visible=False)
        self.paused = gui.add_checkbox("Paused", paused)
        gui.add_button("Step").on_click(self._step)
        gui.add_button("Reset").on_click(lambda _: self.reset_wanted.set())
        self._speed = gui.add_dropdown("Speed", list(_SPEEDS), initial_value="1")
        self.visual = gui.add_checkbox("Visual shapes", True)
        self.collision = gui.add_checkbox("Collision shapes", False)
        self.forces = gui.add_checkbox("Contact forces", False)

        self._rest = np.clip(0, *model.ctrl_range.T)
        self._sliders = []
        if sliders and model.nu:
            with gui.add_folder("Controls"):
                rows = np.column_stack([*finite_ctrl_range(model), self._rest]).tolist()
                for name, (low, high, rest) in zip(model.actuator_names, rows, strict=True):
                    step = 10.0 ** int(np.floor(np.log10((high - low) / _SLIDER_STEPS or 1)))
                    self._sliders.append(gui.add_slider(name, low, high, step, rest))

    @property
    def ctrl(self) -> Array:
        return np.array([slider.value for slider in self._sliders] or self._rest, dtype=float)

    @property
    def speed(self) -> float:
        return _SPEEDS[self._speed.value]

    def reset(self) -> None:
        self.reset_wanted.clear()
        self.message.visible = False
        for slider, rest in zip(self._sliders, self._rest, strict=False):
            _assign(slider, float(rest))

    def pause(self, message: str = "") -> None:
        _assign(self.paused, True)
        _assign(self.message, message)
        self.message.visible = bool(message)

    def show_time(self, seconds: float) -> None:
        _assign(self._time, f"{seconds:.4f} s")

    def _step(self, _: object) -> None:
        self.pause()
        self.steps_wanted.release()


def _assign(control: Any, value: object) -> None:
    """mypy misses the setter of viser's `value`, which does not directly follow its getter."""
    control.value = value
