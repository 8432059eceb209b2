"""Tell SQLite's planner how images are spread, so that plans are good and the same at any size.

Left to guess, it takes a project to have ten images, and walks all of them where it could look up
a few. ANALYZE would hold the write lock for seconds, and what it finds in a new installation is
wrong after the first import. See "Fixed Results Of ANALYZE" in sqlite.org/lang_analyze.html.
"""

from django.db import connection, transaction

TABLE = "galleries_image"
ROWS, ROWS_IN_A_PARTIAL_INDEX = 10_000_000, 1_000_000
# By how much knowing a column's value narrows the rows. Any other column leaves one.
NARROWING = {"project_id": 100, "deleted_at": 1, "duty": 10, "gallery_id": 20_000}


def describe_images() -> None:
    """Needed after each migration, since statistics go with the index or table that they are of."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_master")  # creates the table of statistics
        cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = %s", [TABLE])
        cursor.execute("SELECT name, partial FROM pragma_index_list(%s)", [TABLE])
        for index, is_partial in cursor.fetchall():
            counts = [ROWS_IN_A_PARTIAL_INDEX if is_partial else ROWS]
            cursor.execute("SELECT name FROM pragma_index_info(%s) ORDER BY seqno", [index])
            for (column,) in cursor.fetchall():
                counts.append(max(counts[-1] // NARROWING.get(column, ROWS), 1))
            stat = " ".join(map(str, counts))
            cursor.execute("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [TABLE, index, stat])
        cursor.execute("ANALYZE sqlite_master")  # and this loads it
