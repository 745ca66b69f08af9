"""Records a motion in one engine and replays it in others, each in a process of its own."""

from __future__ import annotations

import importlib
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")

STATE = ("qpos", "qvel", "act", "qacc_warmstart")
HOLD = 10  # steps for which a control is held
HOLDS_PER_SEGMENT = 5  # short enough that the engines have no time to drift apart
LEAST_STEPS = 3
NOISE = 0.3  # of half a control's range


@dataclass
class Segment:
    start: dict[str, Array]
    holds: list[tuple[Array, int]]  # a control, and its number of steps


@dataclass
class Timing:
    processor: float  # seconds per step
    clock: float
    contacts: float
    warnings: int


@contextmanager
def on_first_core() -> Iterator[None]:
    """Cores differ in speed, by design or by what else runs on them. So engines take the same."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


class Simulator:
    """Lives in an engine's process."""

    current: Simulator

    def __init__(self, module: str) -> None:
        self.mj: Any = importlib.import_module(module)
        self.mj.set_mju_user_warning(lambda _: None)
        self.model: Any = None
        self.data: Any = None  # kept, so that only the first round touches new memory
        Simulator.current = self

    def version(self) -> str:
        return str(self.mj.__version__)

    def load(self, path: Path) -> float:
        """Gives the seconds that it took."""
        self.model = self.data = None
        start = time.perf_counter()
        self.model = self.mj.MjModel.from_xml_path(str(path))
        seconds = time.perf_counter() - start
        self.data = self.mj.MjData(self.model)
        return seconds

    def dofs(self) -> int:
        return int(self.model.nv)

    def record(self, steps: int, seconds: float) -> list[Segment]:
        """Drives the model with smooth random controls, until either limit is reached."""
        m, d = self.model, self.mj.MjData(self.model)
        if m.nkey:
            self.mj.mj_resetDataKeyframe(m, d, 0)
        low, high = m.actuator_ctrlrange.T
        center = np.where(high > low, np.clip(d.ctrl, low, high), d.ctrl)
        spread = NOISE * np.where(high > low, (high - low) / 2, 1)
        random, wander = np.random.default_rng(0), np.zeros(m.nu)

        segments: list[Segment] = []
        deadline = time.process_time() + seconds
        for step in range(steps):
            if step >= LEAST_STEPS and time.process_time() > deadline:
                break
            if step % (HOLD * HOLDS_PER_SEGMENT) == 0:
                segments.append(Segment({name: np.array(getattr(d, name)) for name in STATE}, []))
            if step % HOLD == 0:
                wander = 0.8 * wander + 0.6 * random.normal(size=m.nu)
                d.ctrl[:] = center + spread * wander
            else:
                segments[-1].holds.pop()
            segments[-1].holds.append((np.array(d.ctrl), step % HOLD + 1))
            self.mj.mj_step(m, d)
        return segments

    def replay(self, segments: list[Segment], threads: int = 1) -> Timing:
        """Times the stepping alone."""
        with on_first_core() if threads == 1 else nullcontext():
            return self._replay(segments, threads)

    def _replay(self, segments: list[Segment], threads: int) -> Timing:
        m, d = self.model, self.data
        self.mj.mju_threadpool(d, threads - 1)
        elapsed, steps, contacts, warnings = np.zeros(2), 0, [], 0
        for segment in segments:
            self.mj.mj_resetData(m, d)
            for name, values in segment.start.items():
                getattr(d, name)[:] = values
            for control, count in segment.holds:
                d.ctrl[:] = control
                processor, clock = time.process_time(), time.perf_counter()
                self.mj.mj_step(m, d, count)
                clock, processor = time.perf_counter() - clock, time.process_time() - processor
                elapsed += processor, clock
                steps += count
                contacts.append(d.ncon)
            warnings += sum(warning.number for warning in d.warning)
        return Timing(elapsed[0] / steps, elapsed[1] / steps, float(np.mean(contacts)), warnings)


class EngineError(Exception):
    pass


def _call(method: Callable[..., Result], *arguments: object) -> Result:
    try:
        return method(Simulator.current, *arguments)
    except Exception as error:  # an engine's own exceptions cannot be unpickled without it
        raise EngineError(" ".join(str(error).split())) from None


class Engine:
    def __init__(self, module: str) -> None:
        self._module = module
        self._process = self._start()

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _enter, (self._module,))

    def call(self, method: Callable[..., Result], *arguments: object) -> Result:
        """Runs a method of Simulator."""
        try:
            return self._process.submit(_call, method, *arguments).result()
        except RuntimeError as error:
            self._process = self._start()
            raise EngineError(f"the process of {self._module} ended") from error


def _enter(module: str) -> None:
    Simulator(module)
