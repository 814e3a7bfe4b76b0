"""Stops in Python: which code is the user's, the lines at which it might stop, and its frames."""
