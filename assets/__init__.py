"""Art, models and tables that ship with retro3d."""
