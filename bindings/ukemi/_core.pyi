from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Array: TypeAlias = NDArray[np.float64]
_Steps: TypeAlias = NDArray[np.intc]
_Memos: TypeAlias = NDArray[np.uint8]

__version__: str

@final
class StepInfo:
    @property
    def iterations(self) -> int: ...
    @property
    def substeps(self) -> int: ...
    @property
    def residual(self) -> float: ...
    @property
    def converged(self) -> bool: ...

@final
class Jacobians:
    @property
    def A(self) -> _Array: ...
    @property
    def B(self) -> _Array: ...
    @property
    def P(self) -> _Array: ...
    @property
    def info(self) -> StepInfo: ...

@final
class Gradients:
    @property
    def state(self) -> _Array: ...
    @property
    def ctrl(self) -> _Array: ...
    @property
    def params(self) -> _Array: ...
    @property
    def info(self) -> StepInfo: ...

@final
class Contact:
    @property
    def geoms(self) -> tuple[str, str]: ...
    @property
    def position(self) -> _Array: ...
    @property
    def normal(self) -> _Array: ...
    @property
    def distance(self) -> float: ...
    @property
    def force(self) -> _Array: ...
    @property
    def torque(self) -> _Array: ...

@final
class Distance:
    @property
    def distance(self) -> float: ...
    @property
    def points(self) -> _Array: ...
    @property
    def normal(self) -> _Array: ...
    @property
    def d_qpos(self) -> _Array: ...
    @property
    def d_params(self) -> _Array: ...

@final
class InverseDynamics:
    @property
    def force(self) -> _Array: ...
    @property
    def d_state(self) -> _Array: ...
    @property
    def d_params(self) -> _Array: ...

@final
class BodyState:
    @property
    def position(self) -> _Array: ...
    @property
    def quaternion(self) -> _Array: ...
    @property
    def linear_velocity(self) -> _Array: ...
    @property
    def angular_velocity(self) -> _Array: ...

@final
class Mesh:
    def __new__(
        cls,
        vertices: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        scale: ArrayLike = 1.0,
        name: str | None = None,
    ) -> Self: ...
    @staticmethod
    def from_file(path: str | PathLike[str], *, scale: ArrayLike = 1.0) -> Mesh: ...
    @staticmethod
    def from_heights(
        heights: ArrayLike, half_lengths: ArrayLike, bottom: float, *, name: str | None = None
    ) -> Mesh: ...
    @staticmethod
    def from_distances(
        distances: ArrayLike, origin: ArrayLike, spacing: ArrayLike, *, name: str | None = None
    ) -> Mesh: ...
    @property
    def name(self) -> str | None: ...
    @property
    def vertices(self) -> _Array: ...
    @property
    def triangles(self) -> NDArray[np.intc]: ...
    @property
    def is_closed(self) -> bool: ...

@final
class Shape:
    @property
    def name(self) -> str: ...
    @property
    def body(self) -> int: ...
    @property
    def kind(
        self,
    ) -> Literal["plane", "sphere", "capsule", "box", "cylinder", "ellipsoid", "cone", "mesh"]: ...
    @property
    def size(self) -> _Array: ...
    @property
    def position(self) -> _Array: ...
    @property
    def quaternion(self) -> _Array: ...
    @property
    def rgba(self) -> _Array: ...
    @property
    def mesh(self) -> Mesh | None: ...
    @property
    def is_visual(self) -> bool: ...
    @property
    def collides(self) -> bool: ...

@final
class Keyframe:
    @property
    def qpos(self) -> _Array: ...
    @property
    def qvel(self) -> _Array: ...
    @property
    def act(self) -> _Array: ...
    @property
    def ctrl(self) -> _Array: ...
    @property
    def mpos(self) -> _Array: ...
    @property
    def mquat(self) -> _Array: ...

_Reference: TypeAlias = int | str
_Shape: TypeAlias = Literal[
    "sphere", "capsule", "cylinder", "box", "plane", "ellipsoid", "mesh", "concave_mesh", "cone"
]

