"""Where uses come from. `source.py` says what a source must do.

A new environment is a module here with a subclass of `Source`, whose `name` the schema accepts.
"""
