"""Complete a partly known network.

A pair is scored in two stages. `attributes` learns from the table alone: a curve of likeness and
of popularity per column (`columns`), and distances over all columns at once (`geometry`).
`neighborhoods` adds what the known edges say of each node. `model` weighs their features into a
probability, with weights that `folds` learns on nodes that the first stage has not seen, which is
what calibrates them. `decoding` chooses how to turn the probabilities into edges.
"""

from netinfer.completion.estimator import NetworkCompleter

__all__ = ["NetworkCompleter"]
