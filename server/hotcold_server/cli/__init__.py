"""The `hotcold` program. Commands import what they need when run, so that it starts quickly."""

import gc

# Imports make many objects that stay. Collecting as often as Python does by default would walk
# them again and again for nothing.
gc.set_threshold(20_000, 10, 10)
