"""The full-screen interface: its window and its keys. `views` does the drawing."""
