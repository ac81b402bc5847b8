"""Scoring pairs by products, lines and trees, and choosing the best from blocks of scores."""