@final
class Equilibrium:
    @property
    def qpos(self) -> _Array: ...
    @property
    def d_ctrl(self) -> _Array: ...
    @property
    def d_params(self) -> _Array: ...

@final
class Readings:
    @property
    def values(self) -> _Array: ...
    @property
    def d_state(self) -> _Array | None: ...
    @property
    def d_ctrl(self) -> _Array | None: ...
    @property
    def d_params(self) -> _Array | None: ...
    def __getitem__(self, name: str, /) -> _Array: ...

@final
class Builder:
    def __new__(
        cls,
        *,
        timestep: float | None = None,
        gravity: ArrayLike | None = None,
        total_mass: float | None = None,
        no_contact: bool | None = None,
        parents_collide: bool | None = None,
        pyramid_cone: bool | None = None,
        density: float | None = None,
        viscosity: float | None = None,
        wind: ArrayLike | None = None,
    ) -> Self: ...
    def add_body(
        self,
        name: str | None = None,
        *,
        parent: _Reference | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        mass: float | None = None,
        com: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
        gravity_compensation: float | None = None,
        mocap: bool | None = None,
    ) -> int: ...
    def add_joint(
        self,
        name: str | None = None,
        *,
        body: _Reference,
        type: Literal["hinge", "slide", "ball", "free"] | None = None,
        position: ArrayLike | None = None,
        axis: ArrayLike | None = None,
        range: ArrayLike | None = None,
        reference: float | None = None,
        spring_reference: float | None = None,
        stiffness: float | None = None,
        damping: float | None = None,
        armature: float | None = None,
        friction_loss: float | None = None,
    ) -> int: ...
    def add_geom(
        self,
        name: str | None = None,
        *,
        body: _Reference | None = None,
        mesh: Mesh | None = None,
        shape: _Shape | None = None,
        dimensions: ArrayLike | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        mass: float | None = None,
        density: float | None = None,
        contype: int | None = None,
        conaffinity: int | None = None,
        priority: int | None = None,
        condim: int | None = None,
        friction: float | None = None,
        spin_friction: float | None = None,
        roll_friction: float | None = None,
        restitution: float | None = None,
        friction_axis: ArrayLike | None = None,
        cross_friction: float | None = None,
        surface_velocity: ArrayLike | None = None,
        rgba: ArrayLike | None = None,
        hidden: bool | None = None,
    ) -> int: ...
    def add_visual(
        self,
        name: str | None = None,
        *,
        body: _Reference | None = None,
        mesh: Mesh | None = None,
        shape: _Shape | None = None,
        dimensions: ArrayLike | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        rgba: ArrayLike | None = None,
    ) -> None: ...
    def add_actuator(
        self,
        name: str | None = None,
        *,
        joint: _Reference | None = None,
        tendon: _Reference | None = None,
        site: _Reference | None = None,
        type: Literal[
            "motor", "position", "velocity", "general", "prescribed_position", "prescribed_velocity"
        ]
        | None = None,
        gear: ArrayLike | None = None,
        kp: float | None = None,
        kv: float | None = None,
        ctrl_range: ArrayLike | None = None,
        force_range: ArrayLike | None = None,
        gain: ArrayLike | None = None,
        bias: float | None = None,
        activation: Literal["integrator", "filter"] | None = None,
        time_constant: float | None = None,
        activation_range: ArrayLike | None = None,
    ) -> int: ...
    def add_compound_joint(
        self,
        name: str,
        *,
        body: _Reference,
        type: str,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        pitch: float | None = None,
        damping: float | None = None,
    ) -> int: ...
    def add_site(
        self,
        name: str | None = None,
        *,
        body: _Reference | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        shape: _Shape | None = None,
        dimensions: ArrayLike | None = None,
    ) -> int: ...
    def add_tendon(
        self,
        name: str | None = None,
        *,
        joints: Mapping[str, float] | Mapping[int, float] | None = None,
        sites: Iterable[_Reference] = (),
        range: ArrayLike | None = None,
        stiffness: float | None = None,
        damping: float | None = None,
        friction_loss: float | None = None,
        rest: ArrayLike | None = None,
    ) -> int: ...
    def add_closure(
        self,
        name: str | None = None,
        *,
        child: _Reference,
        type: str,
        parent: _Reference | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        parent_position: ArrayLike | None = None,
        parent_quaternion: ArrayLike | None = None,
        pitch: float | None = None,
        inactive: bool | None = None,
    ) -> int: ...
    def add_coupling(
        self,
        name: str | None = None,
        *,
        child: _Reference,
        tendons: bool = False,
        parent: _Reference | None = None,
        coefficients: ArrayLike | None = None,
        references: ArrayLike | None = None,
        inactive: bool | None = None,
    ) -> int: ...
    def add_sensor(
        self,
        name: str | None = None,
        *,
        type: str,
        body: _Reference | None = None,
        com: _Reference | None = None,
        geom: _Reference | None = None,
        site: _Reference | None = None,
        joint: _Reference | None = None,
        tendon: _Reference | None = None,
        actuator: _Reference | None = None,
        reference_body: _Reference | None = None,
        reference_com: _Reference | None = None,
        reference_geom: _Reference | None = None,
        reference_site: _Reference | None = None,
        cutoff: float | None = None,
        field: ArrayLike | None = None,
    ) -> int: ...
    def add_pair(
        self,
        geom: _Reference,
        other_geom: _Reference,
        *,
        condim: int | None = None,
        friction: float | None = None,
        cross_friction: float | None = None,
        spin_friction: float | None = None,
        roll_friction: float | None = None,
        restitution: float | None = None,
    ) -> None: ...
    def add_keyframe(
        self,
        name: str | None = None,
        *,
        qpos: ArrayLike | None = None,
        qvel: ArrayLike | None = None,
        act: ArrayLike | None = None,
        ctrl: ArrayLike | None = None,
        mpos: ArrayLike | None = None,
        mquat: ArrayLike | None = None,
    ) -> None: ...
    def add_model(
        self,
        model: Model,
        prefix: str = "",
        *,
        parent: _Reference | None = None,
        position: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
    ) -> None: ...
    def exclude(self, body: _Reference, other_body: _Reference) -> None: ...
    def build(self) -> Model: ...

