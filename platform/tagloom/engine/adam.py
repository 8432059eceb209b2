"""The optimiser of the models that learn from minibatches."""

from collections.abc import Sequence

import numpy as np

from tagloom.engine.arrays import Floats

MOMENTUM = 0.9
MEMORY = 0.99


class Adam:
    """Adam (Kingma and Ba, 2015), with a rate that falls linearly to zero over `steps`.

    Each parameter gets a step size of its own, so rare tags learn as quickly as common ones.
    """

    def __init__(self, parameters: Sequence[Floats], rate: float, steps: int) -> None:
        self.parameters = parameters
        self.means = [np.zeros_like(each) for each in parameters]
        self.squares = [np.zeros_like(each) for each in parameters]
        self.rate = rate
        self.steps = steps
        self.step = 0

    def descend(self, gradients: Sequence[Floats]) -> None:
        """Move the parameters, in place, against the gradients of a loss."""
        rate = self.rate * (1 - self.step / self.steps)
        self.step += 1
        rate *= (1 - MEMORY**self.step) ** 0.5 / (1 - MOMENTUM**self.step)
        for parameter, mean, square, gradient in zip(
            self.parameters, self.means, self.squares, gradients, strict=True
        ):
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - MEMORY) * (gradient * gradient - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-6)
