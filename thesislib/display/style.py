"""One colour for each method, and the look that all figures share."""

import textwrap
import zlib
from typing import Any

from matplotlib import pyplot as plt
from matplotlib.axes import Axes

# Okabe and Ito's palette and some of Paul Tol's, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, RED, SKY, "#332288", "#999933"]
_FAMILIES = {
    GREY: "TopPopular AverageRating majority random commented equal",
    RED: "Hybrid RelatedItems ColdStart AspectRater ReviewSegmenter AttentionMIR",
    BLUE: "TF-IDF NN normNN ItemKNN Aggregated SVR document CRF",
    ORANGE: "LSI sigSANN polSANN randSANN APWeights CRF-u saliency",
    GREEN: "ESA ltmSANN ltmpolSANN SANN Instance CRF-d polarity",
    PURPLE: "LDA any Prime PALE VADER",
    SKY: "RP EASE implicit Clustering crfsuite",
    "#999933": "uCF(COS) CF(PC)",
    "#332288": "Embeddings SVD NMF SNMF overall uCF",
}


def colour(method: Any) -> str:
    """The colour of a method's family. Ours are vermilion, and trivial baselines grey."""
    name = str(method).replace(",", " ").split(" ")[0]
    for shade, members in _FAMILIES.items():
        if name in members.split():
            return shade
    return (
        colour(name.split("(")[0])
        if "(" in name
        else PALETTE[zlib.crc32(name.encode()) % len(PALETTE)]
    )


def plain(label: Any) -> str:
    """A label that Matplotlib will not read as mathematics."""
    return str(label).replace("$", r"\$")


def canvas(ax: Axes | None, title: str, x: str = "", y: str = "", height: float = 3.4) -> Axes:
    """Labelled axes, new unless given."""
    if ax is None:
        ax = plt.subplots(figsize=(7, height), layout="constrained")[1]
    ax.figure.suptitle(
        textwrap.fill(plain(title), 72), x=0.01, ha="left", fontsize=11, fontweight="bold"
    )
    ax.set(xlabel=plain(x), ylabel=plain(y), axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
