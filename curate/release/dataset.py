"""The corpus for the user's own Python: as a pandas table, and as an indexable dataset."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from curate.common.names import listed
from curate.corpus.decisions import follow_settings
from curate.corpus.records import label_counts
from curate.corpus.splits import SPLITS
from curate.corpus.stored import stored_face
from curate.release.items import batches_of, choose_faces, scores_by_face
from curate.selection import Filters, FiltersButSplit, selected_faces
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.named_crops import CROP_NAMES, named_crops

if TYPE_CHECKING:
    import pandas as pd


def to_dataframe(
    workspace: Workspace, *, scores: bool = False, **filters: Unpack[Filters]
) -> "pd.DataFrame":
    """Read the kept faces as a table.

    Parameters
    ----------
    workspace : Workspace
    scores : bool
        Add a column `NAME_score` from each current model that is not sensitive. The models have
        seen the faces of `train`, and so score those too well.
    **filters
        As for `list_records`.

    Returns
    -------
    pandas.DataFrame
        A row for each kept face, indexed by its record's `id`; `export_id` is its id in exports.
        Each attribute has a nullable boolean
        column, in which unknown is `pd.NA`, and a column `NAME_origin`. The other columns are the
        split, source, subject, credit, landmarks as (points, 2) arrays, and quality measures.

    Examples
    --------
    >>> faces = curate.to_dataframe(workspace)
    >>> faces.groupby("split").eyeglasses.mean()
    """
    # A dataset needs neither of these, and its workers start sooner without them.
    import pandas as pd
    import pyarrow as pa

    from curate.release.table import face_table

    workspace.require_corpus()
    follow_settings(workspace)
    names = list(workspace.catalogue)
    chosen, _ = choose_faces(workspace, private=True, faces=selected_faces(workspace, filters))
    scored = scores_by_face(workspace, chosen) if scores else None
    batches = batches_of(workspace, chosen, names, scored) if chosen else [[]]
    table = pa.concat_tables(
        face_table(workspace, items, names, private=True, files=False) for items in batches
    )
    shapes = ["landmarks", "source_landmarks"]
    frame = table.drop_columns(shapes).to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
    for name in shapes:
        lists = table[name].combine_chunks()
        points = lists.flatten().flatten().to_numpy().reshape(-1, 2)
        frame[name] = pd.Series(np.split(points, lists.offsets.to_numpy()[1:])[:-1], dtype=object)
    frame.insert(1, "export_id", frame["id"])
    return frame.assign(id=frame["record_id"]).set_index("record_id")


class FaceDataset:
    """The kept faces as `(picture, labels)` pairs, which a PyTorch `DataLoader` accepts.

    A picture is a (height, width, 3) array of RGB bytes, cut from the original when it is asked
    for. Its labels are a float32 array with 1, 0 or NaN for unknown, in the order of `attributes`.

    Parameters
    ----------
    workspace : Workspace
    split : {"train", "val", "test"}, optional
        The default is both.
    attributes : sequence of str, optional
        The default is every attribute that has a label and is not sensitive.
    picture : {"band", "face", "left_eye", "right_eye"}
        The eye band (192x96), the aligned face (256x256), or one of the person's eyes (241x227).
    transform : callable, optional
        Applied to each picture.
    **filters
        As for `list_records`.

    Attributes
    ----------
    attributes : list of str
    ids : list of str
        Each face's record id.
    labels : numpy.ndarray
        (faces, attributes).

    Examples
    --------
    >>> faces = curate.FaceDataset(workspace, "train", attributes=["eyeglasses"])
    >>> picture, labels = faces[0]
    >>> picture.shape, labels.shape
    ((96, 192, 3), (1,))
    >>> batches = torch.utils.data.DataLoader(faces, batch_size=32)  # doctest: +SKIP
    """

    def __init__(
        self,
        workspace: Workspace,
        split: str | None = None,
        *,
        attributes: Sequence[str] | None = None,
        picture: str = "band",
        transform: Callable[[np.ndarray], Any] | None = None,
        **filters: Unpack[FiltersButSplit],
    ) -> None:
        if split not in (None, *SPLITS):
            raise CurateError(f"There is no split {split!r}. Choose train, val or test.")
        if picture not in CROP_NAMES:
            raise CurateError(
                f"There is no picture {picture!r}. Choose from {', '.join(CROP_NAMES)}."
            )
        workspace.require_corpus()
        follow_settings(workspace)
        self.attributes = (
            labelled_attributes(workspace, sensitive=False)
            if attributes is None
            else list(map(workspace.catalogue.resolve, listed(attributes)))
        )
        chosen, _ = choose_faces(workspace, private=True, faces=selected_faces(workspace, filters))
        chosen = [face for face in chosen if split in (None, face.split)]
        self.ids, values = [], []
        for item in chain.from_iterable(batches_of(workspace, chosen, self.attributes)):
            self.ids.append(item.source["id"])
            values.append([item.value(name) for name in self.attributes])
        self.labels = np.array(values, np.float32).reshape(len(chosen), len(self.attributes))
        # Plain values only: a loader's worker processes must not share our database connection.
        self._faces = [stored_face(workspace, face.image_id) for face in chosen]
        self._picture, self._transform = picture, transform

    def __len__(self) -> int:
        return len(self._faces)

    def __getitem__(self, index: int) -> tuple[Any, np.ndarray]:
        pixels = named_crops(*self._faces[index].open(), [self._picture])[self._picture]
        return self._transform(pixels) if self._transform else pixels, self.labels[index].copy()


def labelled_attributes(workspace: Workspace, *, sensitive: bool) -> list[str]:
    """Those with a yes or a no on some kept face. Sensitive ones count only if asked for."""
    return [
        name
        for name, counts in label_counts(workspace).items()
        if counts.yes + counts.no and (sensitive or not workspace.catalogue[name].sensitive)
    ]
