"""A seal opens only with its key and for its recipient, and only if nothing in it was changed."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from masthead.sealing import Key, Parcel, for_activities, for_workflow

KEY = Key(b"ours")
parcels = st.builds(Parcel, st.dictionaries(st.text(), st.binary()), st.binary())


@given(parcels, st.text(min_size=1), st.integers(min_value=0))
def test_a_seal_opens_only_as_it_was_made(content, workflow_id, place):
    recipient = for_workflow(workflow_id)
    sealed = KEY.seal(content, recipient, "client")
    changed = bytearray(sealed.data)
    changed[place % len(changed)] ^= 1

    assert KEY.open(sealed, recipient).content == KEY.open(sealed).content == content
    assert Key(b"theirs").open(sealed) is None
    assert KEY.open(sealed, for_workflow(f"{workflow_id}2")) is None
    assert KEY.open(sealed, for_activities(workflow_id)) is None
    assert KEY.open(replace(sealed, data=bytes(changed))) is None


@given(parcels)
def test_what_was_never_sealed_does_not_open(parcel):
    assert KEY.open(parcel) is None
