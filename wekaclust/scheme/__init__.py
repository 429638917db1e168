"""Scheme strings: their words, their options and the names of the classes behind them."""
