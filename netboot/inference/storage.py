"""The file format of saved results: a NumPy archive of arrays and one JSON document."""

import io
import json
import os
import uuid
from collections.abc import Hashable
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import pandas as pd

from netboot._util.checks import check_choice
from netboot._util.seeds import Seed
from netboot.core.estimate import Estimate, FitCheck, Shape
from netboot.core.support import Support
from netboot.core.term import NullTest, Traits
from netboot.inference.migrations import migrate
from netboot.inference.record import FitInfo, Record
from netboot.network.labels import as_labels
from netboot.variance.higher_moments import draw_pivots

FORMAT = "netboot-results"
VERSION = 3
# On a network of this size, the diagnostics that wait to be asked for take about half a second.
_MAX_EDGES_DIAGNOSED = 10_000

Place = str | os.PathLike[str] | IO[bytes]


def save(record: Record, place: Place, diagnostics: bool | Literal["auto"]) -> None:
    check_choice("diagnostics", diagnostics, (True, False, "auto"))
    if diagnostics == "auto":
        diagnostics = record.info.n_edges <= _MAX_EDGES_DIAGNOSED
    if not isinstance(place, str | os.PathLike):
        # An archive is written out of order and read from its end, which a stream may not allow.
        stream, buffer = _binary(place, "write"), io.BytesIO()
        np.savez(buffer, **_arrays(record, diagnostics))
        stream.write(buffer.getbuffer())
        return
    target = Path(place).expanduser()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {target}: there is no folder {target.parent}.")
    arrays, temporary = _arrays(record, diagnostics), target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("xb") as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def load(place: Place) -> Record:
    if isinstance(place, str | os.PathLike):
        with Path(place).expanduser().open("rb") as file:
            return _read(file, str(place))
    if not (data := _binary(place, "read").read()):
        raise ValueError("The file has nothing left to read. After writing to it, call seek(0).")
    return _read(io.BytesIO(data), "The file")


def _binary(file: Any, action: str) -> IO[bytes]:
    if isinstance(file, io.TextIOBase) or not hasattr(file, action):
        raise TypeError(
            f"Give a path, or a file that is open in binary mode, '{action[0]}b'; got {file!r:.80}."
        )
    return file


def _arrays(record: Record, diagnoses: bool) -> dict[str, Any]:
    """The archive's members. Unless it `diagnoses`, what has not been computed is left out."""
    waiting = [name for name, value in record.diagnostics.items() if callable(value)]
    unsaved = [*record.unsaved, *([] if diagnoses else waiting)]
    arrays: dict[str, Any] = {}
    labels = record.labels.tolist()
    observations = None if record.observations is None else list(map(_plain, record.observations))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "info": _encode(record.info, arrays),
        "estimates": _encode(record.estimates, arrays),
        "labels": labels if record.labels.dtype.kind in "iuf" else list(map(_plain, labels)),
        "labels_name": _plain(record.labels.name),
        "observations": observations,
        "loadings": _encode(record.loadings, arrays),
        "diagnostics": {
            name: _encode(record.diagnostic(name), arrays)
            for name in record.diagnostics
            if name not in unsaved
        },
        "unsaved": unsaved,
    }
    text = json.dumps(document, default=lambda scalar: scalar.item())
    return {"document": np.frombuffer(text.encode(), np.uint8), **arrays}


def _read(file: IO[bytes], name: str) -> Record:
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            document = json.loads(archive["document"].tobytes())
            if document["format"] != FORMAT:
                raise ValueError(f"its format is {document['format']!r}")
            if (version := document["version"]) <= VERSION:
                arrays = dict(archive)
                return _rebuild(migrate(document, arrays), arrays)
    except Exception as error:  # Zip, zlib, NumPy and JSON each have errors of their own.
        raise ValueError(
            f"{name} is damaged, or was not written by BootstrapResults.save "
            f"({type(error).__name__}: {error})."
        ) from error
    raise ValueError(
        f"{name} has format version {version}, and this netboot reads up to version {VERSION}. "
        "It was saved by a newer release: upgrade netboot."
    )


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    """A value as JSON holds it. An array goes into `arrays`, and leaves its name."""
    if isinstance(value, partial) and value.func is draw_pivots:
        # Drawing them can take longer than the fit, so the arguments are saved instead.
        seed, *arguments = value.args
        return {"draw_pivots": [seed.entropy, *_encode(arguments, arrays)]}
    if callable(value):
        return _encode(value(), arrays)
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = packed = _packed(value)
        return {"array" if packed.dtype == value.dtype else "counts": name}
    if isinstance(value, pd.DataFrame):
        return {"table": value.to_dict("tight")}
    if is_dataclass(value):
        return {each.name: _encode(getattr(value, each.name), arrays) for each in fields(value)}
    return [_encode(each, arrays) for each in value] if isinstance(value, list) else value


def _packed(array: np.ndarray) -> np.ndarray:
    """Small counts in a quarter of the room, which is far quicker than compressing them."""
    with np.errstate(invalid="ignore"):
        if array.dtype == float and np.array_equal(counts := array.astype(np.uint16), array):
            return counts
    # A slice keeps its order in memory, so that loaded results add up to the same last digit.
    return array if array.flags.forc else array.copy(order="K")


def _decode(value: Any, arrays: dict[str, Any]) -> Any:
    match value:
        case {"array": name}:
            return arrays[name]
        case {"counts": name}:
            return arrays[name].astype(float)
        case {"draw_pivots": [entropy, influence, *shares]}:
            return partial(draw_pivots, Seed(entropy), _decode(influence, arrays), *shares)
        case {"table": table}:
            return pd.DataFrame.from_dict(table, "tight")
        case dict():
            return {name: _decode(each, arrays) for name, each in value.items()}
    return _hashable(value)


def _rebuild(document: dict[str, Any], arrays: dict[str, Any]) -> Record:
    estimates = []
    for row in (_decode(each, arrays) for each in document["estimates"]):
        row["term"] = Traits(**row["term"] | {"support": Support(**row["term"]["support"])})
        row["names"], row["shape"] = list(row["names"]), Shape(**row["shape"])
        row["null"] = row["null"] and NullTest(**row["null"])
        row["check"] = row["check"] and FitCheck(**row["check"])
        estimates.append(Estimate(**row))
    observations = document["observations"]
    labels = [_hashable(label) for label in document["labels"]]
    return Record(
        FitInfo(**_decode(document["info"], arrays)),
        estimates,
        pd.Index(labels, name=_hashable(document["labels_name"]), tupleize_cols=False),
        _decode(document["loadings"], arrays),
        _decode(document["diagnostics"], arrays),
        tuple(document["unsaved"]),
        observations and as_labels(_hashable(observations)),
    )


def _plain(label: Hashable) -> Any:
    """A label as JSON holds it. One of any other type becomes its text."""
    if isinstance(label, tuple):
        return [_plain(part) for part in label]
    is_plain = label is None or isinstance(label, str | int | float | np.integer | np.floating)
    return label if is_plain else str(label)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
