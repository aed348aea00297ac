from retro3d.cli.main import main

main()
