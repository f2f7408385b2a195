"""An invented month with counsel, for `results --demo`."""
