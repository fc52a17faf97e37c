"""The tutorial runs in a real kernel, and what it shows is rich output."""

import shutil

import nbformat
from nbclient import NotebookClient

from tests.plots.reading import EXAMPLES


def test_the_tutorial_runs_and_shows_tables_and_pictures(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shipped = [[set(output.data) for output in cell.outputs] for cell in cells]
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    for cell, shipped_kinds in zip(cells, shipped, strict=True):
        (output,) = cell.outputs
        assert [set(output.data)] == shipped_kinds, "ship the notebook with its outputs"
        if ".plot" in cell.source:
            assert "image/png" in output.data, cell.source
        elif ".suggest(" in cell.source:  # a plain list
            assert "mother(joan,martin)" in output.data["text/plain"]
        else:
            assert "text/html" in output.data, cell.source
