"""The rules, version 1: one file for each part of the rulebook.

A `decide_` function yields the facts of one move or raises `IllegalMove`. Each fact is applied
before the function goes on, so it always reads the state as it now stands. Beside it, a `list_`
function gives the same moves as `Choices`.
"""
