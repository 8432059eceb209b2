"""Store a home folder as this version writes it. Run once for each release that changes the format:

python -m tests.upgrade.write_home
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import django

EXPORTS = {"tags.csv": [], "answers.csv": ["--answers"]}


def count_rows(home):
    with closing(sqlite3.connect(home / "tagloom.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            table: database.execute(f'SELECT count(*) FROM "{table}"').fetchone()[0]
            for [table] in tables
        }


def main(folder):
    home = folder / "home"
    os.environ.update(
        TAGLOOM_HOME=str(home), DATABASE_URL="", DJANGO_SETTINGS_MODULE="tagloom.site.settings"
    )
    django.setup()
    from django.db import connection
    from django.test.utils import setup_test_environment

    from tests.support.processes import new_installation, tagloom
    from tests.upgrade.records import make_every_record

    setup_test_environment()
    token, image = make_every_record()
    connection.close()
    for name, options in EXPORTS.items():
        tagloom(
            "export", "zoo", "-o", folder / name, *options, env=new_installation(home), check=True
        )
    facts = {"token": token, "image": image, "rows": count_rows(home)}
    (folder / "facts.json").write_text(json.dumps(facts, indent=1))
    shutil.make_archive(Path(__file__).with_name(f"home-{version('tagloom')}"), "xztar", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
