"""For import only: a table with a row for each image and tag."""

from tagloom.core.validation import require
from tagloom.exchange import values
from tagloom.exchange.formats import listed, wide
from tagloom.exchange.formats.listed import ONE_TAG
from tagloom.exchange.labels import LabelRow, Labels
from tagloom.exchange.tables import Table, plain

ANSWER = ("value", "answer", "present")
SCORE = ("score", "confidence", "probability")


def is_long(table: Table) -> bool:
    """In a wide table, “label” is a tag, with yeses and noes under it."""
    tag = table.reader(table.best(ONE_TAG))
    return not all(wide.is_answer(tag(cells)) for _, cells in table.rows)


def read(table: Table, labels: Labels) -> None:
    """With a column of scores the rows are a machine's, and finish no image."""
    _refuse_other_answers(table)
    start, annotator = listed.row_starter(table), table.reader("annotator")
    tag, answer, score = (table.reader(table.best(each)) for each in (ONE_TAG, ANSWER, SCORE))
    answered, scored = (table.column(table.best(each)) is not None for each in (ANSWER, SCORE))
    rows: dict[tuple[str, str], LabelRow] = {}
    for line, cells in table.rows:
        with labels.at(place := f"Line {line}"):
            if not (row := start(place, cells)):
                continue
            row.annotator = annotator(cells)
            row.finishes &= answered or not scored
            row = rows.setdefault((row.file, row.annotator), row)
            names = listed.typed_tags(tag(cells), place, labels, may_be_joined=True)
            if answered:
                require(wide.is_answer(answer(cells)), f"“{answer(cells):.40}” is not 1 or 0.")
                if (given := values.answer(answer(cells))) is not None:
                    (row.positive if given else row.negative).extend(names)
            elif scored:
                row.predictions |= {name: values.score(score(cells)) for name in names}
            else:
                row.positive += names
    for row in rows.values():
        labels.add(row)


def _refuse_other_answers(table: Table) -> None:
    """To pass over a column of yeses and noes might turn a no into a yes, or lose a tag."""
    for at, heading in enumerate(table.header):
        if plain(heading) not in (*ONE_TAG, *ANSWER, *SCORE, *wide.OTHER_COLUMNS):
            given = {cells[at] for _, cells in table.rows} - {""}
            require(
                not (given and all(values.answer(cell) is not None for cell in given)),
                f"“{heading}” holds yeses and noes, beside a column of tag names. Head it “value” "
                "if it says whether a row's tag is present, or else remove one of the two.",
            )
