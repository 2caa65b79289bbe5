"""How good a model one sitting in the teaching view gives, and how quick its screens are.

CelebA's labels are played through the page's own endpoints. The kept model is then scored on all
of CelebA's held-out faces, of which the sitting has asked about only a few.
"""

import os
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

import curate
from benchmarks.common import parser_of, run_curate, scratch, table
from benchmarks.labelled import copy_of, problems, workspace_of
from benchmarks.scale import built
from curate.classifiers.saved import load_attribute_models
from curate.corpus.splits import place_faces

TRAITS = "arched_eyebrows", "thick_eyebrows", "narrow_eyes", "bags_under_eyes", "eyeglasses"
_OTHERS = "eye_makeup", "male"
_SCREENS = 10, 20
_OVERLOOKED = 0.1


def undo_all(workspace, command):
    for step in curate.history(workspace):
        if step.command == command and not step.undone:
            curate.undo(workspace, step.id)


@contextmanager
def page(workspace):
    with curate.browse(workspace) as browsing:
        address = httpx.URL(browsing.url)
        base = address.copy_with(query=None, path="/api/")
        with httpx.Client(
            base_url=base, params=address.params, trust_env=False, timeout=600
        ) as http:
            yield lambda path, **body: http.post(path, json=body).raise_for_status().json()


def begin(post, name):
    while post(f"lessons/{name}")["running"] and not post(f"lessons/{name}")["ready"]:
        time.sleep(0.2)
    while post(f"lessons/{name}/screen", kind="check")["standing"]["reading"]:
        time.sleep(0.5)


def sitting(post, name, truth, overlooked, random):
    """After each screen: the clicks so far on faces that are no test faces, and the standing."""
    clicks, screen = 0, post(f"lessons/{name}/screen")
    while True:
        answers = {}
        for face in screen["faces"]:
            guess, answer = face["guess"], truth.get(face["id"])
            answers[face["id"]] = (
                guess if guess is not None and random.random() < overlooked else answer
            )
            clicks += guess is not None and answers[face["id"]] != guess
        post(f"lessons/{name}/answers", answers=answers)
        clicks, screen = clicks + 1, post(f"lessons/{name}/screen")
        yield clicks, screen["standing"]


def kept_figures(workspace, name, problem):
    """Its balanced accuracy, and its mean probability over the share that has the attribute."""
    model, test = load_attribute_models(workspace).only([name]), problem.held_out
    weights = model.weights[0, model.recipe.columns(workspace.catalogue[name].region)]
    scores, truth = problem.features[test] @ weights + model.intercepts[0], problem.truth[test]
    balanced = ((scores[truth] > 0).mean() + (scores[~truth] <= 0).mean()) / 2
    return balanced, model.probabilities(scores).mean() / truth.mean()


def trial(workspace, post, name, problem, truth, overlooked, seed):
    # The page's choices follow from the labels, so each seed starts with other "can't tell"s.
    random = np.random.default_rng(seed)
    if seed:
        post(f"lessons/{name}/answers", answers=dict.fromkeys(random.choice(list(truth), seed)))
    figures, levelled = [], np.nan
    for number, (clicks, standing) in enumerate(sitting(post, name, truth, overlooked, random), 1):
        if np.isnan(levelled) and standing["verdict"] and standing["verdict"]["levelled"]:
            levelled = standing["yes"] + standing["no"]
        if number in _SCREENS:
            post("train")
            figures += [*kept_figures(workspace, name, problem), clicks]
        if number == _SCREENS[-1]:
            break
    undo_all(workspace, "label")
    return *figures, levelled


def _level(answers):
    return "Not always by then" if np.isnan(answers) else round(answers)


def accuracy(workspace, full, truths, seeds):
    everything = curate.train_attributes(full).attributes
    rows = {0: {}, _OVERLOOKED: {}}
    with page(workspace) as post:
        for name, problem in problems(full, (*TRAITS, *_OTHERS)):
            begin(post, name)
            goal = everything[name].accuracy.balanced_accuracy
            for overlooked, own in rows.items():
                given = workspace, post, name, problem, truths[name], overlooked
                own[name] = np.r_[goal, np.mean([trial(*given, s) for s in range(seeds)], axis=0)]
    for overlooked, own in rows.items():
        own["**Mean of the first five**"] = np.mean([own[name] for name in TRAITS], axis=0)
        print(f"\nA user who overlooks {overlooked:.0%} of the wrong guesses")
        after = [(f"{24 * n} faces", "Probability / share", "Clicks") for n in _SCREENS]
        table(
            ("Attribute", "All labels", *after[0], *after[1], "Levelled after"),
            (
                (name, goal, a, f"{p:.2f}", round(c), b, f"{q:.2f}", round(d), _level(n))
                for name, (goal, a, p, c, b, q, d, n) in own.items()
            ),
        )


def unlabelled(full, root):
    workspace = copy_of(full, root)
    undo_all(workspace, "add")
    if held := curate.list_records(workspace, "held"):  # That step also vouched for their ages.
        curate.keep(workspace, [record.id for record in held])
    return workspace


def speed(full, folder):
    name, workspace = "male", unlabelled(full, folder / "large")
    truth = {record.id: record.labels[name] for record in curate.list_records(full, "kept")}
    with page(workspace) as post:
        started = time.perf_counter()
        begin(post, name)
        opening, times = time.perf_counter() - started, []
        screens = sitting(post, name, truth, 0, np.random.default_rng(0))
        for _ in range(_SCREENS[-1]):
            started = time.perf_counter(), time.process_time()
            next(screens)
            times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    before = os.times()
    training = run_curate("-w", workspace.root, "train-attributes").seconds
    training_cpu = sum(os.times()[2:4]) - sum(before[2:4])
    wall, cpu = np.median(times, axis=0)
    print(f"\n{len(place_faces(workspace)):,} faces, all read in {opening:.1f} s")
    table(
        ("Time", "From Enter to the next screen", "A first `train-attributes`", "Ratio"),
        (
            (kind, f"{1000 * screen:.0f} ms", f"{whole:.1f} s", f"1 to {whole / screen:.0f}")
            for kind, screen, whole in (("Wall", wall, training), ("CPU", cpu, training_cpu))
        ),
    )


def main():
    parser = parser_of(__doc__, "celeba", "work", seeds=4)
    parser.add_argument("--speed", type=Path, metavar="FAIRFACE_TRAIN", help="time screens on it")
    options = parser.parse_args()
    with scratch() as folder:
        if options.speed:
            speed(built(options.speed.resolve(), options.work, 1)[0], folder)
        if options.seeds:
            full = workspace_of("celeba", options.celeba, options.work)
            curate.train_attributes(full)
            records = curate.list_records(full, "kept")
            truths = {n: {r.id: r.labels.get(n) for r in records} for n in (*TRAITS, *_OTHERS)}
            accuracy(unlabelled(full, folder / "unlabelled"), full, truths, options.seeds)


if __name__ == "__main__":
    main()
