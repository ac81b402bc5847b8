"""From scores of pairs to the best network: the one layer under every method that scores pairs.

A method gives `PairScores`. A `Decoder` joins them to what is known, and reads them in blocks, so
that no matrix of all pairs is held. `top_pairs`, `degrees` and the `families` choose the edges.
"""
