"""Finding faces with MediaPipe's networks."""

import numpy as np

from data_manifests.model_files import locate_model
from periocular.alignment import eye_distance
from periocular.face import Face, FaceFinder, Location
from periocular.finders.mediapipe.candidate import Candidate
from periocular.finders.mediapipe.mesh import fit_mesh, refine, with_eyes
from periocular.finders.mediapipe.networks import (
    FAR_DETECTOR,
    IRIS,
    MESH,
    NEAR_DETECTOR,
    Square,
    angle_of,
)
from periocular.finders.mediapipe.scheme import SCHEME
from periocular.finders.mediapipe.search import Search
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
        found = Search(picture).faces
        return _face(picture, found[0], found) if found else None

    def find_all(self, picture: Picture) -> list[Face]:
        search = Search(picture)
        main = [_face(picture, face, search.faces) for face in search.faces[:1]]
        found = search.all_faces()
        return main + [_face(picture, face, found) for face in found[1:]]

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


def _face(picture: Picture, face: Candidate, found: list[Candidate]) -> Face:
    rival = max((other.box.side for other in found if other is not face), default=0)
    landmarks = with_eyes(picture, face.mesh) if face.landmarks is None else face.landmarks
    return Face(SCHEME, landmarks, face.confidence, face.fit_error, rival / face.box.side)
