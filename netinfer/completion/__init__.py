"""Complete a partly known network: features, then a classifier, then the shared decoders.

`inputs` reads the tables. A first stage learns from them alone: a curve of likeness and one of
popularity for each of the `columns`, and a distance (`attributes`). Those join the `features` of
the known edges as the `evidence`. `folds` hides pairs or nodes, so that the `classifier` learns on
features that the hidden edges had no part in, which is what calibrates it. `model` scores any
pair, and `decoding` chooses how to turn the scores into edges. `transfer` applies a fit to other
nodes.
"""

from netinfer.completion.estimator import NetworkCompleter

__all__ = ["NetworkCompleter"]
