"""The file of a saved model: one .npz archive of flat arrays, one of which is JSON text."""

import json
from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any
from zipfile import BadZipFile

import mesa
import numpy as np

from fmie.abm.agents import Memory
from fmie.abm.live import Live
from fmie.abm.snapshot import Arrays, restore_snapshot, take_snapshot
from fmie.process.kernel.rules import AgeRule
from fmie.support.errors import InputError
from fmie.support.files import user_path, whole_file

MODEL_FORMAT = 1
_OWN = "agent_"
_STANDARD = {"model", "unique_id", "pos", "index", "name", "_live", "_meeting_age", "_removed"}

type Restore = Callable[[mesa.Model[Any, Any], Sequence[Memory]], None]


def write_model(
    path: str | PathLike[str],
    live: Live,
    memories: Sequence[Memory],
    model: mesa.Model[Any, Any],
    overwrite: bool,
) -> None:
    """Write the replicate, the agents' own attributes and the model's random generators."""
    values, arrays = take_snapshot(live)
    values |= {
        "format_version": MODEL_FORMAT,
        "memory_class": type(memories[0]).__name__,
        "removed": [memory.index for memory in memories if memory not in model.agents],
        "rng": model.rng.bit_generator.state,
        "random": model.random.getstate(),
    }
    arrays |= _own_state(memories) | {"values": np.frombuffer(json.dumps(values).encode(), np.uint8)}
    with whole_file(path, overwrite) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_model(
    path: str | PathLike[str], memory_class: type[Memory], rule: AgeRule | None
) -> tuple[Live, Restore]:
    """The replicate, and a function that gives the new model and agents the rest of their state."""
    try:
        with user_path(path).open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        values = json.loads(arrays["values"].tobytes())
        if values["format_version"] > MODEL_FORMAT:
            raise InputError("A later version of fmie saved it. Upgrade fmie.")
        if memory_class is Memory and values["memory_class"] != "Memory":
            raise InputError(
                f"Its agents are of class {values['memory_class']}. Pass that as `memory_class`."
            )
        live = restore_snapshot(values, arrays, rule)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the file that MemoryNetwork.save wrote.") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, IsADirectoryError) as error:
        raise InputError(f"{path} is damaged, or is not a file that MemoryNetwork.save wrote.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error

    def restore(model: mesa.Model[Any, Any], memories: Sequence[Memory]) -> None:
        model.rng.bit_generator.state = values["rng"]
        version, words, spare = values["random"]
        model.random.setstate((version, tuple(words), spare))
        for key, column in arrays.items():
            if key.startswith(_OWN):
                for memory, value in zip(memories, column.tolist(), strict=True):
                    memory.__dict__[key.removeprefix(_OWN)] = value
        for index in values["removed"]:
            mesa.Agent.remove(memories[index])

    return live, restore


def _own_state(memories: Sequence[Memory]) -> Arrays:
    """The attributes that a subclass has added, as one array each."""
    arrays = {}
    for name in sorted({name for memory in memories for name in vars(memory)} - _STANDARD):
        # An agent that has not yet set the attribute may be reading its class's default.
        column = [getattr(memory, name, None) for memory in memories]
        if not any(
            all(isinstance(value, kind) for value in column)
            for kind in (str, int | float | np.number | np.bool)
        ):
            raise InputError(f"The agents' attribute {name!r} must be all numbers or all text to be saved.")
        arrays[_OWN + name] = np.array(column)
    return arrays
