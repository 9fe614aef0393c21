"""The parts of any drawing: style, colour keys, and where memories and their names go."""
