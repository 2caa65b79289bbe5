"""One self-contained page about a workspace."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from curate.common.templating import render
from curate.corpus.demographics import perceived_groups
from curate.corpus.readiness import HOW_TO_TEST
from curate.corpus.records import cause_of
from curate.corpus.status import status
from curate.reports.contact_sheets import ContactSheets, data_uri
from curate.reports.inspections import discard_inspections
from curate.review.status import review_status
from curate.workspace import Workspace, is_ours
from periocular.limits import QualityLimits
from periocular.storage import replacing


@dataclass(frozen=True)
class KeepRate:
    """`kept` counts a group's images that passed the filters, and `causes` the others."""

    images: int
    kept: float
    causes: dict[str, float]


def report(workspace: Workspace) -> Path:
    """Write one self-contained page about the corpus, its models and the latest evaluation.

    It lies in the workspace, where `forget` can reach its pictures.

    Parameters
    ----------
    workspace : Workspace

    Returns
    -------
    Path
        The workspace's `report.html`.

    Examples
    --------
    >>> webbrowser.open(curate.report(workspace).as_uri())
    """
    workspace.require_workspace()
    workspace.require_writable()
    workspace.require_replaceable(workspace.report_file)
    run, plots = _latest_evaluation(workspace) if workspace.runs.exists() else (None, {})
    # In one transaction, so that no face can be erased between being read and being written.
    with workspace.db.transaction():
        sheets = ContactSheets(workspace)
        training = workspace.db.models.summary().get("training", {"attributes": {}})
        page = render(
            "report.html",
            name=workspace.root.name,
            today=date.today(),
            status=status(workspace),
            folder=sheets.folder,
            kept=sheets.kept(),
            failed=sheets.failed(),
            rejected=sheets.rejected(),
            meanings=measure_meanings(),
            how_to_test=HOW_TO_TEST.replace("`", ""),
            duplicates=sheets.duplicate_groups(),
            errors=sheets.worst_errors(),
            keep_rates=keep_rates(workspace),
            yields=workspace.db.searches.yields(),
            review=review_status(workspace),
            models={n: m for n, m in training["attributes"].items() if n in workspace.catalogue},
            groups=list(perceived_groups(workspace)),
            run=run,
            plots=plots,
        )
        with replacing(workspace.report_file) as file:
            file.write(page.encode(errors="replace"))
    return workspace.report_file


@contextmanager
def refreshed_report(workspace: Workspace) -> Iterator[None]:
    """Delete the report, if there is one, and write it again after the block.

    Inspections are only deleted, since they take long to make.
    """
    discard_inspections(workspace)
    had_report = is_ours(workspace.report_file)
    if had_report:
        workspace.report_file.unlink()
    yield
    if had_report:
        report(workspace)


def measure_meanings() -> dict[str, str | None]:
    """What each measure that a rejection may name is, as the settings describe its limit."""
    limits = QualityLimits.model_fields.items()
    return {setting.partition("_")[2]: field.description for setting, field in limits}


def keep_rates(workspace: Workspace) -> dict[str, KeepRate]:
    cause = {image: cause_of(why) for image, why in workspace.db.images.rejections().items()}
    rates = {}
    for group, images in perceived_groups(workspace).items():
        # An image that no source holds now was taken out, and not rejected.
        if ids := [image for image in images if cause.get(image) != "replaced"]:
            causes = Counter(cause[image] for image in ids if image in cause)
            shares = {name: count / len(ids) for name, count in causes.most_common()}
            rates[group] = KeepRate(len(ids), 1 - causes.total() / len(ids), shares)
    return rates


def _latest_evaluation(workspace: Workspace) -> tuple[dict[str, Any] | None, dict[str, str]]:
    """Its results and its plots."""
    # These load matplotlib, which takes longer than all the rest of the report.
    from curate.evaluation.plots import PLOTS
    from curate.evaluation.run_folder import latest_results

    if not (run := latest_results(workspace)):
        return None, {}
    return run, {name: data_uri(plot(run["methods"]), "png") for name, plot in PLOTS.items()}
