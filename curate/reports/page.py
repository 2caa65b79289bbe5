"""One self-contained page about a workspace."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from curate.common.templating import render
from curate.corpus.demographics import perceived_groups
from curate.corpus.records import cause_of
from curate.corpus.status import status
from curate.evaluation.plots import PLOTS
from curate.evaluation.run_folder import latest_results
from curate.ingest.crawl import query_yields
from curate.reports import contact_sheets
from curate.review.status import review_status
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.storage import replacing


@dataclass(frozen=True)
class KeepRate:
    """`kept` counts a group's images that passed the filters, and `causes` the others."""

    images: int
    kept: float
    causes: dict[str, float]


def report(workspace: Workspace) -> Path:
    """Write `report.html` into the workspace, where `forget` can reach its pictures."""
    if not workspace.database.exists():
        raise CurateError(f"There is no workspace at {workspace.root}. Name it with --workspace.")
    with workspace.writing():
        run, review = latest_results(workspace), review_status(workspace)
        training = workspace.note("attribute_training") or {"attributes": {}}
        page = render(
            "report.html",
            name=workspace.root.name,
            today=date.today(),
            status=status(workspace),
            kept=contact_sheets.kept_faces(workspace),
            rejected=contact_sheets.rejected_faces(workspace),
            duplicates=contact_sheets.duplicate_groups(workspace),
            errors=contact_sheets.worst_errors(workspace),
            keep_rates=keep_rates(workspace),
            yields=query_yields(workspace),
            review=review,
            models={n: m for n, m in training["attributes"].items() if n in workspace.catalogue},
            groups=list(perceived_groups(workspace)),
            run=run,
            plots={
                n: contact_sheets.data_uri(plot(run["methods"]), "png") for n, plot in PLOTS.items()
            }
            if run
            else {},
        )
        with replacing(workspace.report_file) as file:
            file.write(page.encode(errors="replace"))
    return workspace.report_file


def keep_rates(workspace: Workspace) -> dict[str, KeepRate]:
    rejections = dict(
        workspace.db.execute("SELECT id, rejection FROM images WHERE rejection NOTNULL").fetchall()
    )
    rates = {}
    for group, ids in perceived_groups(workspace).items():
        causes = Counter(cause_of(rejections[i]) for i in ids if i in rejections)
        shares = {cause: count / len(ids) for cause, count in causes.most_common()}
        rates[group] = KeepRate(len(ids), 1 - causes.total() / len(ids), shares)
    return rates
