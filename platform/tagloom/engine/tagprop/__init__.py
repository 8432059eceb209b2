"""TagProp (Guillaumin and others, 2009): an image takes the tags of its labelled neighbours.

Equation numbers are those of the LWTP paper (Niu and others), which builds on it.
"""

from collections.abc import Sequence

from tagloom.engine.arrays import Floats, Ints
from tagloom.engine.labels import Labels
from tagloom.engine.preannotations import Preannotations
from tagloom.engine.progress import Progress, between, silent
from tagloom.engine.tagprop.metric import NEIGHBOURS, find_neighbours, learn_weights
from tagloom.engine.tagprop.propagation import Carried, Propagation
from tagloom.engine.tagprop.spaces import base_spaces


def preannotate(
    blocks: Sequence[Floats],
    labelled_rows: Ints,
    labels: Labels,
    *,
    keep: int = 50,
    progress: Progress = silent,
    seed: int = 0,
) -> Preannotations:
    """The `keep` best tags of every image; a labelled image is predicted from the others.

    Each of `blocks` is one kind of feature, (images, any). `labels` has one row for each of
    `labelled_rows`.
    """
    spaces = base_spaces(blocks, labelled_rows, seed)
    weights = learn_weights(spaces, labelled_rows, labels, seed)
    progress(0.2)
    neighbours = find_neighbours(
        spaces, weights, labelled_rows, NEIGHBOURS, between(progress, 0.2, 0.8)
    )
    model = Propagation.fit(neighbours, labelled_rows, labels, Carried(labels.positives()), seed)
    return model.table(keep, between(progress, 0.9, 1))
