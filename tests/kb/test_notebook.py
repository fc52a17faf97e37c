"""The tutorial runs in a real kernel, and what it shows is rich output."""

import shutil

import nbformat
from nbclient import NotebookClient

from tests.plots.reading import EXAMPLES


def test_the_tutorial_runs_and_shows_tables_and_pictures(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "clear the outputs before committing"
    folder = shutil.copytree(EXAMPLES, tmp_path / "examples")
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    for cell in cells:
        (output,) = cell.outputs
        assert ("image/png" if ".plot(" in cell.source else "text/html") in output.data, cell.source
