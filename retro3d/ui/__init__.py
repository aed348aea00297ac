"""The user interface that is drawn over a frame: HUD layout, menus, messages and plots."""
