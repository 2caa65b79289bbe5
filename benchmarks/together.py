"""Who `identify` names from one photo and from several, over many random galleries."""

import numpy as np
import pandas as pd

from benchmarks.common import arguments, scratch, table
from benchmarks.people import features_of, read_cfp, read_london
from benchmarks.strangers import read_orl
from curate.recognition.methods import build_matcher
from periocular.calibration import UNTRAINED_TAILS, calibrate
from periocular.gallery import Entry, Gallery
from periocular.matchers.base import subset
from periocular.search import search
from periocular.thresholds import Thresholds


def named(matcher, tails, everyone, people, galleries):
    """For 1, 3 and 5 photos, the shares of members named rightly and of strangers named.

    Each person is enrolled by one photo. A photo that is refused is drawn too, and adds nothing.
    """
    rows, (usable, features) = everyone, features_of(everyone, matcher.descriptors)
    number = {path: place for place, path in enumerate(usable.path)}
    first = usable[usable.role == "gallery"]
    templates = dict(zip(first.subject, matcher.encode(subset(features, first.index)), strict=True))
    probes = {name: own.path for name, own in rows[rows.role == "probe"].groupby("subject")}
    random, results = np.random.default_rng(0), []
    for _ in range(galleries):
        members = random.choice(first.subject, people, replace=False).tolist()
        gallery = Gallery("").adding([Entry(s, s, "", 2, templates[s]) for s in members])
        thresholds = Thresholds(matcher, tails, gallery)
        for subject, paths in probes.items():
            drawn = [number.get(path) for path in random.permutation(paths)]
            for photos in 1, 3, 5:
                match, own = None, [place for place in drawn[:photos] if place is not None]
                if own:
                    found = search(matcher, gallery, [subset(features, own)])
                    (best,) = gallery.ranked(found.scores, 1)
                    passes = best.score > thresholds.for_search(2, 0.01, found.tries)
                    match = best.subject if passes else None
                is_member = subject in members
                results.append((photos, is_member, match == subject if is_member else bool(match)))
    shares = pd.DataFrame(results).groupby([0, 1])[2].mean()
    return [f"{shares[n, True]:.1%} / {shares[n, False]:.2%}" for n in (1, 3, 5)]


def main():
    options = arguments(__doc__, "london", "cfp", galleries=40)
    cfp, london = read_cfp(options.cfp), read_london(options.london)
    untrained, fused = (build_matcher(name, (1, 3, 9, 12), None) for name in ("untrained", "fused"))
    training, features = features_of(cfp[cfp.fold == "0"], fused.descriptors)
    fused.fit(features, subjects := np.array(training.subject, str))
    matchers = {
        "Nothing": (untrained, UNTRAINED_TAILS, (), options.galleries),
        "CFP": (
            fused,
            calibrate(fused, features, subjects).tails,
            subjects,
            options.galleries // 4,
        ),
    }
    with scratch() as folder:
        orl = read_orl(folder)
        orl["role"] = np.where(orl.subject.duplicated(), "probe", "gallery")
        sets = ("CFP", cfp, 39), ("CFP", cfp, 62), ("London", london, 25), ("ORL", orl, 10)
        table(
            ("Trained on", "Gallery", "People", "One photo", "Three", "Five"),
            (
                (
                    source,
                    name,
                    people,
                    *named(matcher, tails, rows[~rows.subject.isin(seen)], people, galleries),
                )
                for source, (matcher, tails, seen, galleries) in matchers.items()
                for name, rows, people in sets
            ),
        )


if __name__ == "__main__":
    main()