@final
class Model:
    @property
    def nq(self) -> int: ...
    @property
    def nv(self) -> int: ...
    @property
    def nu(self) -> int: ...
    @property
    def nx(self) -> int: ...
    @property
    def na(self) -> int: ...
    @property
    def ndx(self) -> int: ...
    @property
    def timestep(self) -> float: ...
    @property
    def qpos0(self) -> _Array: ...
    @property
    def ctrl_range(self) -> _Array: ...
    @property
    def body_names(self) -> list[str]: ...
    @property
    def joint_names(self) -> list[str]: ...
    @property
    def geom_names(self) -> list[str]: ...
    @property
    def actuator_names(self) -> list[str]: ...
    @property
    def site_names(self) -> list[str]: ...
    @property
    def tendon_names(self) -> list[str]: ...
    @property
    def closure_names(self) -> list[str]: ...
    @property
    def fixed_joint_names(self) -> list[str]: ...
    @property
    def sensor_names(self) -> list[str]: ...
    @property
    def qpos_slices(self) -> dict[str, slice]: ...
    @property
    def qvel_slices(self) -> dict[str, slice]: ...
    @property
    def sensor_slices(self) -> dict[str, slice]: ...
    @property
    def mocap_names(self) -> list[str]: ...
    @property
    def redundant_constraints(self) -> dict[str, int]: ...
    @property
    def redundancy_notes(self) -> list[str]: ...
    @property
    def joint_types(self) -> list[Literal["hinge", "slide", "ball", "free"]]: ...
    @property
    def activation_names(self) -> list[str]: ...
    @property
    def keyframes(self) -> dict[str, Keyframe]: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def shapes(self) -> tuple[Shape, ...]: ...
    @property
    def missing_meshes(self) -> list[str]: ...
    def param(self, name: str) -> _Array: ...
    def replace(self, values: Mapping[str, ArrayLike]) -> Model: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def integrate(self, qpos: ArrayLike, dq: ArrayLike) -> _Array: ...
    def difference(self, qpos_from: ArrayLike, qpos_to: ArrayLike) -> _Array: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: dict[int, Any]) -> Self: ...

