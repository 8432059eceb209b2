from tagloom.annotations.models.outcome import (
    Decision,
    Restriction,
    ResultingTag,
    Standing,
    Weighing,
)
from tagloom.annotations.models.work import (
    MAX_COMMENT_LENGTH,
    Answer,
    Credit,
    Flag,
    Purpose,
    Source,
    Submission,
    Sweep,
)

__all__ = [
    "MAX_COMMENT_LENGTH",
    "Answer",
    "Credit",
    "Decision",
    "Flag",
    "Purpose",
    "Restriction",
    "ResultingTag",
    "Source",
    "Standing",
    "Submission",
    "Sweep",
    "Weighing",
]
