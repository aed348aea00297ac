"""Everything that draws the maze. It is handed the game's state, and changes nothing in it."""
