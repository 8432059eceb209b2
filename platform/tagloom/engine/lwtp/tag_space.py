"""A learned base distance: between the tags that an image looks like and those a neighbour has.

Weighting whole feature distances cannot tell which directions within a feature matter to the
tags. Kernel ridge regression can, and its leave-one-out predictions have a closed form.
"""

import numpy as np

from tagloom.engine.arrays import Floats, Ints, unit_rows
from tagloom.engine.labels import Labels
from tagloom.engine.neighbours import chunks
from tagloom.engine.tagprop.spaces import Space, sample

# The regression is cubic in its examples, so it learns from a sample of a large project.
EXAMPLES = 6000
RIDGE = 0.3
KERNEL_SHARPNESS = 2.0
DEFAULT_WEIGHT = 4.0


def tag_space(vectors: Floats, labelled_rows: Ints, labels: Labels, seed: int) -> Space:
    """`vectors` is (images, dimensions), with rows of length one."""
    tags = labels.positives().toarray()
    chosen = sample(labels.images, EXAMPLES, seed)
    predicted = ridge_predictions(vectors, labelled_rows[chosen], tags[chosen])
    # Sharing a rare tag says more than sharing "sky".
    emphasis = np.maximum(labels.positive_counts(), 1).astype(np.float32) ** -0.25
    queries = unit_rows(np.maximum(predicted, 0) * emphasis)
    return Space(queries, unit_rows(tags * emphasis), DEFAULT_WEIGHT)


def ridge_predictions(vectors: Floats, rows: Ints, targets: Floats) -> Floats:
    """(images, targets) learned from `rows`, each of which is predicted from the others."""
    from scipy.linalg import cholesky, lapack  # the web process never needs it

    if not len(rows):  # LAPACK would print a complaint
        return np.zeros((len(vectors), targets.shape[1]), np.float32)
    examples = vectors[rows]
    kernel = _kernel(examples, examples)
    kernel[np.diag_indices(len(rows))] += RIDGE
    # With K + λI = LLᵀ, its inverse is (L⁻¹)ᵀL⁻¹. Both steps work in place.
    root = cholesky(kernel.T, lower=True, overwrite_a=True)
    root, _ = lapack.strtri(root, lower=True, overwrite_c=True)
    coefficients = root.T @ (root @ targets)

    predicted = np.empty((len(vectors), targets.shape[1]), np.float32)
    predicted[rows] = targets - coefficients / np.einsum("ij,ij->j", root, root)[:, None]
    others = np.setdiff1d(np.arange(len(vectors)), rows)
    for chunk in chunks(len(others), len(rows)):
        predicted[others[chunk]] = _kernel(vectors[others[chunk]], examples) @ coefficients
    return predicted


def _kernel(vectors: Floats, examples: Floats) -> Floats:
    kernel: Floats = vectors @ examples.T
    kernel -= 1
    kernel *= KERNEL_SHARPNESS
    return np.exp(kernel, out=kernel)
