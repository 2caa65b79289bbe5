"""The README's commands, from an empty workspace to tested models, against training on all labels.

CelebA's training faces stand behind a loopback Open Images, with no labels. For each trait there
is one `crawl`, and then rounds of `review push`, `review pull` and `train-attributes`, in which
CelebA's labels are given as answers in a real Label Studio. Both sets of models are tested on the
held-out people, whose pictures the crawl never sees.
"""

import os
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

import curate
from benchmarks.common import arguments, run_curate, scratch, table
from benchmarks.labelled import workspace_of
from curate.classifiers.feature_cache import features_of
from curate.classifiers.saved import load_attribute_models
from curate.corpus.splits import place_faces
from curate.providers import PROVIDERS
from curate.workflows.push import Batch
from tests.support.annotators import Annotator
from tests.support.hosts import Host
from tests.support.open_images import Photo, offer_open_images
from tests.support.providers import offer

_QUERIES = {
    "thick_eyebrows": "thick eyebrows",
    "arched_eyebrows": "arched eyebrows",
    "narrow_eyes": "narrow eyes",
    "bags_under_eyes": "bags under eyes",
    "eyeglasses": "eyeglasses",
}


def split_records(reference):
    """The kept records to serve, and the held-out ones by their image ids."""
    placements, records = place_faces(reference), curate.list_records(reference, "kept")
    images = {row["id"]: row["image_id"] for row in reference.db.records.of(r.id for r in records)}
    held_out = {images[r.id]: r for r in records if placements[images[r.id]].held_out}
    return [record for record in records if images[record.id] not in held_out], held_out


def crawl(workspace, records, cache):
    """Returns the labels of each picture by its URL. Every provider is the loopback host."""
    with Host() as host:
        offer(host, [])
        photos = offer_open_images(host, [Photo(Path(record.source)) for record in records])
        os.environ |= {f"CURATE_{name.upper()}_URL": host.url for name in PROVIDERS}
        os.environ |= {"CURATE_OPENIMAGES_CACHE": str(cache), "NO_PROXY": "127.0.0.1"}
        for query in _QUERIES.values():
            run_curate("-w", workspace.root, "crawl", query)
    return {url: record.labels for url, record in zip(photos, records, strict=True)}


def review_round(workspace, annotator, labels):
    """Returns the number of faces that were answered for each trait."""
    answered = dict.fromkeys(_QUERIES, 0)
    for name in _QUERIES:
        answers = {url: "yes" if own[name] else "no" for url, own in labels.items()}
        for batch in run_curate("-w", workspace.root, "review", "push", name).result:
            annotator.answer(workspace, Batch(**batch), answers.get)
            answered[name] += batch["faces"]
    run_curate("-w", workspace.root, "review", "pull")
    run_curate("-w", workspace.root, "train-attributes")
    return answered


def accuracies(workspace, reference, held_out):
    """The balanced accuracy of the workspace's model of each trait, and last their mean."""
    models = load_attribute_models(workspace)
    scores = models.scores(features_of(reference, list(held_out), models.recipe))
    each = [
        balanced_accuracy_score(
            [record.labels[name] for record in held_out.values()],
            scores[:, models.names.index(name)] > 0,
        )
        for name in _QUERIES
    ]
    return [*each, np.mean(each)]


def main():
    options = arguments(__doc__, "celeba", "work", rounds=2)
    reference = workspace_of("celeba", options.celeba, options.work)
    served, held_out = split_records(reference)
    rows, answers = [], np.zeros(len(_QUERIES), int)
    with scratch() as folder:
        workspace = curate.Workspace(folder / "workspace")
        labels = crawl(workspace, served, folder / "index")
        print(f"The crawls kept {curate.status(workspace).kept:,} of {len(served):,} faces.")
        with curate.serve(workspace, port=0) as serving:
            annotator = Annotator(serving)
            for _ in range(options.rounds):
                answers += list(review_round(workspace, annotator, labels).values())
                about = f"{answers.max()} answers an attribute"
                rows.append((about, *accuracies(workspace, reference, held_out)))
    curate.train_attributes(reference)
    rows.append((f"All {len(served):,} labels", *accuracies(reference, reference, held_out)))
    table((f"Balanced accuracy on {len(held_out):,} faces", *_QUERIES, "Mean"), rows)


if __name__ == "__main__":
    main()
