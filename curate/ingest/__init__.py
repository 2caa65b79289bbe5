"""Getting pictures into the corpus, from files or from the web."""
