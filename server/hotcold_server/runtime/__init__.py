"""What any part of a node may use to run its work: tasks, timers and worker processes."""
