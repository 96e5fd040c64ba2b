"""The plain interface, for pipes and screen readers."""
