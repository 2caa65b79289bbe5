"""From a keyword to a reviewed attribute corpus and a measured periocular matcher.

Each name is imported on first use, so that `curate --help` does not wait for dlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from curate.attribute_training import train_attributes
    from curate.corrections import label
    from curate.crawling import crawl, plan_crawl
    from curate.decisions import redecide
    from curate.demonstration import demo
    from curate.describing import audit, describe
    from curate.evaluation.running import evaluate
    from curate.forgetting import forget
    from curate.importing import add
    from curate.overview import status
    from curate.recognition.enrolment import enroll, list_gallery, readmit, unenroll
    from curate.recognition.matching import identify, verify
    from curate.recognition.training import train_matcher
    from curate.records import list_records
    from curate.release.exporting import export
    from curate.reporting import report
    from curate.review.collecting import exclude, pull
    from curate.review.link import serve
    from curate.review.progress import review_status
    from curate.review.sending import push
    from curate.shots import Capture
    from curate.workspace import Workspace
    from data_manifests.errors import CurateError

_MODULES = {
    "curate.attribute_training": ["train_attributes"],
    "curate.corrections": ["label"],
    "curate.crawling": ["crawl", "plan_crawl"],
    "curate.decisions": ["redecide"],
    "curate.demonstration": ["demo"],
    "curate.describing": ["audit", "describe"],
    "curate.evaluation.running": ["evaluate"],
    "curate.forgetting": ["forget"],
    "curate.importing": ["add"],
    "curate.overview": ["status"],
    "curate.recognition.enrolment": ["enroll", "list_gallery", "readmit", "unenroll"],
    "curate.recognition.matching": ["identify", "verify"],
    "curate.recognition.training": ["train_matcher"],
    "curate.records": ["list_records"],
    "curate.release.exporting": ["export"],
    "curate.reporting": ["report"],
    "curate.review.collecting": ["exclude", "pull"],
    "curate.review.link": ["serve"],
    "curate.review.progress": ["review_status"],
    "curate.review.sending": ["push"],
    "curate.shots": ["Capture"],
    "curate.workspace": ["Workspace"],
    "data_manifests.errors": ["CurateError"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'curate' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
