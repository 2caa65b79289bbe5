"""Google's MediaPipe networks: two face detectors, a 3D face mesh and an iris model."""
