"""The routes of OpenAI's API, through which clients use Masthead as if it were a model."""
