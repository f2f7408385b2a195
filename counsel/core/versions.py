"""Apart from the detectors, so that a command with nothing to do need not import them."""

# Raise it when a classifier, detector, roll-up or proof changes. All that is derived is redone.
VERSION = 6