@final
class Log:
    def __new__(
        cls,
        model: Model,
        path: str | PathLike[str],
        *,
        length_unit: str | None = None,
        quaternion_order: str | None = None,
        control_timing: str | None = None,
    ) -> Self: ...
    @property
    def path(self) -> str: ...
    @property
    def time(self) -> _Array: ...
    @property
    def qpos(self) -> _Array: ...
    def predict(self, model: Model, lead: int | None = None) -> _Array: ...

def fit_logs(
    model: Model,
    logs: tuple[Log, ...],
    unknowns: list[Any],
    names: list[str],
    *,
    smoothing: float | None,
    segment: float | None,
    horizon: float | None,
    max_iterations: int,
    threads: int | None,
    progress: Callable[[int, bool, float, float, float], object],
) -> tuple[Model, dict[str, _Array], int, bool, list[str]]: ...

@final
class Simulation:
    def __new__(cls, model: Model, tolerance: float | None = None, order: int = 1) -> Self: ...
    @property
    def model(self) -> Model: ...
    def step(self, ctrl: ArrayLike | None = None, smoothing: float = 0.0) -> StepInfo: ...
    def linearize(
        self,
        ctrl: ArrayLike | None = None,
        smoothing: float = 0.0,
        params: str | Iterable[str] = (),
        *,
        coordinates: Literal["joint", "maximal"] = "joint",
    ) -> Jacobians: ...
    def vjp(
        self,
        cotangent: ArrayLike,
        ctrl: ArrayLike | None = None,
        smoothing: float = 0.0,
        params: str | Iterable[str] = (),
    ) -> Gradients: ...
    time: float
    @property
    def qpos(self) -> _Array: ...
    @qpos.setter
    def qpos(self, value: ArrayLike) -> None: ...
    @property
    def qvel(self) -> _Array: ...
    @qvel.setter
    def qvel(self, value: ArrayLike) -> None: ...
    @property
    def state(self) -> _Array: ...
    @state.setter
    def state(self, value: ArrayLike) -> None: ...
    @property
    def body_state(self) -> _Array: ...
    @body_state.setter
    def body_state(self, value: ArrayLike) -> None: ...
    def body(self, name: str) -> BodyState: ...
    def set_mocap(
        self, body: str, position: ArrayLike | None = None, quaternion: ArrayLike | None = None
    ) -> None: ...
    def sense(
        self,
        ctrl: ArrayLike | None = None,
        smoothing: float = 0.0,
        params: str | Iterable[str] | None = None,
    ) -> Readings: ...
    def set_wrench(
        self, body: str, force: ArrayLike | None = None, torque: ArrayLike | None = None
    ) -> None: ...
    @property
    def contacts(self) -> list[Contact]: ...
    def distance(
        self, geom: str, other_geom: str, params: str | Iterable[str] = ()
    ) -> Distance: ...
    def mass_matrix(self) -> _Array: ...
    def inverse_dynamics(
        self,
        qacc: ArrayLike | None = None,
        params: str | Iterable[str] = (),
        driven: str | Iterable[str] = (),
    ) -> InverseDynamics: ...
    def jacobians_to_maximal(self, params: str | Iterable[str] = ()) -> tuple[_Array, _Array]: ...
    def jacobians_from_maximal(self, params: str | Iterable[str] = ()) -> tuple[_Array, _Array]: ...
    def set_closure_active(self, closure: str, active: bool = True) -> None: ...
    @property
    def active_closures(self) -> list[str]: ...
    @property
    def closure_gaps(self) -> _Array: ...
    @property
    def tendon_lengths(self) -> _Array: ...
    @property
    def act(self) -> _Array: ...
    @act.setter
    def act(self, value: ArrayLike) -> None: ...
    def assemble(self, hold: str | Iterable[str] = ()) -> None: ...
    def linearize_assembly(
        self, hold: str | Iterable[str] = (), params: str | Iterable[str] = ()
    ) -> tuple[_Array, _Array]: ...
    def equilibrate(
        self, ctrl: ArrayLike | None = None, params: str | Iterable[str] = ()
    ) -> Equilibrium: ...
    def joint_wrench(self, name: str) -> _Array: ...
    @property
    def energy(self) -> tuple[float, float]: ...
    @property
    def momentum(self) -> tuple[_Array, _Array]: ...
    def snapshot(self) -> bytes: ...
    def restore(self, snapshot: bytes | bytearray | memoryview) -> None: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def load(self, path: str | PathLike[str]) -> None: ...

