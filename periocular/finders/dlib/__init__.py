"""dlib's HOG detector and 68 landmarks, which stand in for the first paper's STASM."""
