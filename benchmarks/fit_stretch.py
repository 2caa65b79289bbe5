"""Fit `periocular/finders/mediapipe/stretch.npy`, which tells a stretched face by its landmarks.

The photos are from FairFace (Kärkkäinen and Joo, 2021, CC BY 4.0) and CFP (Sengupta and others,
2016), each as it is and stretched.
"""

import math
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import RidgeCV

from benchmarks.common import arguments
from benchmarks.edits import stretched
from benchmarks.screen_sets import fairface
from periocular.finders import finder_named
from periocular.finders.mediapipe import scheme
from periocular.image import Picture


def main():
    options = arguments(__doc__, "fairface_train", "cfp", photos=500)
    paths = [person.path for person in fairface(options.fairface_train) if person.age >= 20]
    paths = paths[: options.photos] + sorted(options.cfp.glob("*/frontal/0[12].jpg"))
    random, shapes, stretches = np.random.default_rng(0), [], []
    for path in paths[: 2 * options.photos]:
        photo = Image.open(path).convert("RGB")
        for copy in photo, stretched(photo, random, 1.1, 1.6):
            face = finder_named("mediapipe").find(Picture.from_pixels(copy))
            if face and face.fit_error < 0.08:
                shapes.append(scheme.proportions(face.landmarks))
                stretches.append(math.log(copy.width / copy.height * photo.height / photo.width))
    fit = RidgeCV(np.logspace(-3, 1, 9)).fit(shapes, stretches)
    weights = np.r_[fit.intercept_, fit.coef_].astype(np.float32)
    np.save(Path(scheme.__file__).with_name("stretch.npy"), weights)
    print(f"{len(shapes):,} faces. Error when each is left out: {math.sqrt(-fit.best_score_):.3f}")


if __name__ == "__main__":
    main()
