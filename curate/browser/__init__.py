"""The local web page over the corpus."""
