"""Write a puzzle's rules once; solve them exactly, simulate them quickly, and compare the two."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# ruff: noqa: F401
if TYPE_CHECKING:
    from riddlerlib import plot
    from riddlerlib.chain import Chain
    from riddlerlib.checks import Verdict, check
    from riddlerlib.distribution import Distribution
    from riddlerlib.enumeration import exact
    from riddlerlib.errors import LimitError, RulesError
    from riddlerlib.estimates import Estimate
    from riddlerlib.questions import Question, answer
    from riddlerlib.ratio import Ratio
    from riddlerlib.sample import Sample
    from riddlerlib.simulation import estimate, simulate
    from riddlerlib.slider import explore

# Each name loads on first use, so that `exact` does not wait for Numba or Matplotlib.
_HOMES = {
    "Chain": "chain",
    "Distribution": "distribution",
    "Estimate": "estimates",
    "LimitError": "errors",
    "Question": "questions",
    "Ratio": "ratio",
    "RulesError": "errors",
    "Sample": "sample",
    "Verdict": "checks",
    "answer": "questions",
    "check": "checks",
    "estimate": "simulation",
    "exact": "enumeration",
    "explore": "slider",
    "plot": "plot",
    "simulate": "simulation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'riddlerlib' has no attribute {name!r}")
    module = import_module(f"riddlerlib.{_HOMES[name]}")
    return module if name == "plot" else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
