"""How every job ends: its outputs move into place, and it says what it did."""

import json
from typing import Any

from hdbgeo.formats.paths import output_name
from hdbgeo.jobs.request import Job
from hdbgeo.log.assembly import Provenance
from hdbgeo.version import VERSION
from hdbgeo.wording import counted


def close(
    job: Job,
    provenance: Provenance,
    lines: list[str],
    summary: str | None = None,
    findings: dict[str, Any] | None = None,
) -> None:
    """`lines` are the findings for people, and `findings` those for the `summary` file."""
    rows = sum(tally.rows for tally in provenance.tallies)
    skipped = sum(tally.skipped for tally in provenance.tallies)
    if summary:
        entries = {
            "rows": rows,
            "skipped": skipped,
            **(findings or {}),
            "positions": "; ".join(provenance.recipes),
            "remarks": provenance.remarks,
            "inputs": job.inputs,
            "outputs": job.staging.outputs,
            "warnings": job.report.warnings,
            **job.report.costs(),
            "version": VERSION,
        }
        with job.staging.file(summary) as file:
            file.write(json.dumps(entries, indent=2).encode() + b"\n")
    job.staging.commit()
    how = "; ".join(provenance.recipes + provenance.remarks)
    written = ", ".join(map(output_name, job.staging.outputs))
    for line in f"{counted(rows - skipped, 'point')} ({how})", *lines, f"wrote {written}":
        job.report.say(line)
