"""Chapter 6: labelling, summarising and ranking the sentences of reviews by aspect."""

from thesislib.segment.assignment import diverse_labels, summary_sentences
from thesislib.segment.base import Segmenter, task_metrics
from thesislib.segment.baselines import SaliencySegmenter, TopicSegmenter
from thesislib.segment.crf import ChainCRF
from thesislib.segment.pale_lager import PaleLager
from thesislib.segment.ratings import SegmentedRatings
from thesislib.segment.segmenter import ReviewSegmenter
from thesislib.segment.summaries import summarize_items
from thesislib.segment.templates import (
    TEMPLATES,
    cross_fitted_features,
    select_templates,
    template_features,
    template_importance,
)

__all__ = [
    "TEMPLATES",
    "ChainCRF",
    "PaleLager",
    "ReviewSegmenter",
    "SaliencySegmenter",
    "SegmentedRatings",
    "Segmenter",
    "TopicSegmenter",
    "cross_fitted_features",
    "diverse_labels",
    "select_templates",
    "summarize_items",
    "summary_sentences",
    "task_metrics",
    "template_features",
    "template_importance",
]
