"""Learn the Mahalanobis metric under which a predictor reproduces a known network.

`inputs` turns tables into a `geometry`, the only view of the attributes that the rest has, and
`conditioning` rescales it. A `structure` turns a geometry into a network. A solver
(`subgradient`, `extragradient`, `subnetworks`, `iid`) takes a `Training` and yields ever better
metrics, and `selection` keeps one for the `estimator`.
"""

from netinfer.metric.estimator import StructuredMetricLearner

__all__ = ["StructuredMetricLearner"]
