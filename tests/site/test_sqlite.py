from django.conf import settings
from django.db.utils import ConnectionHandler

from tagloom.site.sqlite import base


def test_the_log_stays_small_although_sqlite_never_checkpoints_by_itself(db, tmp_path, monkeypatch):
    monkeypatch.setattr(base, "CHECKPOINT_PAUSE_S", 0)
    database = ConnectionHandler({"default": settings.SQLITE | {"NAME": tmp_path / "db"}})[
        "default"
    ]
    with database.cursor() as cursor:
        assert cursor.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
        cursor.execute("CREATE TABLE filler (content BLOB)")
        for _ in range(20):
            database.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
            cursor.execute("INSERT INTO filler VALUES (zeroblob(1000000))")
            database.commit()
            database.set_autocommit(True)
            assert (tmp_path / "db-wal").stat().st_size < 2 * base.CHECKPOINT_BYTES
        assert cursor.execute("SELECT count(*) FROM filler").fetchone() == (20,)
    database.close()
