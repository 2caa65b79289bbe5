"""Label Studio's server, forms, push and pull, on plain values. It knows nothing of the corpus."""
