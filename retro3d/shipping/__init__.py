"""The PyInstaller hooks, which pack a game with the parts of retro3d that it uses."""


def hook_folders() -> list[str]:
    """Tell PyInstaller where the hooks are. It calls this through an entry point."""
    return list(__path__)
