from tests.support.data import image_id


def test_pages_cover_every_image_once(project, ann):
    page = ann.get("projects/zoo/images/", page_size=5)
    rest = ann.client.get(page["next"]).json()
    assert [row["path"] for row in page["results"] + rest["results"]] == [
        f"g/{n}.jpg" for n in range(8)
    ]
    assert rest["next"] is None


def test_a_row_is_the_same_as_the_image_by_itself(project, ann):
    ann.submit(image_id(project, 0), "cat", negative=["dog"])
    row = ann.get("projects/zoo/images/")["results"][0]
    assert row == ann.get(f"images/{row['id']}/")
    assert (row["gallery"], row["width"], row["height"]) == ("g", 48, 32)
    assert (
        ann.client.get(row["display_url"], headers={"Accept": "image/*"}).content[:2] == b"\xff\xd8"
    )


def test_a_filter_matches_whole_tags_that_are_present(project, ann):
    ann.submit(image_id(project, 0), "sunset", negative=["sun"])
    ann.submit(image_id(project, 1), "sun")
    assert [row["path"] for row in ann.get("projects/zoo/images/", tag="SUN")["results"]] == [
        "g/1.jpg"
    ]
    assert ann.get("projects/zoo/images/", tag="su")["results"] == []
