"""`inspect`: what is wrong with a dataset, or with the corpus."""
