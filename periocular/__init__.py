"""From pixels to identity: reading, landmarks, quality, descriptors, matchers and metrics."""
