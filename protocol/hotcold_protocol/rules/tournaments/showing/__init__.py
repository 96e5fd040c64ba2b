"""The parts of `view`: a tournament in sentences, and an own-pace race for each viewer."""
