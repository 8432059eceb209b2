import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from tagloom.core.spreadsheets import guard, unguard
from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.exchange.importing import Inputs, Options, read_named
from tagloom.exchange.tag_lists import join_tags, split_tags
from tagloom.projects.vocabulary import name_key
from tests.support.data import sources

awkward_text = st.text("\\|'=+-@\", ab", min_size=1).map(str.strip).filter(bool)


def read(text):
    labels = read_named(Inputs(labels=sources({"labels.csv": text})), Options())
    if labels.errors:
        raise ValidationError(labels.errors)
    return [(row.file, row.positive) for row in labels.rows]


@pytest.mark.parametrize(
    "text",
    [
        "file,tags\na.jpg,cat|sun\nb.jpg,\n",
        "\ufefffile,tags\r\na.jpg,cat|sun\r\nb.jpg,",
        "file,tags\ra.jpg,cat|sun\rb.jpg\r",
        "sep=;\nFile;TAGS\na.jpg;cat|sun\n;\nb.jpg;\n",
        "File;cat;sun\na.jpg;x;TRUE\nb.jpg;;\n",
        "file\ttags\na.jpg\tcat|sun\nb.jpg\t\n",
        'My labels, May\n\n Tags , note, File name,\n cat | sun |, "x, y",a.jpg ,\n\n,,b.jpg,\n',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert read(text) == [("a.jpg", ["cat", "sun"]), ("b.jpg", [])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row with the columns file and tags"),
        ("file,kind\na.jpg,cat\n", "Line 2 has “cat” under “kind”"),
        ("a.jpg,cat\n", "no header row"),
        ("file,tags,Tags\n", "Both “tags” and “Tags”"),
        ("file,tags\na.jpg,cat,sun\n", "Line 2 has more cells"),
        ('file,tags\na.jpg,"cat\nb.jpg,sun\n', "quotes from line 2"),
        ("file,tags,negative_tags\n\na.jpg,cat,Cat\n", "Line 3: “cat” is both"),
        ("file,tags\na.jpg,café\n".encode("cp1252"), "Line 2 is not UTF-8"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValidationError, match=cause):
        read(text)


@settings(derandomize=True, deadline=None)
@given(st.lists(awkward_text))
def test_any_list_of_names_survives_a_cell_and_is_never_a_formula(names):
    cell = guard(join_tags(names))
    assert not cell.startswith(tuple("=+-@"))
    assert split_tags(unguard(cell)) == names


def test_a_vocabulary_ignores_blank_lines_and_outer_spaces():
    file = sources({"tags.txt": b"\xef\xbb\xbfcat\r\n\r\n  polar  bear \r\n"})
    assert read_named(Inputs(tags=file), Options()).names == ["cat", "polar bear"]


def test_the_starter_vocabulary_has_a_few_hundred_distinct_names():
    names = starter_vocabulary()
    assert len(set(map(name_key, names))) == len(names) > 300
