"""Polarity lexicons: a signed strength for each word, about 1 for mild and 3 for strong."""

import os
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from thesislib.text.tokens import normalize

# VADER was rated on social media. These fill its gaps in reviews and comments, and silence words
# that more often name a topic or fill a pause than give an opinion.
_AMENDMENTS = {
    2.5: """incredible phenomenal exceptional astonishing astounding breathtaking stunning bravo
        genius masterpiece mind-blowing insightful enlightening thought-provoking eye-opening
        inspirational uplifting flawless spectacular remarkable extraordinary sublime exquisite
        tremendous spotless immaculate captivating riveting mesmerizing eloquent ingenious
        unforgettable top-notch yum yummy tasty kudos amen""",
    1.5: """informative powerful moving touching compelling refreshing engaging witty articulate
        profound impressively nicely beautifully reliable sturdy durable affordable spacious
        convenient attentive courteous cozy cosy fresh smooth crisp handy bargain worthwhile
        memorable catchy intuitive versatile thoughtful vivid gripping timeless recommends""",
    -1.5: """cheaply flimsy bland dated cramped crowded overpriced pricey noisy stale soggy slow
        clunky buggy laggy defective faulty unreliable unusable unhelpful outdated repetitive
        predictable shallow simplistic superficial biased misguided unconvincing unsupported
        cliche cliched overrated mediocre forgettable lacks lacking lacked tiresome rambling
        inaccurate incorrect false flaw flaws fallacy dubious vague unclear refund returned
        sloppy uninspired uninteresting unrealistic contrived shabby smelly lukewarm meh ugh""",
    -2.5: """garbage rubbish junk trash drivel unwatchable unreadable unplayable inedible filthy
        atrocious abysmal dismal dreadful pretentious condescending smug laughable absurd
        propaganda pseudoscience incoherent baseless ripoff rip-off""",
    0.0: """like well please pretty sure yes yeah matter matters kind share shared sharing number
        numbers play plays played playing player players energy create created creates creating
        party parties hand natural original certain certainly definitely truly free interest
        interests lower low hard cut drop leave pay stop demand demands pressure alone""",
}

PHRASES = {
    "i like": 1.8, "really like": 2.0, "we like": 1.8, "don't like": -1.8, "didn't like": -1.8,
    "not like": -1.5, "can't wait": 2.0, "cannot wait": 2.0, "well done": 2.5, "well said": 2.5,
    "well put": 2.0, "well made": 2.0, "well written": 2.0, "very well": 2.0, "works well": 2.0,
    "spot on": 2.5, "blown away": 2.5, "mind blowing": 2.5, "thought provoking": 2.5,
    "eye opening": 2.5, "eye opener": 2.5, "must see": 2.5, "must have": 1.0, "must read": 2.5,
    "so true": 2.0, "hats off": 2.5, "thumbs up": 2.0, "thumbs down": -2.0, "rip off": -2.5,
    "let down": -2.0, "fell apart": -2.0, "falls apart": -2.0, "stay away": -2.5,
    "stopped working": -2.5, "give up": -1.0, "at best": -1.5, "no doubt": 0.0, "not only": 0.0,
    "not just": 0.0, "no wonder": 0.0, "no matter": 0.0, "why not": 0.0, "couldn't agree": 2.0,
    "good luck": 0.0, "can't help": 0.0, "can't stop": 0.0,
}  # fmt: skip


@cache
def default_lexicon() -> dict[str, float]:
    """VADER's words, emoticons and emoji (MIT licence), with our amendments and phrases.

    Examples
    --------
    >>> [default_lexicon()[word] for word in ("superb", "dull")]
    [3.1, -1.7]
    """
    locate = distribution("vaderSentiment").locate_file
    words = _two_columns(str(locate("vaderSentiment/vader_lexicon.txt")))
    lexicon = {normalize(word): float(value) for word, value in words}
    for value, amended in _AMENDMENTS.items():
        lexicon |= dict.fromkeys(amended.split(), value)
    for emoji, name in _two_columns(str(locate("vaderSentiment/emoji_utf8_lexicon.txt"))):
        if len(emoji) == 1:
            value = sum(lexicon.get(word, 0.0) for word in name.split())
            lexicon[emoji] = min(3.0, max(-3.0, value))
    lexicon |= {"👍": 2.0, "👏": 2.0, "❤": 3.0, "😂": 2.0, "👎": -2.0, "😡": -3.0, "🤮": -3.0}
    return {word: value for word, value in lexicon.items() if value} | PHRASES


def read_mpqa(path: str | os.PathLike[str]) -> dict[str, float]:
    """The MPQA subjectivity lexicon, which the thesis uses: strong clues 2, weak ones 1.

    Parts of speech are ignored: a word that is listed several times gets its mean.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "clues.tff"
    >>> _ = path.write_text("type=strongsubj word1=dreary priorpolarity=negative")
    >>> read_mpqa(path)
    {'dreary': -2.0}
    """
    found: dict[str, list[float]] = {}
    for number, line in enumerate(Path(path).read_text(encoding="utf-8-sig").splitlines(), 1):
        fields = dict(re.findall(r"(\w+)=(\S+)", line))
        if not line.strip():
            continue
        if not {"type", "word1", "priorpolarity"} <= fields.keys():
            raise ValueError(f"Line {number} of {path} lacks type=, word1= or priorpolarity=.")
        sign = {"positive": 1, "negative": -1}.get(fields["priorpolarity"], 0)
        found.setdefault(fields["word1"], []).append(sign * (1 + (fields["type"] == "strongsubj")))
    return {word: sum(values) / len(values) for word, values in found.items() if sum(values)}


def _two_columns(path: str) -> list[list[str]]:
    return [line.split("\t")[:2] for line in Path(path).read_text(encoding="utf-8").splitlines()]
