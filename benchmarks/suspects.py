"""How often a person planted under two names, or a misfiled photo, is found, and false alarms."""

import numpy as np

from benchmarks.common import arguments, table
from benchmarks.people import features_of, read_cfp, read_london
from curate.recognition.methods import build_matcher
from periocular.calibration import UNTRAINED_TAILS
from periocular.suspects import find_suspects

MATCHER = build_matcher("untrained", (), None)


def trial(templates, subjects, people, random):
    """One person's photos are dealt to two names, and one photo of another is given to a third."""
    chosen = random.choice(np.unique(subjects), people, replace=False)
    keep = np.isin(subjects, chosen)
    templates, subjects = templates[keep], subjects[keep].astype(object)
    split, moved = (random.permutation(np.flatnonzero(subjects == name)) for name in chosen[:2])
    subjects[split[: len(split) // 2]], subjects[moved[0]] = "planted", chosen[2]
    found = find_suspects(MATCHER, templates, subjects.astype(str), UNTRAINED_TAILS[4].sure_match)
    hit = any({*pair} == {"planted", chosen[0]} for pair in found.pairs)
    caught = moved[0] in found.misfiled
    false_pairs, false_photos = len(found.pairs) - hit, len(found.misfiled) - caught
    return hit, 100 * false_pairs / people, caught, false_photos / len(subjects)


def measure(name, templates, subjects, trials):
    for people in 5, 20, 100, 250:
        if people <= len(set(subjects)):
            random = np.random.default_rng(0)
            results = [trial(templates, subjects, people, random) for _ in range(trials)]
            hit, false_pairs, caught, false_photos = np.mean(results, axis=0).tolist()
            yield name, people, hit, f"{false_pairs:.2f}", caught, f"{false_photos:.2%}"


def main():
    options, rows = arguments(__doc__, "london", "cfp", trials=100), []
    for name, people in ("London", read_london(options.london)), ("CFP", read_cfp(options.cfp)):
        usable, features = features_of(people, MATCHER.descriptors)
        rows += measure(
            name, MATCHER.encode(features), np.array(usable.subject, str), options.trials
        )
    header = "Two names found", "False pairs for 100", "Misfiled found", "Photos named wrongly"
    table(("Set", "Subjects", *header), rows)


if __name__ == "__main__":
    main()
