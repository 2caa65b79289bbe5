"""Finding faces with MediaPipe's networks."""

from dataclasses import replace

import numpy as np

from data_manifests.model_files import locate_model
from periocular.alignment import eye_distance
from periocular.face import Face, FaceFinder, Location
from periocular.finders.mediapipe.detection import detect
from periocular.finders.mediapipe.mesh import MARGIN, fit_mesh, refine, with_eyes
from periocular.finders.mediapipe.networks import (
    FAR_DETECTOR,
    IRIS,
    MESH,
    NEAR_DETECTOR,
    Square,
    angle_of,
)
from periocular.finders.mediapipe.scheme import SCHEME
from periocular.image import Picture

# A forward-looking pupil lies this many eye distances above the eye's centre.
_PUPIL_TO_CENTRE = 0.031


class MediaPipeFinder(FaceFinder):
    id = "mediapipe"
    scheme = SCHEME

    def prepare(self) -> None:
        for network in NEAR_DETECTOR, FAR_DETECTOR, MESH, IRIS:
            locate_model(network.name)

    def find(self, picture: Picture) -> Face | None:
        return next(iter(self.find_all(picture)), None)

    def find_all(self, picture: Picture) -> list[Face]:
        centre = np.array([picture.width - 1, picture.height - 1]) / 2
        side = max(picture.width, picture.height)
        for detector, zoom in (NEAR_DETECTOR, 1), (NEAR_DETECTOR, 1.6), (FAR_DETECTOR, 1):
            fits = []
            for found in detect(detector, picture, Square(centre, zoom * side), 0.45):
                rough = fit_mesh(picture, replace(found.box, side=MARGIN * found.box.side))
                mesh, error = refine(picture, rough)
                if mesh.presence > 0:
                    fits.append((mesh, error, found.score))
            if fits:
                fits.sort(key=lambda fit: -fit[0].square.side)
                sides = [mesh.square.side for mesh, _, _ in fits] + [0]
                return [
                    Face(
                        SCHEME,
                        with_eyes(picture, mesh),
                        score,
                        error,
                        float(sides[i == 0] / sides[i]),
                    )
                    for i, (mesh, error, score) in enumerate(fits)
                ]
        return []

    def locate(self, picture: Picture, landmarks: np.ndarray) -> Location:
        stored = landmarks.astype(np.float32).astype(float)
        return Location(SCHEME, SCHEME.eye_centres(stored), stored, SCHEME.head_pose(stored)[0])

    def locate_pupils(self, picture: Picture, pupils: np.ndarray) -> Location:
        dx, dy = pupils[1] - pupils[0]
        down = np.array([-dy, dx])
        square = Square(
            pupils.mean(axis=0) + 0.45 * down, 4 * eye_distance(pupils), angle_of(pupils)
        )
        landmarks = with_eyes(picture, refine(picture, fit_mesh(picture, square))[0])
        eyes = pupils + _PUPIL_TO_CENTRE * down
        return Location(SCHEME, eyes, landmarks, SCHEME.head_pose(landmarks)[0])
