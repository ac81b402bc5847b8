"""Exact b-matching of least cost. docs/matching-internals.md explains the method.

edges        sorting, counting and joining lists of edges
graph        the listed edges, with integer costs
duals        first duals and prices, read off the edges
ascent       the sweeps of the warm start
auction      duals that vary over a long range; `bidders` read their rows
fixing       reduced-cost fixing: setting aside the edges that are far from tight
events       the queue of moments at which an edge becomes tight
scanning     finding those moments along a vertex's edges; `prefetching` runs ahead of it
blossoms     the nested odd sets: shrinking and opening them
forest       the alternating trees: the search itself
ports        adding edges to a finished search
nesting      the duals of the blossoms that two vertices share
selection    each row's best unlisted pairs, which become candidates
tree, scan   that selection on points, through a k-d tree and a single-precision filter
schedule     the order in which that tree's leaves are scanned
rows         that selection on bits and sparse rows
"""
