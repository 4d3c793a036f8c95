"""Feature selection and causal discovery: the library behind the course.

Subpackages load on first use, so ``import fslib`` is instant and ``fslib.filters`` just works.
"""

import lazy_loader

__version__ = "0.2.0"

_SUBPACKAGES = (
    "causal",
    "challenge",
    "construction",
    "datasets",
    "embedded",
    "errors",
    "exercises",
    "filters",
    "grader",
    "metrics",
    "models",
    "plot",
    "reports",
    "search",
    "server",
)

__getattr__, __dir__, _ = lazy_loader.attach(__name__, submodules=_SUBPACKAGES)
