"""What a small model needs, and a strong one does not. `Team.is_small` says which is which.

It reads about 30 tokens a second on two cores, writes 7, and cannot be trusted with a figure. So
it is asked little, and code does whatever code can.
"""
