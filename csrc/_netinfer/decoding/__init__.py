"""Choosing the best pairs from blocks of their scores."""
