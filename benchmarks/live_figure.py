"""Whether the teaching view's 95% intervals hold the true figure, and how wide they are.

A replay draws six test faces a screen while a model learns from CelebA's labels. The true figure
is that of the same model on all the held-out faces. Twenty replays share each lesson's models.
"""

import numpy as np
from scipy.special import expit

from attributes.accuracy import measure_rates
from attributes.learner import Learner, Space, can_learn, first_faces
from attributes.sampling import draw, interest
from benchmarks.common import arguments, table
from benchmarks.labelled import problems, workspace_of
from benchmarks.teaching import TRAITS
from curate.classifiers.lesson import GUESSES, TESTS

_SCREENS, _REPLAYS_A_LESSON, _POPULATION = (10, 20), 20, 1000


def lesson(problem, points, random):
    """The held-out faces' log-odds and the threshold after each screen, or None before a model."""
    free, asked, learner = ~problem.held_out, [], None
    population = points[free][:_POPULATION]
    for _ in range(_SCREENS[-1]):
        if learner:
            rows = learner.choose(points, free, GUESSES)
        else:
            rows = first_faces(problem.features[:, problem.key_feature], free, GUESSES, random)[0]
        free[rows], asked = False, [*asked, *rows]
        if can_learn(problem.truth[asked]):
            learner = Learner(points[asked], problem.truth[asked], np.ones(len(asked)), population)
        yield learner and (learner.log_odds(points[problem.held_out]), learner.threshold)


def replay(models, truth, people, by_score, random):
    """For each of `_SCREENS`: whether both intervals hold, the first's width, and the yeses."""
    chances, drawn, figures = np.zeros(len(truth)), np.zeros(len(truth), bool), []
    for number, (before, after) in enumerate(zip([None, *models], models, strict=False), 1):
        if before:
            interests = interest(expit(before[0])) if by_score else np.ones(len(truth))
            chances, drawn = draw(chances, drawn, interests, ~drawn, TESTS, random)
        if number in _SCREENS:
            scores = after[0] - after[1]
            true = ((scores[truth] > 0).mean() + (scores[~truth] <= 0).mean()) / 2
            own = measure_rates(scores[drawn], truth[drawn], people[drawn], 0, 1 / chances[drawn])
            if own is None or own.precision is None:  # The page shows no figure yet.
                figures.append([np.nan] * 4)
                continue
            (low, high), (least, most) = own.interval, own.precision_interval
            precise = least <= truth[scores > 0].mean() <= most
            figures.append([low <= true <= high, precise, high - low, own.positives])
    return figures


def main():
    options = arguments(__doc__, "celeba", "work", replays=200)
    rows = []
    for name, problem in problems(workspace_of("celeba", options.celeba, options.work), TRAITS):
        space = Space.of(problem.features[~problem.held_out][:_POPULATION], problem.key_feature)
        points, random = space.place(problem.features), np.random.default_rng(0)
        test = problem.truth[problem.held_out], problem.people[problem.held_out]
        results = {True: [], False: []}
        for _ in range(options.replays // _REPLAYS_A_LESSON):
            models = list(lesson(problem, points, random))
            for by_score, own in results.items():
                own += [replay(models, *test, by_score, random) for _ in range(_REPLAYS_A_LESSON)]
        scored, blind = (np.nanmean(own, axis=0) for own in results.values())
        for screens, ours, theirs in zip(_SCREENS, scored, blind, strict=True):
            widths = f"{100 * ours[2]:.1f}", f"{ours[2] / theirs[2]:.2f}"
            rows.append((name, screens, *ours[:2], *widths, f"{ours[3]:.0f}", f"{theirs[3]:.0f}"))
    held = "Accuracy held", "Precision held"
    table(("Attribute", "Screens", *held, "Width", "Of random's", "Yeses", "At random"), rows)


if __name__ == "__main__":
    main()
