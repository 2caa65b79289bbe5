"""Small things that every stage uses: names, sources, licences, templates and workers."""
