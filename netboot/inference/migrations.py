"""From the documents of earlier format versions to the current one."""

import math
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

Json = dict[str, Any]


def migrate(document: Json, arrays: Json) -> Json:
    """The document in the current version. Arrays that it names are added to `arrays`."""
    if document["version"] <= 1:
        document = _from_version_1(document, arrays)
    if document["version"] <= 2:
        document = _from_version_2(document)
    return document


def _from_version_2(document: Json) -> Json:
    """It had one signed skewness correction, and took a quarter of it off the short side."""
    del document["info"]["interval"]  # Each row now describes its own.
    for row in document["estimates"]:
        signed = row["shape"].pop("lean", 0.0)
        sides = [-abs(signed) / 4, abs(signed)]
        row["shape"]["skew_corrections"] = sides if signed > 0 else sides[::-1]
        row.pop("is_jittery", None)
        if row["method"] == "model-free":  # Which kind of deletion it used was not recorded.
            row["procedure"] = [
                "The variance is that of a jackknife that deletes vertices or sets of them "
                "[@lin2020a], corrected for its double counting of edge noise [@efron1981]."
            ]
    return document | {"observations": None}


def _from_version_1(document: Json, arrays: Json) -> Json:
    """It had a flat object for each row, per-vertex ones too, and their arrays end to end."""

    def take(source: str, *shape: int) -> Json | None:
        if None in shape:
            return None
        taken, arrays[source] = np.split(arrays[source], [np.prod(shape)])
        arrays[name := f"array{len(arrays)}"] = taken.reshape(shape)
        return {"array": name}

    estimates = []
    for _, group in groupby(
        document["estimates"], lambda r: r["term" if r["per_vertex"] else "name"]
    ):
        row, *_ = rows = list(group)
        traits = ("support", "per_vertex", "tests_zero", "across_sizes", "caveat")
        kept = ("value", "se", "method", "is_resampled", "check", "notes")
        shape = {key: row[key] for key in ("df", "acceleration", "edgeworth")}
        row["support"]["has_link"] = row["support"].pop("bends")
        estimate = {key: row[key] for key in kept} | {
            "term": {key: row[key] for key in traits} | {"name": row["term"]},
            "names": [each["name"] for each in rows],
            "replicates": take("replicates", *[len(rows)] * row["per_vertex"], row["replicates"]),
            "null": row["pvalue"] and {"mean": 0.0, "score": -ndtri(row["pvalue"] / 2)},
            "influence": take("influence", row["influence"]),
            "shape": shape
            | {
                "pivots": take("pivots", row["pivots"]),
                "poisson_steps": sorted([0.0, row["one_copy"]]),
            },
        }
        for key in ("value", "se") * row["per_vertex"]:
            arrays[key] = np.array([each[key] for each in rows])
            estimate[key] = take(key, len(rows))
        estimates.append(estimate)
    diagnostics: Json = {}
    if document["clipped"] is not None:
        diagnostics = {name: {"array": name} for name in ("positions", "eigenvalues", "scree")}
        diagnostics["clipped"] = document["clipped"]
    if document["gof"] is not None:
        table = pd.DataFrame(document["gof"]).set_index(["distribution", "value"])
        diagnostics["gof"] = {"table": table.to_dict("tight")}
    loadings = {"array": "loadings"} if "loadings" in arrays else None
    info = document["info"]
    settings: Json = {"debias": "as published" not in info["interval"]}
    if any(row["method"] == "model-free" for row in estimates):  # Only the default rule gave that.
        settings["method"] = "auto"
    n_pairs = math.comb(info["n_nodes"], 2)
    info |= {"kind": "undirected", "n_pairs": n_pairs, "version": "0.1.0", "settings": settings}
    changed = {"estimates": estimates, "loadings": loadings, "diagnostics": diagnostics}
    return document | changed | {"unsaved": []}
