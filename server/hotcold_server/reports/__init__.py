"""A match as a file, a table or a review, made away from the games in play."""
