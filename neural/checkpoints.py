"""What lets an interrupted run resume: one safetensors file, with the loop's counters as JSON in its header."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from c2t.folder import write_aside
from c2t.progress import log

Tensors = dict[str, Tensor]


class Checkpoint:
    """The checkpoint of one run. `run` is a digest of its data, settings and seed: another run's file is not used."""

    def __init__(self, folder: Path, run: str) -> None:
        self.path = folder / "checkpoint.safetensors"
        self.run = run

    def save(self, groups: dict[str, Tensors], counters: str) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        flat = {f"{group}/{name}": t.detach().cpu() for group, tensors in groups.items() for name, t in tensors.items()}
        write_aside(self.path, safetensors.torch.save(flat, {"run": self.run, "counters": counters}))

    def load(self) -> tuple[dict[str, Tensors], str] | None:
        """What was last saved by this run, if anything."""
        if not self.path.exists():
            return None
        groups: dict[str, Tensors] = {}
        try:
            with safe_open(self.path, "pt") as file:
                header = file.metadata() or {}
                if header.get("run") != self.run:
                    log.warning("%s is from other data or settings, so training starts afresh", self.path)
                    return None
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except SafetensorError as error:
            log.warning("%s is damaged (%s), so training starts afresh", self.path, error)
            return None
        return groups, header["counters"]
