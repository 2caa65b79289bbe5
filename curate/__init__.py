"""From a keyword to a reviewed attribute corpus and a measured periocular matcher.

`__init__.pyi` lists the public names. Each is imported on first use, so that `curate --help` does
not wait for the numerical libraries.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
