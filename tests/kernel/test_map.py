import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brainhost.kernel.storage import IntMap

KEYS = st.integers(-40, 40).filter(bool) | st.sampled_from([-(2**63), 2**63 - 1])


@given(st.lists(st.lists(st.tuples(KEYS, st.integers(0, 2)), max_size=30), max_size=12))
def test_it_behaves_as_a_dictionary_in_which_zero_erases(batches):
    ours, plain = IntMap(), {}
    for batch in batches:
        ours.put(
            np.array([key for key, _ in batch], np.int64), np.array([value for _, value in batch], np.int32)
        )
        plain.update(batch)
        assert ours.get(np.array(list(plain), np.int64)).tolist() == list(plain.values())
        assert sorted(ours.keys()) == sorted(key for key, value in plain.items() if value)
        assert len(ours) == len(ours.keys())
