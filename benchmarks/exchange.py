"""Time exports and imports, and how long another process waits for SQLite's write lock meanwhile.

    python benchmarks/exchange.py --home FOLDER --photos FOLDER_OF_SMALL_JPEGS

The seeded homes are those of scale.py, and are kept. Times leave out starting Python.
"""

import argparse
import csv
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import synthetic
from PIL import Image
from synthetic import LARGE, SLUG, SMALL
from watching import Cost, command, watching

PARTS = ("export", "labels", "small", "large")
CAMERA = 4000, 3000
FORMATS = ("csv", "label-studio")


def run(*words: object) -> Cost:
    with watching() as measure:
        return measure(command, *words)[1]


def time_export(form: str, target: Path) -> None:
    count = synthetic.project().images.filter(finished=True).count()
    cost = run("export", SLUG, "--format", form, "--state", "finished", "-o", target)
    print(f"Export of {count:,} images as {form}, {target.stat().st_size / 1e6:.0f} MB: {cost}")
    target.unlink()


def time_labels(table: Path) -> None:
    project, random = synthetic.project(), np.random.default_rng(0)
    with table.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["file", "tags"])
        for path in project.images.filter(finished=False).values_list("path", flat=True):
            ranks = random.choice(synthetic.TAGS, synthetic.YESES, replace=False)
            rows.writerow([path, "|".join(map(synthetic.tag_name, ranks))])
    cost = run("import", SLUG, "--labels", table)
    print(f"Import of {synthetic.YESES} labels each for {SMALL:,} images: {cost}")


def time_pictures(kind: str, folder: Path) -> None:
    from tagloom.galleries.models import Image as Imported

    size = np.mean([each.stat().st_size for each in folder.rglob("*.jpg")])
    cost, count = run("import", kind, folder), Imported.objects.count()
    rate = count / cost.timing.wall
    print(f"Import of {count:,} {kind} JPEGs of {size / 1000:,.0f} KB, {rate:.1f} a second: {cost}")


def copy_small(photos: list[Path], folder: Path) -> None:
    for number, photo in enumerate(photos):
        (gallery := folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(photo, gallery / f"{number}.jpg")


def make_large(photo: Path, count: int, folder: Path) -> None:
    """One enlarged photograph, with grain for a camera's file size. A last byte makes each new."""
    pixels = np.asarray(Image.open(photo).convert("RGB").resize(CAMERA), np.int16)
    grain = np.random.default_rng(0).integers(-10, 11, (*pixels.shape[:2], 1), np.int16)
    folder.mkdir()
    first = folder / "0.jpg"
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(first, quality=92)
    for number in range(1, count):
        (folder / f"{number}.jpg").write_bytes(first.read_bytes() + str(number).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, required=True, help="has a home for each size")
    parser.add_argument("--photos", type=Path, required=True, help="a folder of small JPEGs")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", type=int, nargs="+", default=[SMALL, LARGE], help="to export")
    parser.add_argument("--small", type=int, default=3000, help="JPEGs to import at most")
    parser.add_argument("--large", type=int, default=100, help="12 MP JPEGs to import")
    arguments = parser.parse_args()
    photos = sorted(arguments.photos.rglob("*.jp*g"))[: arguments.small]
    if not photos:
        parser.error("There are no JPEGs in that folder.")
    arguments.home.mkdir(parents=True, exist_ok=True)

    with TemporaryDirectory(dir=arguments.home) as name:
        scratch = Path(name)
        for size in arguments.sizes if "export" in arguments.parts else ():
            home = synthetic.seeded_home(arguments.home, size)
            for form in FORMATS if size <= SMALL else FORMATS[:1]:
                synthetic.in_home(home, time_export, form, scratch / "export")
        if "labels" in arguments.parts:
            synthetic.in_home(scratch / "labels", synthetic.fill, 0, SMALL)
            synthetic.in_home(scratch / "labels", time_labels, scratch / "labels.csv")
        if "small" in arguments.parts:
            copy_small(photos, scratch / "small")
            synthetic.in_home(scratch / "small-home", time_pictures, "small", scratch / "small")
        if "large" in arguments.parts:
            make_large(photos[0], arguments.large, scratch / "large")
            synthetic.in_home(scratch / "large-home", time_pictures, "12MP", scratch / "large")


if __name__ == "__main__":
    main()
