"""Incremental HSIC: choosing edges to maximise tr(K L), for a fixed centred K.

Three layers, each of which sees only the contract (the `.pxd`) of the one below:

searches    `greedy`, `swap` and `anneal` decide which moves to make.
finders     `finder`, `row_bounds` and `shortlist` find the best open pair among the `candidates`,
            scoring as few as the scorer's structure allows. `streaks`, `lasting_list` and
            `leading_nodes` each know one scorer, and pass over the nodes only now and then.
scorers     one per node kernel L (see `scorer.pxd`). Each caches enough to say what adding or
            removing an edge would do to tr(K L), without forming L. K comes from `kernel`.
            Those on shortest paths build on `path_scorer`, and two of them on `centrality`.
"""
