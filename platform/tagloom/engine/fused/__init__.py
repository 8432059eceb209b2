"""One probabilistic model of the picture, the tags' names, the gallery and the answers so far.

`fit` gives a Model, the model gives each image a Prior, and the prior takes in answers.
"""

from tagloom.engine.fused.beliefs import Prior
from tagloom.engine.fused.inputs import WINDOW, Corpus, Images, Nearby
from tagloom.engine.fused.memory import Memory
from tagloom.engine.fused.model import Model
from tagloom.engine.fused.names import Names
from tagloom.engine.fused.reasons import Because, Reason
from tagloom.engine.fused.training import fit

__all__ = [
    "WINDOW",
    "Because",
    "Corpus",
    "Images",
    "Memory",
    "Model",
    "Names",
    "Nearby",
    "Prior",
    "Reason",
    "fit",
]
