"""How many kinds there are, from how often each turns up in one sample."""
