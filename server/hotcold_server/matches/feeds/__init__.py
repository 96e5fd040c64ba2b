"""What a match's viewers are sent besides its events: its crowd, its room and its stage."""
