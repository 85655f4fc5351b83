"""The steps that the clustering jobs take alike."""

from typing import TYPE_CHECKING, Any

from hdbgeo.jobs.account import close, registry_lines, too_wide_advice
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.log.assembly import Provenance
from hdbgeo.parameters import Parameters
from hdbgeo.stops.candidates import points_too_wide
from hdbgeo.stops.table import Findings
from hdbgeo.wording import counted, describe

if TYPE_CHECKING:
    from hdbgeo.registry.keeping import Keeper


def begin(
    job: Job, outputs: Outputs, folder: str | None = None, known: str | None = None
) -> "Keeper | None":
    """Refuse now what would fail after the work. Returns the registry, if there is one."""
    keeper = None
    if outputs.registry:
        from hdbgeo.registry.keeping import Keeper

        keeper = Keeper(outputs.registry, job.staging, outputs.date, outputs.replace)
        keeper.check(job.report.warn)
    inputs = (*job.inputs, known) if known else job.inputs
    job.staging.check(inputs, outputs.paths(), folder=folder, registry=outputs.registry)
    return keeper


def report_clusters(
    job: Job,
    outputs: Outputs,
    parameters: Parameters,
    provenance: Provenance,
    found: Findings,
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
    if wide := points_too_wide(centroids.count, centroids.radius_m):
        lines.append(too_wide_advice(wide))
    if counts := found.registry:
        lines += registry_lines(counts)
    used = parameters.in_use() | {"weight": job.reading.weight, "by": job.reading.by}
    findings = {
        "clusters": clusters,
        "noise": found.noise,
        "too_wide": wide,
        **(counts or {}),
        **more,
    }
    close(job, provenance, lines, outputs.summary, findings | {"parameters": used})
