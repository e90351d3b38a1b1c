"""The routes of OpenAI's API, under which Masthead is a model."""
