"""Training a matcher on consenting subjects, enrolling them, and recognising them."""
