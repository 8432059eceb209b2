"""Time every page, reading call and socket message at 10,000 and at a million images.

    python benchmarks/scale.py --home FOLDER

Seeding takes a few minutes and 5 GB. The folder is kept, and later runs use it again. Unless
--train is given once, the large project suggests with the small one's models.
"""

import argparse
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import synthetic
from scale_messages import compare_messages
from synthetic import LARGE, MANAGER, SLUG, SMALL, median, tag_name, timed

PAGE_S, FILTER_S = 0.3, 0.02
COMMON, USUAL, RARE = tag_name(0), tag_name(20), tag_name(synthetic.TAGS - 1)
FILTERS: list[dict[str, Any]] = [
    *({"tag": name} for name in (COMMON, USUAL, RARE)),
    {"tag": f"{COMMON},{USUAL}"},
    {"any_tag": f"{COMMON},{USUAL}"},
    {"not_tag": COMMON},
    {"tag": COMMON, "state": "open"},
    *({"state": state} for state in ("open", "finished", "disputed", "flagged", "gold", "deleted")),
    {"gallery": "gallery-7"},
    {"annotator": "person-7"},
    {"min_confidence": 80},
    {"max_confidence": 60},
    {"tag": COMMON, "max_confidence": 60},
]
CHANGES = [
    {"action": "add_tag", "name": RARE, "whole": 1},
    *({"action": "remove_tag", "name": name, "whole": 1} for name in (COMMON, RARE)),
    {"action": "reopen", "tag": COMMON, "whole": 1},
    {"action": "merge", "name": COMMON, "into": USUAL},
    {"action": "retire", "name": COMMON},
]


def addresses() -> list[str]:
    """Each page of a project, with the variants that cost most, and then the site's own."""
    from django.urls import NoReverseMatch, reverse

    from tagloom.console.admin import PROJECT_PAGES

    project = synthetic.project()
    ids = {
        "image_id": project.images.order_by("pk")[5000].pk,
        "gallery_id": project.galleries.order_by("pk")[7].pk,
        "tag_id": project.tags.get(name=COMMON).pk,
        "user_id": project.memberships.get(user__username="person-7").user_id,
    }
    variants: dict[str, list[Any]] = {"images": [{}, *FILTERS], "change": CHANGES}
    found = []
    for name, (route, _) in PROJECT_PAGES.items():
        parts = {key: value for key, value in ids.items() if f":{key}>" in route}
        try:
            path = reverse(f"admin:{name}", kwargs={"slug": SLUG} | parts)
        except NoReverseMatch:  # of a job, a study or the like, which the project does not have
            continue
        found += [f"{path}?{urlencode(query)}".rstrip("?") for query in variants.get(name, [{}])]
    own = ("index", "new-project", "users_user_changelist")
    return found + [reverse(f"admin:{name}") for name in own]


def other_addresses() -> list[str]:
    """The annotator's pages, and each call of the API that reads a project or an image."""
    from drf_spectacular.generators import SchemaGenerator

    calls = [
        path.replace("{slug}", SLUG).replace("{image_id}", "5000")
        for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items()
        if "get" in methods and not path.endswith("/original/")  # these pictures have no files
    ]
    pages = [f"/projects/{SLUG}/{page}" for page in ("", "sweep/", "review/", "feedback/")]
    return ["/", *pages, *(call for call in calls if "{" not in call)]


def explain(queries: list[tuple[str, Any]]) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        for sql, values in queries:
            if not sql.startswith("SELECT"):
                continue
            _, timing = timed(lambda s, v: cursor.execute(s, v).fetchall(), sql, values)
            if timing.cpu > 0.025:
                print(f"    {timing}: …{sql[sql.index(' FROM ') :][:500]}")
                for *_, step in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", values).fetchall():
                    print(f"        {step}")


def time_pages(only: str, repeats: int, explaining: bool) -> None:
    from django.db import connection
    from django.test import Client

    from tagloom.console.models import Summary
    from tagloom.console.summary import summarise
    from tagloom.jobs.kinds import Unwatched
    from tagloom.users.models import User
    from tagloom.users.services import create_token

    project, manager = synthetic.project(), User.objects.get(username=MANAGER)
    if not Summary.objects.exists():
        print(f"The dashboard's job: {timed(summarise.work, project, Unwatched())[1]}")
    client, queries = Client(headers={"Host": "localhost"}), []
    client.force_login(manager)
    bearer = {"Authorization": f"Bearer {create_token(manager, uuid4().hex).secret}"}
    listing = f"/api/v1/projects/{SLUG}/images/?"

    def note(execute: Any, sql: str, values: Any, *rest: Any) -> Any:
        queries.append((sql, values))
        return execute(sql, values, *rest)

    def get(address: str) -> Any:
        headers = bearer if address.startswith("/api/") else {}
        return client.get(address, headers=headers, follow=True)

    by_tag = [listing + urlencode({"tag": name}) for name in (COMMON, USUAL, RARE)]
    for address in [each for each in addresses() + other_addresses() + by_tag if only in each]:
        queries.clear()
        with connection.execute_wrapper(note):
            status = get(address).status_code
        if status == 405:  # a button's address
            continue
        if status not in (200, 202):
            raise SystemExit(f"{address} answers {status}.")
        timing = median([timed(get, address)[1] for _ in range(repeats)])
        is_filter = "/images/?tag=" in address and not {"&", "%"} & set(address)
        target = FILTER_S if is_filter and project.revision.results < 2 * SMALL else PAGE_S
        verdict = f"  OVER {1000 * target:.0f} ms" if timing.wall > target else ""
        name = address.replace(f"/admin/project/{SLUG}", "").replace(f"/projects/{SLUG}", "")
        print(f"{name}: {timing}, {len(queries)} queries{verdict}", flush=True)
        if explaining:
            explain(queries)


def time_search() -> None:
    """By a picture. A phrase adds only the reading of its words, and then does the same."""
    from tagloom.jobs.kinds import Unwatched
    from tagloom.suggestions.search import search

    print(f"Search by picture: {timed(search.work, synthetic.project(), Unwatched(), '', 1)[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, required=True, help="has a home for each size")
    parser.add_argument("--sizes", type=int, nargs="+", default=[SMALL, LARGE])
    parser.add_argument("--pages", default="", help="only addresses that contain this")
    parser.add_argument("--repeats", type=int, default=3, help="of each page, after a first")
    parser.add_argument("--images", type=int, default=50, help="to tag at each size")
    parser.add_argument("--explain", action="store_true", help="show slow queries' plans")
    parser.add_argument("--train", action="store_true", help="train at the largest size first")
    arguments = parser.parse_args()
    homes = [synthetic.seeded_home(arguments.home, size) for size in arguments.sizes]
    if arguments.train:
        synthetic.in_home(homes[-1], synthetic.train)
    for size, home in zip(arguments.sizes, homes, strict=True) if arguments.repeats else ():
        print(f"\nMedians with {size:,} finished images", flush=True)
        synthetic.in_home(home, time_pages, arguments.pages, arguments.repeats, arguments.explain)
        if not arguments.pages:
            synthetic.in_home(home, time_search)
    if arguments.images:
        print(f"\nMedians at {arguments.sizes[0]:,} and {arguments.sizes[-1]:,} finished images")
        compare_messages(homes, arguments.images)


if __name__ == "__main__":
    main()
