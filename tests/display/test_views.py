import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from thesislib import display
from thesislib.display.style import colour
from thesislib.recommend import snippet_graph

MATHS = r"$\notmaths{$ 5"
TABLE = pd.DataFrame({"F": [0.2, 0.5], "low": [0.1, 0.3], "high": [0.4, 0.6]}, [MATHS, "EASE"])


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: display.intervals(TABLE, MATHS, MATHS, ax=ax),
        lambda ax: display.heatmap(TABLE.T, MATHS, MATHS, ax=ax),
        lambda ax: display.bars(TABLE["F"], MATHS, MATHS, ax=ax),
        lambda ax: display.lines(TABLE.T.reset_index(drop=True), MATHS, MATHS, ax=ax),
        lambda ax: display.curves(TABLE.assign(model=MATHS, N=[1, 2]), "low", "F", MATHS, ax=ax),
        lambda ax: display.passage_graph(snippet_graph({MATHS: "Bees.", "b": "Bees."}), "", ax=ax),
    ],
)
def test_a_dollar_in_a_label_is_not_mathematics(draw):
    figure, image = Figure(), io.BytesIO()
    draw(figure.subplots())
    figure.savefig(image)
    assert image.getvalue().startswith(b"\x89PNG")


def test_intervals_draw_the_tables_numbers():
    ax = Figure().subplots()
    display.intervals(TABLE, "", published={"EASE": 0.9}, ax=ax)
    drawn = np.concatenate([line.get_xdata() for line in ax.lines])
    np.testing.assert_array_equal(drawn, [0.1, 0.4, 0.2, 0.3, 0.6, 0.5, np.nan, 0.9])


def test_a_method_keeps_its_colour():
    assert (
        colour("NN") == colour("NN(AMAU)") == colour("ItemKNN, defaults") != colour("sigSANN(AMAU)")
    )
