import csv

import pytest
from click.testing import CliRunner
from django.core.exceptions import ValidationError
from PIL import Image

from tagloom.site.commands.evaluation import evaluate
from tagloom.suggestions.evaluation.trial import Trial
from tests.support.data import COLOURS, make_project, photo


def table(path):
    with path.open(newline="") as file:
        return {row["method"]: row for row in csv.DictReader(file)}


def test_it_scores_every_method_on_images_that_it_did_not_train_on(db, tmp_path):
    colours = list(COLOURS) * 14
    files = {f"g/{n}.jpg": photo(colour) for n, colour in enumerate(colours)}
    labels = {
        path: [colour, f"{colour} thing"] for path, colour in zip(files, colours, strict=True)
    }
    labels["g/41.jpg"].append("only held out")
    project = make_project(images=files, tags=[f"unused {n}" for n in range(9)], labels=labels)
    (tmp_path / "split.csv").write_text(
        "file,split\n" + "".join(f"g/{n}.jpg,test\n" for n in range(36, 42))
    )

    done = CliRunner().invoke(
        evaluate,
        ["zoo", "--split", f"{tmp_path}/split.csv", "-o", str(tmp_path)],
        catch_exceptions=False,
    )

    assert "Training on 36 images, scoring on 6." in done.output
    scores, effort = table(tmp_path / "preannotations.csv"), table(tmp_path / "effort.csv")
    assert scores.keys() == {"tagprop", "lwtp", "fused"}
    assert (scores["tagprop"]["N+"], scores["lwtp"]["N+"]) == ("6", "6")
    assert float(effort["fused"]["80% of tags"]) < 2 < float(effort["frequency"]["80% of tags"])
    assert {"TagProp", "preprocessing", "local weights"} <= table(tmp_path / "lwtp.csv").keys()
    plots = {path.stem for path in tmp_path.glob("*.png") if Image.open(path).width > 500}
    assert plots == {"effort", "known-tags", "lwtp-steps", "lwtp-neighbours", "lwtp-cosegmented"}
    assert not project.models.exists()


def test_a_project_without_labels_is_told_so(project):
    with pytest.raises(ValidationError, match="no finished images"):
        Trial.split(project, 0.1)


@pytest.mark.parametrize(
    ("rows", "options", "told"),
    [
        ("g/0.jpg,train", [], "No row of split.csv has the split “test”"),
        ("0.jpg,test", [], "The first is “0.jpg”, but the finished images have paths such as “g/"),
        ("g/2.jpg,test", [], "No test file in split.csv is a finished image"),
        ("g/0.jpg,test\nx.jpg,test", ["--method", "local"], "Left out 1 of 2 test files"),
        ("g/0.jpg,test", ["--part", "preannotations", "--method", "rbm"], "nothing to score"),
        ("g/0.jpg,test", ["--part", "suggestions", "--method", "tagprop"], "nothing to score"),
    ],
)
def test_what_cannot_be_scored_is_named(db, tmp_path, rows, options, told):
    make_project(images=3, labels={"g/0.jpg": ["cat"], "g/1.jpg": ["cat"]})
    (split := tmp_path / "split.csv").write_text(f"file,split\n{rows}\n")
    done = CliRunner().invoke(evaluate, ["zoo", f"--split={split}", f"-o{tmp_path}", *options])
    assert told in done.output
