"""Inspecting a dataset as it is given, or the workspace."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curate.common.names import absolute
from curate.corpus.decisions import follow_settings
from curate.corpus.splits import SPLITS
from curate.ingest.add import Paths, carry_out, paths_in, planning
from curate.inspection.balance import distinct, find_balance, find_proxies, label_columns
from curate.inspection.files import File, find_splits, obey_bars, read_files, take_fixed_splits
from curate.inspection.label_errors import check_labels
from curate.inspection.leaks import find_conflicts, find_leaks, subjects_of, versions
from curate.inspection.output import require_replaceable, write_findings
from curate.inspection.results import Inspection, Unusable
from curate.inspection.scratch import scratch_workspace
from curate.tables.roles import ColumnOptions
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def inspect(
    workspace: Workspace,
    paths: Paths = (),
    *,
    labels: str | Path | Sequence[str | Path] = (),
    column: ColumnOptions = (),
    names: str | None = None,
    by_folder: str | None = None,
    adults: bool = False,
    output: str | Path | None = None,
) -> Inspection:
    """Find leaks between splits, conflicts, likely wrong labels, unusable faces and imbalance.

    It writes a page and tables, and changes neither the dataset nor the corpus. It finds the copies
    of a photograph, and never other photos of a person.

    Parameters
    ----------
    workspace : Workspace
        With `paths` it need not exist. If it does, its settings apply, and the photos that it has
        forgotten or holds are not shown.
    paths : str, Path or an iterable of them, optional
        A dataset, as `add` takes it. With none, the workspace's corpus is inspected.
    labels, column, names, by_folder, adults
        As for `add`.
    output : str or Path, optional
        The folder for a dataset's page and tables. The default is `./curate-inspection`. Those of
        the corpus go into the workspace's `inspection`, where `forget` reaches them.

    Returns
    -------
    Inspection

    Examples
    --------
    >>> found = curate.inspect(curate.Workspace(), "photos", labels="labels.csv")
    >>> found.leaks[0].sources, found.leaks[0].splits
    (['...1.jpg', '...4.jpg'], ['train', 'test'])
    """
    if not (given := paths_in(paths)):
        if labels or column or names or by_folder or adults or output:
            raise CurateError(
                "Name the dataset's photos or folders too. With no paths, `inspect` takes no "
                "options: it reads the workspace as it is, and writes its page there."
            )
        return _of_the_corpus(workspace)
    folder = absolute(output or "curate-inspection")
    require_replaceable(folder)
    with scratch_workspace(workspace) as scratch:
        options = labels, column, names, by_folder, adults
        with planning(scratch, given, *options) as (dataset, plan):
            added = carry_out(scratch, dataset, plan)
        files = read_files(scratch, plan.entries.rows)
        if workspace.database.exists():
            obey_bars(workspace, scratch, files)
        found = replace(
            _examine(scratch, files, find_splits(files, plan.entries.rows)),
            problems=added.problems,
            hints=added.hints,
            skipped={n: why for n, why in added.skipped.items() if Path(n).parent != folder},
        )
        title = ", ".join(root.name for root in dataset.roots[:3]) or "Dataset"
        return write_findings(scratch, folder, title, files, found)


def _of_the_corpus(workspace: Workspace) -> Inspection:
    workspace.require_corpus()
    require_replaceable(folder := workspace.root / "inspection")
    with workspace.writing():
        follow_settings(workspace)
        files = read_files(workspace, {})
        origin = find_splits(files, {}) or take_fixed_splits(workspace, files)
        found = _examine(workspace, files, origin)
        return write_findings(workspace, folder, workspace.root.name, files, found)


def _examine(workspace: Workspace, files: list[File], splits_from: str | None) -> Inspection:
    catalogue = workspace.catalogue
    columns = label_columns(files, catalogue)
    errors, checked, unchecked = check_labels(workspace, files, distinct(columns, catalogue))
    sizes = Counter(split for file in files for split in file.splits)
    return Inspection(
        sources=len(files),
        splits={split: sizes[split] for split in SPLITS if split in sizes},
        splits_from=splits_from,
        subjects=len(set().union(*map(subjects_of, files))),
        leaks=find_leaks(files),
        copies=[[file.source for file in group] for group in versions(files) if len(group) > 1],
        conflicts=find_conflicts(files, catalogue),
        label_errors=errors,
        checked=checked,
        unchecked=unchecked,
        unusable=[Unusable(f.source, f.status, f.reason) for f in files if f.reason],
        balance=find_balance(files, columns, catalogue),
        proxies=find_proxies(columns, catalogue),
    )
