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
        "file,cat,sun,Remarks\na.jpg,1E+00,１,checked\nb.jpg,NA,,\n",
        "filename,label\na.jpg,cat\nb.jpg,\na.jpg,sun\n",
        "file;Tag;value\na.jpg;cat;1,0\nb.jpg;cat;0\na.jpg;sun;yes\n",
        ",file,labels\n0,a.jpg,\"['cat', 'sun']\"\n1,b.jpg,[]\n",
        'file,tags\na.jpg,"cat\r\nsun"\nb.jpg,\n',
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
        ("file,cat,sun\na.jpg,1,1\nb.jpg,0,maybe\n", "Line 3 has “maybe” under “sun”"),
        ("file,tags,state\na.jpg,cat,todo\n", "Line 2: The state is “todo”"),
        ("file,tag,correct\na.jpg,cat,0\n", "“correct” holds yeses and noes"),
        ("file,tag,value\na.jpg,cat,1\na.jpg,cat,0\n", "Line 2: “cat” is both"),
        ("file,label,score\na.jpg,cat,85\n", "Line 2: “85” is not a score"),
        ("file,tags,machine_tags,machine_confidences\na.jpg,,a|b,1\n", "needs one confidence"),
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


def test_a_wide_table_may_have_tags_called_like_other_columns():
    assert read("file,path,label,photo\na.jpg,1,1,0\n") == [("a.jpg", ["path", "label"])]


@pytest.mark.parametrize(
    "text", ["file,label,confidence\na.jpg,cat,75%\n", "FILE;CAT;MACHINE:cat\na.jpg;;0,75\n"]
)
def test_scores_are_a_machines_however_they_are_written(text):
    [row] = read_named(Inputs(labels=sources({"labels.csv": text})), Options()).rows
    assert (row.positive, row.predictions) == ([], {"cat": 0.75})


@pytest.mark.parametrize(
    ("name", "text", "parents"),
    [
        ("a.csv", "sep=,\nTag\npet\ncat\n", {}),
        ("a.csv", "DisplayName;LabelName\npet;/m/1\ncat;/m/2\n", {}),
        (
            "a.xml",
            '<View><Taxonomy><Choice value="pet"><Choice value="Cats" alias="cat"/></Choice>'
            "</Taxonomy></View>",
            {"cat": "pet"},
        ),
    ],
)
def test_a_vocabulary_is_read_in_each_of_its_forms(name, text, parents):
    labels = read_named(Inputs(tags=sources({name: text})), Options())
    assert (labels.errors, labels.names, labels.parents) == ([], ["pet", "cat"], parents)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "cat\nlabel\nsun\n", "Is “label” the heading?"),
        ("a.json", '[\n"cat",\n"sun"\n]', "one name a line"),
    ],
)
def test_a_vocabulary_that_could_be_misread_is_refused(name, text, cause):
    assert cause in read_named(Inputs(tags=sources({name: text})), Options()).errors[0]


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
