"""What the notebooks must be, and that the checks on them can fail."""

import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/real_data/*.ipynb")])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_outputs_are_small_and_clean(path):
    assert path.stat().st_size < 1.5e6
    for cell in nbformat.read(path, 4).cells:
        assert "NBVAL" not in cell.source
        for output in cell.get("outputs", []):
            assert output.output_type != "error"
            assert output.get("name") != "stderr"
            assert "image/png" not in output.get("data", {}) or cell.metadata.mystnb.image.alt


def test_student_copies_keep_the_exercises_and_need_no_solution(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path)])
    runpy.run_path(str(ROOT / "scripts" / "student_copies.py"), run_name="__main__")
    texts = [path.read_text(encoding="utf-8") for path in sorted(tmp_path.iterdir())]
    assert [text.count("### Exercise") for text in texts] == [0, 0, 4, 4, 4, 4, 0]
    assert [text.count("# Your answer") for text in texts] == [0, 0, 4, 4, 4, 4, 0]
    assert not any(
        mark in text for text in texts for mark in ("```{", "{cite", ".ipynb", "by_hand")
    )
    undefined = [sys.executable, "-m", "ruff", "check", "--no-cache", "--select", "F821", tmp_path]
    assert subprocess.run(undefined, check=False).returncode == 0


def test_a_cell_that_raises_fails_the_books_build(tmp_path):
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    notebook.cells = [notebook.cells[0], nbformat.v4.new_code_cell("1 / 0")]
    nbformat.write(notebook, tmp_path / "page.ipynb")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: page\n")
    command = [
        Path(sys.executable).with_name("jupyter-book"),
        "build",
        tmp_path,
        "--config",
        ROOT / "_config.yml",
    ]
    built = subprocess.run(command, capture_output=True, text=True, check=False)
    assert built.returncode
    assert "ZeroDivisionError" in built.stdout + built.stderr
