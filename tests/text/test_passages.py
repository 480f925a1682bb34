from thesislib.recommend import snippet_graph
from thesislib.text import diverse_keywords, passage_spans

BEES = (
    "Bees gather nectar. The hive stores honey. A queen bee lays eggs in the hive. Bees "
    "visit flowers. "
)
TRAINS = (
    "Trains run on rails. The station has ten platforms. A locomotive pulls the train. Rails "
    "link stations. "
)
STARS = (
    "Stars shine at night. A telescope shows the galaxy. Planets orbit stars. The galaxy is vast. "
)


def test_the_boundary_is_where_the_topic_changes():
    text = BEES * 2 + TRAINS * 2
    assert [text[a:b] for a, b in passage_spans(text, 4)] == [
        (BEES * 2).strip(),
        (TRAINS * 2).strip(),
    ]


def test_short_and_empty_texts():
    assert passage_spans("One. Two.") == [(0, 9)]
    assert passage_spans(" ") == []
    assert diverse_keywords(["", "the"]) == [[], []]


def test_diversity_skips_a_synonym():
    texts = ["cars automobiles cars automobiles cars rain", "soup"]
    assert diverse_keywords(texts, 2, diversity=0)[0] == ["cars", "automobiles"]
    assert diverse_keywords(texts, 2, diversity=0.8)[0] == ["cars", "rain"]


def test_links_join_like_passages_of_different_lectures():
    passages, links = snippet_graph(
        {"a": BEES * 2 + TRAINS * 2, "b": TRAINS * 2 + STARS * 2}, 1, window=4
    )
    assert passages["item"].tolist() == ["a", "a", "b", "b"]
    assert links.set_index("passage")["related"][[1, 2]].tolist() == [2, 1]
    assert "hive" in passages["keywords"][0] or "bees" in passages["keywords"][0]
