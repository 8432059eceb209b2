"""COCO and LVIS, for import only: an image has the categories of its objects."""

from typing import Any

from tagloom.core.validation import require
from tagloom.exchange.labels import LabelRow, Labels
from tagloom.exchange.values import identifier, tag_name


def read(content: dict[str, Any], labels: Labels) -> None:
    names = {}
    for number, category in enumerate(content["categories"], 1):
        with labels.at(f"Category {number}"):
            names[identifier(category["id"])] = tag_name(category["name"])
    labels.names += names.values()

    def name_of(category_id: object) -> str:
        require(identifier(category_id) in names, f"There is no category {category_id}.")
        return names[identifier(category_id)]

    found: dict[str, dict[str, None]] = {identifier(each["id"]): {} for each in content["images"]}
    require(len(found) == len(content["images"]), "Several images have the same id.")
    strays = 0
    for number, annotation in enumerate(content.get("annotations", ()), 1):
        with labels.at(f"Annotation {number}"):
            tags = found.get(identifier(annotation["image_id"]))
            if tags is None:
                strays += 1
                continue
            for part in annotation.get("segments_info", [annotation]):
                tags[name_of(part["category_id"])] = None
    if strays:
        labels.notes.append(f"Annotations of unlisted images are left out: {strays:,}.")
    for image in content["images"]:
        with labels.at(place := f"Image {image['id']}"):
            file = image.get("file_name") or image.get("coco_url") or image["file_name"]
            row = LabelRow(place, file, list(found[identifier(image["id"])]), loose=True)
            row.negative = list(map(name_of, image.get("neg_category_ids", ())))
            # LVIS checks only some categories on each image, and a test set has no annotations.
            row.finishes = bool(content.get("annotations")) and "neg_category_ids" not in image
            labels.add(row)