@final
class Recorder:
    def __new__(cls, path: str | PathLike[str], sim: Simulation) -> Self: ...
    def record(self, ctrl: ArrayLike | None = None, info: StepInfo | None = None) -> None: ...
    def flush(self) -> None: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

@final
class Frame:
    @property
    def time(self) -> float: ...
    @property
    def state(self) -> _Array: ...
    @property
    def ctrl(self) -> _Array: ...
    @property
    def info(self) -> StepInfo: ...
    @property
    def contacts(self) -> list[Contact]: ...
    @property
    def body_poses(self) -> _Array: ...
    @property
    def energy(self) -> _Array: ...
    @property
    def momentum(self) -> _Array: ...

@final
class Recording:
    def __new__(cls, path: str | PathLike[str]) -> Self: ...
    def __len__(self) -> int: ...
    def __getitem__(self, frame: SupportsIndex, /) -> Frame: ...
    def __iter__(self) -> Iterator[Frame]: ...
    def export(
        self, path: str | PathLike[str], format: Literal["csv", "npz", "glb", "gltf"] | None = None
    ) -> None: ...
    def contacts(self, frame: SupportsIndex) -> list[Contact]: ...
    def _repr_html_(self) -> str | None: ...
    @property
    def model(self) -> Model: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def time(self) -> _Array: ...
    @property
    def states(self) -> _Array: ...
    @property
    def ctrl(self) -> _Array: ...
    @property
    def iterations(self) -> NDArray[np.intc]: ...
    @property
    def substeps(self) -> NDArray[np.intc]: ...
    @property
    def residual(self) -> _Array: ...
    @property
    def converged(self) -> NDArray[np.bool_]: ...
    @property
    def energy(self) -> _Array: ...
    @property
    def momentum(self) -> _Array: ...
    @property
    def body_poses(self) -> _Array: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

def primitive_mesh(kind: str, size: ArrayLike) -> Mesh: ...

@final
class Passes:
    def __new__(
        cls,
        model: Model,
        params: str | Iterable[str] = (),
        *,
        threads: int | None = None,
        tolerance: float | None = None,
        smoothing: float = 0.0,
        gradient_smoothing: float | None = None,
    ) -> Self: ...
    @property
    def param_entries(self) -> int: ...
    @property
    def memo_size(self) -> int: ...
    def forward(
        self,
        initial: ArrayLike,
        ctrl: ArrayLike,
        values: ArrayLike | None = None,
        *,
        memos: bool = True,
        failures: bool = True,
    ) -> tuple[_Array, _Memos | None, _Steps, str | None]: ...
    def backward(
        self,
        initial: ArrayLike,
        ctrl: ArrayLike,
        values: ArrayLike | None,
        states: ArrayLike,
        memos: ArrayLike | None,
        failures: ArrayLike,
        cotangent: ArrayLike,
    ) -> tuple[_Array, _Array, _Array, _Steps, str | None]: ...
    def bodies(self, states: ArrayLike, values: ArrayLike | None = None) -> _Array: ...
    def bodies_backward(
        self, states: ArrayLike, values: ArrayLike | None, cotangent: ArrayLike
    ) -> tuple[_Array, _Array]: ...

