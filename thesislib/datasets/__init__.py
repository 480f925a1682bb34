from thesislib.datasets.communities import load_citeulike, load_foursquare, load_instruments
from thesislib.datasets.cache import DataUnavailable, cache_folder, catalogue, download
from thesislib.datasets.features import FEATURE_SETS, ThesisFeatures, load_thesis_features, read_thesis_features
from thesislib.datasets.labelled import OPOSUM_DOMAINS, Reviews, load_disapere, load_finegrained, load_lounges, load_mpqa, load_oposum, load_ted_judgements
from thesislib.datasets.talks import EMOTIONS, Talks, load_ted_talks, load_wikipedia, read_idiap_ted
from thesislib.datasets.stored import data_folder, published, results
from thesislib.datasets.lounge_labels import LOUNGE_SEEDS, load_lounge_sentences
