"""Training on the corpus as it stands, with what annotators have just answered and marked."""

import os
from collections.abc import Iterable
from dataclasses import replace

from numpy.typing import ArrayLike

from attributes.features import DEFAULT_RECIPE
from attributes.reducers import REDUCERS
from curate.classifiers.figures import accuracy_files
from curate.classifiers.results import Training
from curate.classifiers.runs import add_files, card_file, make_current
from curate.classifiers.train import gather_data
from curate.review.unpulled import servers_to_pull
from curate.workspace import Workspace
from data_manifests.errors import CurateError


def train_attributes(
    workspace: Workspace,
    *,
    features: str = DEFAULT_RECIPE,
    reducer: str = "pls",
    seed: int = 0,
    embeddings: ArrayLike | os.PathLike | None = None,
    record_ids: Iterable[str] | None = None,
) -> Training:
    """Fit a model for each attribute that has enough labels, and make that run the current one.

    Answers that wait in Label Studio are pulled first.
    The same corpus and settings give the same models, so an attribute whose labels have not
    changed since an earlier run is not fitted again. Earlier runs are kept: see `list_models`.

    Parameters
    ----------
    workspace : Workspace
    features : {"rich", "paper"}
        What is computed from the eye region.
    reducer : {"pls", "pca", "lda", "none"}
        How the features are shrunk before the linear SVM.
    seed : int
        For the cross-validation's folds and the intervals.
    embeddings : array of shape (records, dimensions) or path, optional
        Your own vectors, in place of `features`. A path names an .npz file with the arrays `ids`
        and `embeddings`. Such a run cannot describe photos or be fused with a matcher.
    record_ids : iterable of str, optional
        The record that each row of the array belongs to. Faces without a row are left out.

    Returns
    -------
    Training
        Each attribute's accuracy on held-out faces, and the paths of the card, tables and plots.

    Examples
    --------
    >>> training = curate.train_attributes(workspace)
    >>> training.run, training.attributes["eyeglasses"].accuracy.balanced_accuracy
    >>> curate.train_attributes(workspace, embeddings=vectors, record_ids=ids).features
    'embeddings'
    """
    if reducer not in REDUCERS:
        raise CurateError(f"There is no reducer {reducer!r}. Choose from {', '.join(REDUCERS)}.")
    workspace.require_corpus()
    unreached = []
    if servers_to_pull(workspace):
        from curate.workflows.pull import pull_marks  # The review client is slow to load.

        unreached = pull_marks(workspace)
    card = card_file(workspace)
    workspace.require_replaceable(workspace.attributes_file, card)
    with workspace.writing():
        run = gather_data(workspace, features, seed, embeddings, record_ids).train(reducer)
        make_current(workspace, run)
        files = add_files(workspace, run.number, accuracy_files(run.training))
    return replace(run.training, card=str(card), files=files, unreached=unreached)
