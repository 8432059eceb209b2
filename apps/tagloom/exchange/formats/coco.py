"""COCO and LVIS, for import only: an image has the categories of its objects."""

from collections import defaultdict
from typing import Any

from tagloom.exchange.labels import LabelRow, Labels
from tagloom.projects.vocabulary import clean_name


def read(content: dict[str, Any], labels: Labels) -> None:
    names = {each["id"]: clean_name(each["name"]) for each in content["categories"]}
    labels.names += names.values()
    found: defaultdict[Any, dict[str, None]] = defaultdict(dict)
    for number, annotation in enumerate(content.get("annotations", ()), 1):
        with labels.at(f"Annotation {number}"):
            for part in annotation.get("segments_info", [annotation]):
                found[annotation["image_id"]][names[part["category_id"]]] = None
    for image in content["images"]:
        with labels.at(place := f"Image {image['id']}"):
            file = image.get("file_name") or image["coco_url"]
            row = LabelRow(place, file, list(found[image["id"]]), loose=True)
            row.negative = [names[category] for category in image.get("neg_category_ids", ())]
            # LVIS checks only some categories on each image, and a test set has no annotations.
            row.finishes = "annotations" in content and "neg_category_ids" not in image
            labels.add(row)
