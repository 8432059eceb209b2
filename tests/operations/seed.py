"""Fill a new installation: `python -m tests.operations.seed IMAGES PEOPLE` prints their tokens."""

import json
import sys

from tagloom.site.startup import load_django, migrate


def seed(images, people):
    from django.db import transaction

    from tagloom.users.services import create_token, create_user
    from tests.support.data import PASSWORD, make_member, make_project

    project = make_project(images=images, rbm_threshold=2)
    with transaction.atomic():
        users = [create_user("root", PASSWORD, admin=True)]
        users += [make_member(project, f"person{number}") for number in range(people)]
        return {user.pk: create_token(user, "test").secret for user in users}


if __name__ == "__main__":
    load_django()
    migrate()
    print(json.dumps(seed(*map(int, sys.argv[1:]))))
