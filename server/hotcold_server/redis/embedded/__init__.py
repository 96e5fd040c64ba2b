"""The private Redis that a node runs on a data folder."""
