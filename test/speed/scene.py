"""A model that an engine steps from its start, against the clock."""

from __future__ import annotations

import time
from types import ModuleType


class Scene:
    def __init__(self, engine: ModuleType, xml: str) -> None:
        self.engine = engine
        self.model = engine.MjModel.from_xml_string(xml)
        self.data = engine.MjData(self.model)

    def seconds_per_step(self, steps: int) -> float:
        """From the start, so that each round does the same work."""
        self.engine.mj_resetData(self.model, self.data)
        start = time.process_time()
        self.engine.mj_step(self.model, self.data, steps)
        elapsed = time.process_time() - start
        if any(warning.number for warning in self.data.warning):
            raise SystemExit(f"{self.engine.__name__} warned, so its time means nothing")
        return elapsed / steps
