"""Django's SQLite backend, made fair and safe for many writers."""
