"""The land that the flight and users' games share: its heights, scenery, daylight and sky."""
