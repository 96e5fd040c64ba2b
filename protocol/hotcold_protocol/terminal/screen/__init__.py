"""The full-screen interface. Pure functions draw a `Scene` as lines; `Window` shows them."""
