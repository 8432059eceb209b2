"""Log lines with no secrets in them, as text or as JSON."""

import logging
import re

from pythonjsonlogger.orjson import OrjsonFormatter

# Tokens and links, password resets, webhook secrets, and the password in an address.
SECRETS = re.compile(
    r"\b[0-9a-f]{48}\b|(?<=/reset/)[\w/-]+|whsec_[\w+/=]+|(?<=://)[^\s/@]*:[^\s/@]*(?=@)"
)


class Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return SECRETS.sub("[secret]", super().format(record))


class Json(OrjsonFormatter):
    def __init__(self) -> None:
        super().__init__(["levelname", "name", "process", "message"], timestamp=True)

    def format(self, record: logging.LogRecord) -> str:
        vars(record).pop("request", None)  # its address comes with the query
        return SECRETS.sub("[secret]", super().format(record))