@final
class Worlds:
    def __new__(
        cls,
        models: Iterable[Model],
        task: object,
        count: int,
        *,
        threads: int | None = None,
        substeps: int = 1,
        episode_periods: int | None = None,
        keeps_upright: bool = False,
        episode_spread: float = 1.0,
    ) -> Self: ...
    @property
    def model(self) -> Model: ...
    @property
    def count(self) -> int: ...
    @property
    def feature_count(self) -> int: ...
    @property
    def observation_size(self) -> int: ...
    @property
    def states(self) -> _Array: ...
    def reset(
        self,
        which: ArrayLike | None = None,
        seeds: ArrayLike | None = None,
        states: ArrayLike | None = None,
    ) -> _Array: ...
    def step(self, ctrl: ArrayLike) -> tuple[_Array, _Array, NDArray[np.intc]]: ...
    def record(self, periods: int, gradient_smoothing: float) -> None: ...
    def backward(
        self, d_scores: ArrayLike, d_features: ArrayLike, gains: ArrayLike, carry: ArrayLike
    ) -> _Array: ...
    def save(self) -> _Array: ...
    def restore(self, progress: ArrayLike) -> _Array: ...

def real_array(name: str, value: object) -> _Array: ...
def drop_interrupted_errands() -> None: ...
def run_for_main_thread(function: Callable[..., Any], *arguments: object) -> Any: ...
def csv_columns(model: Model) -> bytes: ...

@final
class LinearLearner:
    def __new__(
        cls, worlds: Worlds, by_search: bool, settings: Mapping[str, Any], seed: int, max_steps: int
    ) -> Self: ...
    @property
    def steps(self) -> int: ...
    def update(self) -> None: ...
    def law(self) -> tuple[_Array, _Array]: ...
    def save(self) -> _Array: ...
    def restore(self, progress: ArrayLike) -> None: ...

def learner_settings(
    worlds: Worlds, by_search: bool, given: Mapping[str, Any]
) -> dict[str, Any]: ...
def parse_model(
    text: bytes,
    path: bytes | None,
    timestep: float | None,
    floating: bool,
    ground: bool,
    package_paths: tuple[bytes, ...],
    concave_meshes: bool = False,
    pyramid_cone: bool = False,
    meshes: Mapping[str, Mesh] | None = None,
    keep_overlaps: bool | Iterable[tuple[str, str]] = False,
) -> Model: ...
def restore_mesh(vertices: _Array, triangles: NDArray[np.intc], name: str | None) -> Mesh: ...
def restore_model(encoded: bytes) -> Model: ...

@final
class _Planner:
    def __new__(
        cls,
        model: Model,
        steps: int,
        terms: Iterable[object],
        *,
        max_iterations: int | None = None,
        update_iterations: int | None = None,
        threads: int | None = None,
        smoothing: float | None = None,
        tolerance: float | None = None,
        constraint_tolerance: float | None = None,
        callback: Callable[[int, float, float, float, float], object] | None = None,
    ) -> Self: ...
    def solve(
        self, state: ArrayLike, ctrl_guess: ArrayLike | None, state_guess: ArrayLike | None
    ) -> None: ...
    def control(self, state: ArrayLike) -> _Array: ...
    def lqr(self, state: ArrayLike, ctrl: ArrayLike) -> _Array: ...
    @property
    def interrupted(self) -> bool: ...
    @property
    def has_plan(self) -> bool: ...
    def plan(self) -> tuple[_Array, _Array, _Array, float, float, int, bool, str]: ...
