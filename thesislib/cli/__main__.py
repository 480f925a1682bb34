"""``python -m thesislib.cli`` is the same as ``thesislib``."""

from thesislib.cli import main

raise SystemExit(main())
