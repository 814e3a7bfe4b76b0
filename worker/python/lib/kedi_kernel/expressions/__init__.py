"""The debugger's expression language: CPython's own, with a guard in front of every operation.

`rewriting` puts the guards in, and `evaluation` runs the result. A guard lets CPython do the operation only when that
runs none of the program's code, changes nothing and fits the budget. It also notes what was read, from which the worker
decides whether the result may be shown. Only the inspector's thread evaluates, so the state is kept in the modules.
"""
