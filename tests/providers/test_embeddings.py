import pytest

from masthead.errors import NeedsAttention, Rejected, Transient
from masthead.providers.models.embeddings import batch_size, embed
from masthead.text import estimate_tokens


async def test_vectors_come_in_the_order_of_their_texts(model_server):
    data = [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [1, 0]}]
    model_server.will_answer({"data": data, "usage": {"prompt_tokens": 7}})
    embedded = await embed("openai:e", [" ", "长" * 20_000], model_server.access())
    assert (embedded.vectors, embedded.tokens) == ([[1, 0], [0, 1]], 7)
    blank, long = model_server.bodies[0]["input"]
    assert blank.strip()
    assert estimate_tokens(long) * batch_size("openai:e") < 300_000


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (404, {"error": {"message": "No such route"}}, Rejected),
        (400, {"error": {"message": "This model does not embed"}}, Rejected),
        (501, {"error": {"message": "Start it with --embeddings"}}, Rejected),
        (401, {"error": {"message": "Bad key sk-a-secret-key"}}, NeedsAttention),
        (429, {"error": {"type": "insufficient_quota"}}, NeedsAttention),
        (200, {"error": {"code": 402}}, NeedsAttention),
        (500, {}, Transient),
        (200, {"data": []}, Transient),
        (200, {"data": [{"embedding": [float("nan")]}]}, Transient),
    ],
)
async def test_errors_are_sorted(model_server, status, body, kind):
    model_server.will_answer(body, status)
    with pytest.raises(kind) as caught:
        await embed("openai:e", ["text"], model_server.access())
    assert model_server.key not in str(caught.value)
    assert caught.value.__context__ is None
