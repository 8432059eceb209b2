from tagloom.projects.models.people import Entrant, Invitation, LogEntry, Membership, Role
from tagloom.projects.models.project import (
    Consensus,
    FeatureSet,
    PauseRule,
    PreannotationMethod,
    Project,
    Revision,
    Status,
    SuggestionMethod,
    WorkOrder,
)
from tagloom.projects.models.tags import MAX_TAG_LENGTH, Alias, Tag, TagGroup

__all__ = [
    "MAX_TAG_LENGTH",
    "Alias",
    "Consensus",
    "Entrant",
    "FeatureSet",
    "Invitation",
    "LogEntry",
    "Membership",
    "PauseRule",
    "PreannotationMethod",
    "Project",
    "Revision",
    "Role",
    "Status",
    "SuggestionMethod",
    "Tag",
    "TagGroup",
    "WorkOrder",
]
