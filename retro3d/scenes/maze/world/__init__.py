"""The map's cells and doors, the player, and what the player can see."""
