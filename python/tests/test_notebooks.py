"""Each notebook runs in a real kernel, with its training and its races cut short, and shows its plots."""

import base64
import io
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
# For each: what to add to its parameters, how many figures it shows, and something that it prints.
NOTEBOOKS = {
    "train": ("MINUTES = 0.03", 3, "8 races of 8 cars"),
    "drivatar": ("", 3, "Its 90% intervals held"),
    "rubber-bands": ("RACES = 3", 3, "3 races of 8 cars"),
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_its_plots(path, tmp_path, monkeypatch):
    shorter, figures, printed = NOTEBOOKS[path.stem]
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells), "commit it without its outputs"
    for cell in cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source += "\n" + shorter

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in cells for output in cell.outputs]
    images = [output.data["image/png"] for output in outputs if "image/png" in output.get("data", {})]
    assert len(images) == figures
    for image in images:
        colours = imread(io.BytesIO(base64.b64decode(image)))[..., :3]
        assert np.count_nonzero(np.ptp(colours, axis=-1) > 0.2) > 100, "the axes are grey, so this one is empty"
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any(page.startswith("<iframe") for page in pages) == (path.stem != "drivatar")
    assert printed in "".join(output.get("text", "") for output in outputs)
