import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tabulate import tabulate

from tagloom.exchange.containers import file_source
from tagloom.exchange.matching import PathFinder
from tagloom.exchange.reading import read_test_files
from tagloom.projects.models import PreannotationMethod, Project, SuggestionMethod
from tagloom.site.commands.progress import TerminalProgress
from tagloom.site.commands.projects import find_project
from tagloom.suggestions import training

if TYPE_CHECKING:
    from tagloom.suggestions.evaluation.trial import Trial

ENOUGH_HELD_OUT = 50
PARTS = ("preannotations", "suggestions", "lwtp")
SUGGESTING = [method for method in SuggestionMethod.values if method != SuggestionMethod.NONE]
GUESSING = [
    method for method in PreannotationMethod.values if method != PreannotationMethod.UPLOADED
]
METHODS = list(dict.fromkeys(GUESSING + SUGGESTING))


@click.command()
@click.argument("slug")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Default: all.")
@click.option(
    "--method", "methods", type=click.Choice(METHODS), multiple=True, help="Default: all."
)
@click.option(
    "--hold-out",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.1,
    show_default=True,
    help="The share of the finished images to score on.",
)
@click.option(
    "--split",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Or a CSV of file and split; “test” is held out.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the held-out images.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for plots and tables. Default: SLUG-evaluation.",
)
def evaluate(
    slug: str,
    parts: tuple[str, ...],
    methods: tuple[str, ...],
    hold_out: float,
    split: Path | None,
    seed: int,
    output: Path | None,
) -> None:
    """Score the methods on the project's own finished images. Its models stay as they are."""
    from tagloom.suggestions.evaluation.trial import Trial

    project, output = find_project(slug), output or Path(f"{slug}-evaluation")
    for part, own in (("preannotations", GUESSING), ("suggestions", SUGGESTING)):
        if part in parts and methods and not set(methods) & set(own):
            raise click.ClickException(
                f"--part {part} has nothing to score: its methods are {', '.join(own)}."
            )
    trial = Trial.split(project, _test_images(project, split) if split else hold_out, seed)
    click.echo(
        f"Training on {len(trial.training.image_ids):,} images, scoring on {len(trial.truth):,}."
    )
    if len(trial.truth) < ENOUGH_HELD_OUT:
        click.echo(
            f"With fewer than {ENOUGH_HELD_OUT} to score on, the figures are largely chance."
        )
    output.mkdir(parents=True, exist_ok=True)
    # The comparison of LWTP's steps is long, so asking for other methods leaves it out.
    parts = parts or (PARTS if not methods or "lwtp" in methods else PARTS[:2])
    with TerminalProgress() as progress:
        report = Report(trial, methods or tuple(METHODS), output, progress)
        training.describe(project, project.images.filter(finished=True), progress)
        for part in parts:
            getattr(report, part)()
    click.echo(f"\nThe tables and plots are in {output}.")


def _test_images(project: Project, split: Path) -> list[int]:
    paths = read_test_files(file_source(split, split.name))
    if not paths:
        raise click.ClickException(f"No row of {split.name} has the split “test”.")
    image_ids = dict(project.images.filter(finished=True).values_list("key", "pk"))
    finder = PathFinder(image_ids)
    missing = [path for path in paths if not finder.find(path)]
    if image_ids and len(missing) == len(paths):
        raise click.ClickException(
            f"No test file in {split.name} is a finished image of the project. The first is "
            f"“{paths[0]}”, but the finished images have paths such as “{min(image_ids)}”."
        )
    if missing:
        click.echo(
            f"Left out {len(missing):,} of {len(paths):,} test files, such as “{missing[0]}”, "
            "which are not finished images of the project."
        )
    return [image_ids[key] for path in paths for key in finder.find(path)]


class Report:
    """Each part imports what it needs, since that is slow and other commands need none of it."""

    def __init__(
        self, trial: "Trial", methods: tuple[str, ...], folder: Path, progress: TerminalProgress
    ) -> None:
        self.trial, self.methods, self.folder, self.progress = trial, methods, folder, progress

    def preannotations(self) -> None:
        from tagloom.suggestions.evaluation.preannotation import score_method

        methods = [method for method in self.methods if method in GUESSING]
        rows = [score_method(self.trial, method, self.progress) for method in methods]
        self._table("preannotations", "Five tags an image", rows)

    def suggestions(self) -> None:
        from tagloom.suggestions.evaluation import plots
        from tagloom.suggestions.evaluation.replay import FREQUENCY, Replay

        replay, efforts = Replay(self.trial), {}
        if not (methods := [method for method in SUGGESTING if method in self.methods]):
            return
        for method in (FREQUENCY, *methods):
            self.progress.report(f"Replaying with {method}")
            efforts[method] = replay.effort(method)
        rows = [
            {"method": method}
            | {
                f"{share:.0%} of tags": round(effort.answers_for(share) or 0, 2)
                for share in (0.8, 0.9)
            }
            for method, effort in efforts.items()
        ]
        self._table("effort", "Answers an image that a simulated annotator needs", rows)
        plots.plot_effort(efforts, self.folder / "effort.png")
        if models := [method for method in ("rbm", "fused") if method in methods]:
            curves = {str(method): replay.precision_by_recall(method) for method in models}
            plots.plot_known_tags(curves, self.folder / "known-tags.png")

    def lwtp(self) -> None:
        from tagloom.suggestions.evaluation import plots
        from tagloom.suggestions.evaluation.preannotation import compare_lwtp

        rows = compare_lwtp(self.trial, self.progress)
        self._table("lwtp", "LWTP's steps, neighbours (K) and co-segmented images (SN)", rows)
        plots.plot_steps(rows, self.folder / "lwtp-steps.png")
        plots.plot_neighbours(rows, self.folder / "lwtp-neighbours.png")
        plots.plot_cosegmented(rows, self.folder / "lwtp-cosegmented.png")

    def _table(self, name: str, title: str, rows: list[dict[str, Any]]) -> None:
        if not rows:
            return
        self.progress.bar.clear()
        click.echo(f"\n{title}\n\n{tabulate(rows, headers='keys')}")
        with (self.folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
