"""What can be worked out from a log, pure: proof, best play, reviews and tables."""
