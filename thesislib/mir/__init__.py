"""Chapter 5: regression from bags of sentences to ratings."""

from thesislib.mir.apweights import APWeights
from thesislib.mir.attention import AttentionMIR
from thesislib.mir.bags import Bags
from thesislib.mir.base import BagRegressor
from thesislib.mir.baselines import Aggregated, AverageRating, Clustering, Instance, Prime
from thesislib.mir.emotions import passage_profiles, similar_by_emotion
from thesislib.mir.logistic import LogisticMIR
from thesislib.mir.rater import AspectRater
from thesislib.text.features import SentenceFeatures

__all__ = [
    "APWeights",
    "Aggregated",
    "AspectRater",
    "AttentionMIR",
    "AverageRating",
    "BagRegressor",
    "Bags",
    "Clustering",
    "Instance",
    "LogisticMIR",
    "Prime",
    "SentenceFeatures",
    "passage_profiles",
    "similar_by_emotion",
]
