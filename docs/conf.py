"""The manual as a site. `make docs` builds it, and fails on any warning."""

project = "curate"
extensions = ["myst_parser"]
html_theme = "furo"
html_title = "curate"
html_show_copyright = False
# The same anchors as a forge gives the Markdown, so that one link serves both.
myst_heading_anchors = 4
# Smart quotes would turn the two hyphens of an option into a dash.
smartquotes = False
