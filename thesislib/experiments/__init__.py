"""The book's studies on public data. ``python -m thesislib.experiments`` reruns them."""

from thesislib.experiments.registry import STUDIES, check, run_split

__all__ = ["STUDIES", "check", "run_split"]
