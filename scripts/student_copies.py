"""Write the chapter notebooks to a folder, without solutions or outputs, in plain Markdown."""

import re
import sys
from itertools import count
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]


def citation(key: str) -> str:
    """An entry of the bibliography as its first author and year."""
    entries = (ROOT / "book" / "references.bib").read_text(encoding="utf-8")
    entry = entries[entries.index("{" + key + ",") :]
    authors, year = (re.search(rf"{field} = {{(.*)}}", entry)[1] for field in ("author", "year"))
    return f"{authors.split(',')[0]}{' et al.' * (' and ' in authors)}, {year}"


def student_copy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Each solution becomes an empty cell, and the book's own markup goes."""
    cells, numbers, in_solution = [], count(1), False
    for cell in notebook.cells:
        if cell.source.startswith("```{solution-"):
            in_solution = cell.source.startswith("```{solution-start}")
            cells += [nbformat.v4.new_code_cell("# Your answer")] * in_solution
        elif cell.cell_type == "code" and not in_solution:
            cells.append(nbformat.v4.new_code_cell(cell.source))
        elif not in_solution:
            text = re.sub(
                r"```\{exercise\} (.*)\n:label:.*\n((?s:.*))\n```",
                lambda found: f"### Exercise {next(numbers)}: {found[1]}\n{found[2]}",
                cell.source,
            )
            text = re.sub(
                r"\{cite:p\}`(.*?)`",
                lambda found: f"({'; '.join(map(citation, found[1].split(',')))})",
                text,
            )
            cells.append(
                nbformat.v4.new_markdown_cell(re.sub(r"\[([^]]*)\]\((?!http)[^)]*\)", r"\1", text))
            )
    return nbformat.v4.new_notebook(
        cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec}
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        nbformat.write(student_copy(nbformat.read(path, 4)), folder / path.name)
        print(folder / path.name)
