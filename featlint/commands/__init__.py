"""What each command does, apart from parsing arguments and printing."""
