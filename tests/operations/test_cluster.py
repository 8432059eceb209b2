"""Two web nodes and two workers that share PostgreSQL, Redis and S3, and no disk."""

import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tests.operations.installation import Crowd, Installation
from tests.support.data import photo
from tests.support.processes import TAGLOOM, wait_until
from tests.support.servers import seaweedfs
from tests.support.sockets import Socket

pytestmark = pytest.mark.slow

ZOO = SimpleNamespace(slug="zoo")


@pytest.fixture
def s3(tmp_path):
    (tmp_path / "s3").mkdir()
    with seaweedfs(tmp_path / "s3") as client:
        client.create_bucket(Bucket="store")
        yield client


@contextmanager
def worker(site, home):
    with (site.folder / "tagloom.log").open("a") as log:
        env = site.env | {"TAGLOOM_HOME": str(home)}
        process = subprocess.Popen([TAGLOOM, "worker"], env=env, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


def test_nodes_that_share_no_disk_work_as_one(tmp_path, s3, postgresql, redis):
    for number in range(64):
        s3.put_object(Bucket="store", Key=f"incoming/g/{number}.jpg", Body=photo())
    s3.put_object(Bucket="store", Key="incoming-not/g/0.jpg", Body=photo())
    site = Installation(
        tmp_path,
        images=0,
        DATABASE_URL=postgresql.url,
        REDIS_URL=redis.url,
        TAGLOOM_S3_BUCKET="store/tagloom",
        TAGLOOM_IMPORT_PREFIXES="s3://store/incoming",
        TAGLOOM_SECRET_KEY=secrets.token_hex(32),
    )
    homes = [tmp_path / name for name in ("web1", "web2", "worker1", "worker2")]
    with ExitStack() as running:
        workers = [running.enter_context(worker(site, home)) for home in homes[2:]]
        one, two = (
            running.enter_context(site.serve("--no-worker", TAGLOOM_HOME=str(home)))
            for home in homes[:2]
        )
        first, second = site.api(one), site.api(two)
        wait_until(lambda: site.count("jobs_worker") == 2)

        form = {"s3_prefix": (None, "s3://store/incoming")}
        job = first.post("projects/zoo/imports/", files=form).json()["job"]["id"]
        wait_until(lambda: second.get(f"jobs/{job}/").json()["state"] in ("done", "failed"))
        images = second.get("projects/zoo/images/?page_size=100").json()["results"]
        assert [image["path"] for image in images] == [f"g/{n}.jpg" for n in range(64)]
        for api, node in (first, one), (second, two):
            picture = api.get(node.url + images[0]["display_url"])
            assert picture.headers["Content-Type"].startswith("image/")
        wait_until(lambda: site.count("suggestions_feature") == 64, 120)
        wait_until(lambda: site.count("jobs_job WHERE kind = 'describe_share' AND state = 'done'"))

        def hears_of(tag):
            watching = Socket(two, None, ZOO, token=site.people[0][1])
            with watching.connection:
                assert tag not in str(watching.send("open", image=images[0]["id"]))
                first.post(f"images/{images[1]['id']}/submit/", json={"positive": [tag]})
                return wait_until(lambda: tag in str(watching.receive("refresh")))

        assert hears_of("zebra")
        redis.kill()
        assert hears_of("okapi")
        redis.start()

        # Either worker is enough, and what it writes is on every node.
        workers[0].terminate()
        with Crowd(site, one, two) as crowd:
            crowd.carries_on()
            assert site.is_well(one)
        crowd.assert_all_is_stored_once()
        export = first.post("projects/zoo/exports/", json={"format": "csv"}).json()["id"]
        wait_until(lambda: second.get(f"projects/zoo/exports/{export}/").json()["sha256"])
        assert "okapi" in second.get(f"projects/zoo/exports/{export}/file/").text

    stored = s3.list_objects_v2(Bucket="store", Prefix="tagloom/projects/")["Contents"]
    assert any("/models/" in each["Key"] for each in stored)
    assert [file for home in homes for file in home.rglob("*") if file.is_file()] == []
    assert "Traceback" not in one.log.read_text()
