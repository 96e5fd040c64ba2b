"""How `verify` plays a log again through the rules."""
