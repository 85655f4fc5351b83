"""The arrays that tasks leave for each other."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Floats, Int32s, Records
from hdbgeo.core.cloud import Cloud, on_sphere
from hdbgeo.core.numbering import count_members
from hdbgeo.core.sphere import embed
from hdbgeo.errors import OutputError
from hdbgeo.system import patiently

SITE = np.dtype([("lat", "f8"), ("lon", "f8"), ("weight", "i8"), ("group", "i4")])
ANSWER = np.dtype([("cluster", "i8"), ("probability", "f8"), ("outlier_score", "f8")])
ELSEWHERE = -2  # the cluster of a site that another tile answers for


class Scratch(NamedTuple):
    folder: str

    def path(self, *key: object) -> str:
        return os.path.join(self.folder, "-".join(map(str, key)))

    def check_visible(self) -> None:
        if not os.path.isdir(self.folder):
            raise OutputError(
                f"a worker cannot see {os.path.dirname(self.folder)}: the inputs and the output "
                "must be on storage that all machines have under the same path"
            )

    def aside(self) -> str:
        """A name to write under, so that a killed task leaves no half of a file under its own."""
        self.check_visible()
        return self.path("partial", os.urandom(8).hex())

    def save(self, array: NDArray[Any], *key: object) -> None:
        aside = self.aside()
        with open(aside, "wb") as file:
            np.save(file, array)
        patiently(lambda: os.replace(aside, self.path(*key)))

    def load(self, *key: object, part: slice = slice(None)) -> NDArray[Any]:
        return np.array(np.load(self.path(*key), mmap_mode="r")[part])


def sites_of(cloud: Cloud) -> tuple[Records, Int32s]:
    """The distinct positions of each group with their weights, and each row's index among them."""
    found = cloud.sites()
    weight, lowest = count_members(cloud, found.of_row, len(found.weight))
    sites = np.empty(len(weight), SITE)
    sites["lat"], sites["lon"], sites["weight"] = (
        cloud.keys[0][lowest],
        cloud.keys[1][lowest],
        weight,
    )
    sites["group"] = 0 if cloud.groups is None else cloud.groups[lowest]
    return sites, found.of_row


def cloud_of(sites: Records) -> Cloud:
    lat, lon, weight, group = (np.ascontiguousarray(sites[name]) for name in SITE.names or ())
    return on_sphere(lat, lon, weight, group if group.any() else None)


def vectors_of(sites: Records) -> Floats:
    return embed(np.ascontiguousarray(sites["lat"]), np.ascontiguousarray(sites["lon"]))[:, :3].T
