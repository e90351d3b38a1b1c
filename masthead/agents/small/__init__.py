"""What a small model is asked. It cannot be trusted to write, so it picks the sources' sentences.

On two cores it reads about 30 tokens a second and writes 7, so prompts and replies are short.
"""
