"""The steps that the clustering jobs take alike."""

from typing import Any

from hdbgeo.jobs.account import close, registry_line, too_wide_advice
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.log.assembly import Provenance
from hdbgeo.parameters import Parameters
from hdbgeo.stops.candidates import points_too_wide
from hdbgeo.stops.table import Findings
from hdbgeo.wording import counted, describe


def begin(job: Job, outputs: Outputs, folder: str | None = None) -> None:
    """Refuse now what would fail after the work."""
    if outputs.registry:
        from hdbgeo.registry.naming import check_registry

        check_registry(outputs.registry, job.report.warn)
    job.staging.check(job.inputs, outputs.paths(), folder=folder, registry=outputs.registry)


def with_lasting_ids(job: Job, outputs: Outputs, found: Findings) -> Findings:
    if not outputs.registry:
        return found
    from hdbgeo.registry.naming import register

    return register(outputs.registry, found, job.staging, job.report.warn)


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
        lines.append(registry_line(counts))
    used = parameters.in_use() | {"weight": job.reading.weight, "by": job.reading.by}
    findings = {
        "clusters": clusters,
        "noise": found.noise,
        "too_wide": wide,
        **(counts or {}),
        **more,
    }
    close(job, provenance, lines, outputs.summary, findings | {"parameters": used})
