"""The words of the simulated community. A slash separates synonyms."""

TOPICS = {
    "oceans": (
        "ocean/sea whales/dolphins reefs/corals tides/currents fishing/trawling "
        "submarines/diving"
    ),
    "space": (
        "space/cosmos planets/worlds stars/suns rockets/spacecraft telescopes/observatories "
        "gravity/orbits"
    ),
    "health": (
        "medicine/healthcare disease/illness doctors/physicians vaccines/immunity "
        "surgery/operations hospitals/clinics"
    ),
    "computing": (
        "computers/laptops software/programming robots/automation networks/internet "
        "data/information privacy/encryption"
    ),
    "music": (
        "music/melody songs/tunes orchestras/symphonies rhythm/drumming pianos/violins "
        "singers/choirs"
    ),
    "cities": (
        "cities/towns buildings/architecture traffic/congestion streets/roads housing/homes "
        "bridges/tunnels"
    ),
    "education": (
        "schools/classrooms teachers/tutors students/pupils exams/grades reading/literacy "
        "universities/colleges"
    ),
    "economics": (
        "money/cash markets/trade poverty/inequality banks/loans jobs/employment "
        "taxes/budgets"
    ),
    "food": (
        "food/meals farms/agriculture cooking/recipes hunger/famine crops/harvests "
        "diets/nutrition"
    ),
    "mind": (
        "brains/neurons memory/recall emotions/feelings sleep/dreams habits/routines "
        "attention/focus"
    ),
    "climate": (
        "climate/weather energy/electricity forests/trees carbon/emissions glaciers/ice "
        "floods/storms"
    ),
    "art": (
        "art/painting museums/galleries photography/cameras sculpture/statues theatre/drama "
        "poetry/poems"
    ),
}  # fmt: skip
GENERAL = "change ideas history people nature design failure progress courage mistakes luck time"
TITLES = [
    "What {0} can teach us about {1}", "The future of {0}", "Why {0} and {1} matter",
    "A new look at {0}", "The hidden story of {0} and {1}", "Rethinking {0}",
    "From {0} to {1}", "How we misread {0}",
]  # fmt: skip
DESCRIPTIONS = [
    (
        "The speaker explains how {0} and {1} "
        "shape each other."
    ), "Years of work on {0} led to a question about {1}.",
    "A short tour of {0}, with a detour into {1}.", (
        "We hear why {0} cannot be understood "
        "without {1}."
    ),
]  # fmt: skip
FIRST_NAMES = "Ada Bo Chen Dara Eli Fen Gita Hugo Ines Jun Kofi Lena Mio Noor Otto Pia"
LAST_NAMES = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Willow Yew"

# By sentiment, from -2 to 2. A few words are beyond any general lexicon.
OPINIONS = [
    "terrible awful dreadful horrible abysmal unbearable",
    "weak disappointing dull poor mediocre thin",
    "average ordinary typical standard middling passable",
    "good nice pleasant solid decent polished",
    "excellent brilliant wonderful superb outstanding first-rate",
]
COMMENTS = [
    "The part about {0} was {1}.", "I found this talk {1}.", "This take on {0} is {1}.",
    "To me the whole argument seemed {1}.",
]  # fmt: skip
ASIDES = [
    "I watched it on the train.", "My sister sent me the link.", "It was recorded last spring.",
    "I took notes on my phone.", "We played it in class on Monday.", (
        "My commute that day "
        "was terrible."
    ),
    "I had a wonderful lunch beforehand.", "There is a book on the same subject.",
]  # fmt: skip
ASPECTS = {
    "content": "argument/reasoning/evidence/research/material/story",
    "delivery": "speaker/delivery/pace/voice/presenter/timing",
    "visuals": "artwork/animation/slide deck/footage/camera work/layout",
}
REMARKS = ["The {0} was {1}.", "I thought the {0} was {1}.", "As for the {0}, it seemed {1}."]
FOLLOW_UPS = ["It was {1} throughout.", "That stayed {1} to the end.", "Others called it {1}."]
VERDICTS = ["Above all, the {0} was {1}.", "In the end the {0} was {1}."]
FIRST_IMPRESSIONS = ["At first the {0} looked {1}.", "A friend had said the {0} was {1}."]
