"""Sessions as every surface shows them."""
