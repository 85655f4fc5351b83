"""The steps that `hdbgeo cluster` takes alike on one machine and on many."""

from typing import Any

from hdbgeo.jobs.account import close
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.jobs.saving import save_stops
from hdbgeo.log.assembly import Provenance
from hdbgeo.parameters import Parameters
from hdbgeo.stops.table import Clusters
from hdbgeo.wording import counted, describe


def begin(job: Job, outputs: Outputs, folder: str | None = None) -> None:
    """Refuse now what would fail after the work."""
    job.staging.check(job.inputs, outputs.paths(), folder=folder, registry=outputs.registry)
    if outputs.registry:
        from hdbgeo.registry.naming import check_registry

        check_registry(outputs.registry, job.report.warn)


def publish(job: Job, outputs: Outputs, found: Clusters) -> Clusters:
    """Give the clusters their ids, if there is a registry, and write them."""
    if outputs.registry:
        from hdbgeo.registry.naming import register

        found = register(outputs.registry, found, job.staging, job.report.warn)
    save_stops(job, outputs, found)
    return found


def finish(
    job: Job,
    outputs: Outputs,
    parameters: Parameters,
    provenance: Provenance,
    found: Clusters,
    **more: Any,
) -> None:
    centroids, points = found.centroids, sum(t.rows - t.skipped for t in provenance.tallies)
    clusters, share = len(centroids.cluster), found.noise / max(points, 1)
    lines = [f"{counted(clusters, 'cluster')}, {counted(found.noise, 'noise point')} ({share:.1%})"]
    if clusters:
        widest = centroids.radius_m.argmax()
        radius, reach = (
            describe(centroids.radius_m[widest]),
            describe(centroids.max_radius_m[widest]),
        )
        lines.append(
            f"widest: cluster {widest}, 90% within {radius} of its centre, all within {reach}"
        )
    if counts := found.registry:
        lines.append(f"registry: {counted(counts['stops'], 'stop')}, {counts['new_stops']:,} new")
    used = parameters.in_use() | {"weight": job.reading.weight, "by": job.reading.by}
    findings = {"clusters": clusters, "noise": found.noise, **(counts or {}), **more}
    close(job, provenance, lines, outputs.summary, findings | {"parameters": used})
