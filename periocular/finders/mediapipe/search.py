"""Where to look for faces in a picture, the likeliest and cheapest views first."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from periocular.finders.mediapipe.candidate import Candidate, examine
from periocular.finders.mediapipe.detection import detect
from periocular.finders.mediapipe.mesh import MARGIN
from periocular.finders.mediapipe.networks import FAR_DETECTOR, NEAR_DETECTOR, Network, Square
from periocular.image import Picture

# The narrowest face that each detector sees reliably, as a share of the square that it is shown.
_NEAR_REACH, _FAR_REACH = 0.11, 0.06
# Widths of faces in pixels: a little under that of one with the 27 between its eyes that a corpus
# needs, and the least that counts as a second face.
_SMALLEST_USABLE, _SMALLEST_RIVAL = 54, 32
# As shares of the main face's width: a second face this wide must not go unseen, and a closer look
# for one goes down to this.
_MUST_SEE, _RIVAL_SHARE = 0.4, 0.25
# Enlarged enough, any icon with two dots passes for a face. These are in pixels.
_LEAST_SHORT_SIDE, _LEAST_LONG_SIDE = 24, 41
# A face that fills the picture, or a close-up of its eyes, shows only with this much around it.
_PADDED = 1.6
# The detectors' scores from which a box is examined. A small face may get only a faint one. Taking
# those in the first view spares most portraits the far detector's time.
_WEAKEST, _FAINT = 0.3, 0.18


class Search:
    """The faces of one picture. Making it finds the main face and the largest other one."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._size = np.array([picture.width, picture.height])
        self._whole = Square((self._size - 1) / 2, max(picture.width, picture.height))
        # The widest first.
        self.faces: list[Candidate] = []
        self._examined: list[Square] = []
        # Boxes that are too small to be the main face or its rival, and so can wait.
        self._waiting: list[Square] = []
        # The narrowest face that cannot have been missed so far.
        self._reach = _NEAR_REACH * self._whole.side
        if self._size.min() >= _LEAST_SHORT_SIDE and self._size.max() >= _LEAST_LONG_SIDE:
            self._look_at_whole()
            if not (self._is_sure() or self._is_upright()):
                self._look_closer(_SMALLEST_USABLE)
            if self._quarter_turns():
                # Only upright views have been counted on so far.
                self._reach = self._whole.side / 2
            if self.faces and self._reach > _MUST_SEE * self.faces[0].box.side:
                self._look_closer(self._smallest_rival())

    def all_faces(self) -> list[Candidate]:
        """Go on to the smaller faces. The main face stays as it is, and first."""
        if not self.faces:
            return []
        main = self.faces[0]
        self._look_closer(min(self._smallest_rival(), _SMALLEST_USABLE), lazily=False)
        for box in self._waiting:
            self._examine(box)
        return [main, *(face for face in self.faces if not face.is_same_face(main))]

    def _look_at_whole(self) -> None:
        whole, padded = self._whole, replace(self._whole, side=_PADDED * self._whole.side)
        self._look(NEAR_DETECTOR, [whole], _FAINT)
        near, far = (NEAR_DETECTOR, padded), (FAR_DETECTOR, whole)
        # In a small picture the near detector sees every face that is wide enough to use.
        is_small = _NEAR_REACH * padded.side <= _SMALLEST_USABLE
        # The detectors allow for about 45 degrees either way.
        for angle in 0, math.pi, math.pi / 2, -math.pi / 2:
            for detector, square in [near] if angle and is_small else [near, far]:
                if self._is_sure():
                    return
                self._look(detector, [replace(square, angle=angle)], _WEAKEST)
            self._reach = _FAR_REACH * whole.side
            if self._is_sure() or self._is_upright():
                return
        # The detectors miss some close-ups of the eyes that the mesh can fit by itself.
        below_eyes = whole.centre + np.array([0, 0.16 * self._picture.width])
        self._examine(Square(below_eyes, _PADDED * self._picture.width / MARGIN))

    def _is_sure(self) -> bool:
        return bool(self.faces) and self.faces[0].is_sure

    def _is_upright(self) -> bool:
        return any(face.is_upright or face.is_likely for face in self.faces[:1])

    def _quarter_turns(self) -> int:
        """In a photo that lies on its side, the other faces do too."""
        return round(self.faces[0].box.angle / (math.pi / 2)) if self._is_sure() else 0

    def _smallest_rival(self) -> float:
        """No face that is narrower than a rival already found can change the measure."""
        rival = self.faces[1].box.side if len(self.faces) > 1 else 0
        return max(_RIVAL_SHARE * self.faces[0].box.side, _SMALLEST_RIVAL, rival)

    def _look_closer(self, smallest: float, lazily: bool = True) -> None:
        """Show the far detector ever smaller tiles, until it would see a face this narrow."""
        while self._reach > 1.15 * smallest:
            side = min(max(smallest, self._reach / 3) / _FAR_REACH, self._whole.side)
            # Tiles overlap by the widest face that may have been missed, so none is cut in two.
            tiles = list(self._tiles(side, self._reach, self._quarter_turns() * math.pi / 2))
            self._look(FAR_DETECTOR, tiles, _WEAKEST, lazily)
            self._reach = _FAR_REACH * side

    def _tiles(self, side: float, overlap: float, angle: float) -> Iterator[Square]:
        def centres(length: int) -> np.ndarray:
            if length <= side:
                return np.array([(length - 1) / 2])
            # The detector overlooks a face in the very corner of its view.
            inset = (0.5 - _FAR_REACH) * side
            count = 1 + math.ceil((length - 2 * inset) / (side - overlap))
            return np.linspace(inset, length - inset, count)

        for y in centres(self._picture.height):
            for x in centres(self._picture.width):
                yield Square(np.array([x, y]), side, angle)

    def _look(
        self, detector: Network, squares: list[Square], weakest: float, lazily: bool = True
    ) -> None:
        boxes = [box for view in squares for box in detect(detector, self._picture, view, weakest)]
        for box in sorted(boxes, key=lambda box: -box.side):
            if lazily and len(self.faces) > 1 and box.side < 0.8 * self.faces[1].box.side:
                self._waiting.append(box)
            else:
                self._examine(box)

    def _examine(self, box: Square) -> None:
        """Of two fits to one face, the more confident is kept."""
        is_known = any(face.is_sure and face.box.overlaps(box) for face in self.faces)
        if is_known or any(map(box.resembles, self._examined)):
            return
        self._examined.append(box)
        if new := examine(self._picture, replace(box, side=MARGIN * box.side)):
            same = [face for face in self.faces if face.is_same_face(new)]
            if all(new.rank > face.rank for face in same):
                faces = [new, *(face for face in self.faces if face not in same)]
                # Beside a clear face, a doubtful one is mostly a badge or a pet.
                faces = [face for face in faces if not face.is_doubtful] or faces
                self.faces = sorted(faces, key=lambda face: -face.box.side)
