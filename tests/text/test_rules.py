import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thesislib.text import RulePolarity, polarity, read_mpqa

RULES = RulePolarity({"good": 2, "bad": -2, "well done": 3, ":)": 1}, negative_weight=1)


@pytest.mark.parametrize(
    ("text", "score", "rules"),
    [
        ("It is good", 2 / 3, [""]),
        ("It is not good", -1.5 / 4, ["negation"]),
        ("It isn't bad", 0.8 / 3, ["negation"]),
        ("very good", 3 / 2, ["intensifier"]),
        ("hardly good", -1 / 2, ["shifter"]),
        ("No, good", (2 - 0.6) / 2, ["negation", ""]),
        ("good but bad", (1 - 2) / 3, ["contrast", ""]),
        ("would be good", 0.5 / 3, ["hypothetical"]),
        ("Is it good?", 0.5 / 3, ["question"]),
        ("Good. It is bad.", 2 - 2 / 3, ["", ""]),
        ("Well-done all:)", 4 / 3, ["", ""]),
        ("", 0, []),
    ],
)
def test_rules_by_hand(text, score, rules):
    assert RULES([text])[0] == pytest.approx(score)
    assert RULES.trace(text)["rules"].tolist() == rules


@pytest.mark.parametrize(
    "typed",
    [
        'I DON\'T LOVE THIS "TALK"',
        "I don’t love this “talk”",
        " I  don't\nlove\u00a0this 'talk'",
        "I don&#39;t love this &quot;talk&quot;",
        "I don`t&nbsp;love this talk",
    ],
)
def test_typing_does_not_matter(typed):
    plain, other = polarity(["I don't love this talk", typed])
    assert other == plain < 0


def test_emoticons_and_emoji():
    assert np.sign(polarity([":-)", "so sad:(", "👍", "😡", "see http://x.org/bad"])).tolist() == [
        1,
        -1,
        1,
        -1,
        0,
    ]


words = st.sampled_from(["well", "done", "not", "good", "bad", "very", "but", ".", "?", ",", "it"])


@given(st.lists(st.lists(words, max_size=12).map(" ".join), max_size=5))
def test_texts_are_independent_and_traces_add_up(texts):
    expected = [RULES.trace(text)["contribution"].sum() for text in texts]
    np.testing.assert_allclose(RULES(texts), np.array(expected, float), atol=1e-12)


def test_mpqa_format(tmp_path):
    path = tmp_path / "clues.tff"
    path.write_text(
        "type=strongsubj len=1 word1=zesty pos1=adj stemmed1=n priorpolarity=positive\r\n\r\n"
        "type=weaksubj len=1 word1=soggy pos1=adj stemmed1=n priorpolarity=negative\n"
        "type=weaksubj len=1 word1=tall pos1=adj stemmed1=n priorpolarity=neutral\n"
    )
    assert read_mpqa(path) == {"zesty": 2, "soggy": -1}
    path.write_text("word,score\n")
    with pytest.raises(ValueError, match="Line 1"):
        read_mpqa(path)


def test_any_callable_is_checked():
    assert polarity(["ab"], lambda texts: [len(text) for text in texts]).tolist() == [2]
    with pytest.raises(ValueError, match="not a finite number"):
        polarity(["a"], lambda texts: [np.nan])
