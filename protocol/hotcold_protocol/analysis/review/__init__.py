"""The review of a finished game: each guess judged, and the result explained."""
