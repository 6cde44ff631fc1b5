import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from c2t.shards import map_shards, ranges, threads


@given(st.integers(0, 50), st.integers(1, 12))
def test_ranges_cover_every_item_once(count, size):
    cuts = ranges(count, size)
    assert [i for start, end in cuts for i in range(start, end)] == list(range(count))
    assert all(0 < end - start <= size for start, end in cuts)


def test_results_keep_their_order_when_a_later_shard_ends_first(monkeypatch):
    monkeypatch.setenv("C2T_THREADS", "2")
    last_began = threading.Event()

    def work(shard):
        if shard == 2:
            last_began.set()
        return shard, shard > 0 or last_began.wait(60)

    assert list(map_shards(work, range(3))) == [(0, True), (1, True), (2, True)]


@pytest.mark.parametrize("count", ["1", "3"])
def test_a_shards_error_reaches_the_caller(monkeypatch, count):
    monkeypatch.setenv("C2T_THREADS", count)
    with pytest.raises(ZeroDivisionError):
        list(map_shards(lambda shard: 1 / shard, [2, 0, 1]))


@pytest.mark.parametrize("count", ["0", "-1", "many"])
def test_a_bad_number_of_threads_is_refused(monkeypatch, count):
    monkeypatch.setenv("C2T_THREADS", count)
    with pytest.raises(C2TError, match="C2T_THREADS"):
        threads()
