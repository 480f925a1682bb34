"""Figures and HTML views, for notebooks and for the command line's reports."""

from thesislib.display.figures import (
    bars,
    curves,
    heatmap,
    intervals,
    lines,
    long_tail,
    passage_graph,
)
from thesislib.display.html import (
    Html,
    emotion_view,
    explorer,
    heading,
    item_summaries,
    page,
    picture,
    rated_review,
    recommendations,
    segmented_reviews,
    table_view,
)

__all__ = [
    "Html",
    "bars",
    "curves",
    "emotion_view",
    "explorer",
    "heading",
    "heatmap",
    "intervals",
    "item_summaries",
    "lines",
    "long_tail",
    "page",
    "passage_graph",
    "picture",
    "rated_review",
    "recommendations",
    "segmented_reviews",
    "table_view",
]
