"""Run the given notebooks, or all of them, and store their outputs."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

for path in map(Path, sys.argv[1:] or sorted(Path("notebooks").glob("**/0*.ipynb"))):
    if ".ipynb_checkpoints" not in path.parts:
        print(path, flush=True)
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, timeout=900, record_timing=False, coalesce_streams=True).execute()
        nbformat.write(notebook, path)
