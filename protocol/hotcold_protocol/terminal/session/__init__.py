"""One run of `play`, `watch` or `replay`, whichever interface shows it."""
