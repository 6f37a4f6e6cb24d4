"""The harness's own count of harm, from clients' notes and leaders' logs."""

from fidelity.harms import Harms, LeaderLog, redelivered
from fidelity.ledger import Entry, Produced


def entry(letter):
    return Entry(letter, "t/0", "abcd".index(letter))


def harms(log, start=0, keys=None):
    """Four records, a to d, were sent and acknowledged in order."""
    sent = dict.fromkeys("abcd", 0)
    produced = Produced(sent, keys or {}, acked={entry(letter): 0 for letter in sent})
    return Harms([produced], {"t/0": LeaderLog(list(log), start, bool(keys))}, now=10)


def test_a_whole_log_has_no_harm():
    found = harms("abcd")
    assert (found.lost, found.duplicated(), found.reordered()) == (set(), 0, 0)


def test_a_missing_record_is_lost_unless_retention_took_it():
    assert harms("bd", start=1).lost == {entry("c")}


def test_compaction_may_take_all_but_the_last_of_a_key():
    assert harms("d", keys=dict(zip("abcd", "xyxy", strict=True))).lost == {entry("c")}


def test_a_second_copy_is_a_duplicate_and_no_reordering():
    found = harms("abcbd")
    assert (found.duplicated(), found.reordered()) == (1, 0)


def test_an_overtaken_record_is_reordered():
    assert harms("acdb").reordered() == 1


def test_a_group_skips_what_it_passes_by_reading_or_committing():
    assert harms("abcd").skipped([entry("b")], {}) == 1
    assert harms("abcd").skipped([entry("b")], {"t/0": 4}) == 3


def test_each_further_reading_is_a_redelivery():
    assert redelivered([entry(letter) for letter in "abcbcb"]) == 3


def test_a_place_in_a_branch_that_was_cut_off_passes_nothing():
    kept, lost, later = Entry("a", "t/0", 0), Entry("b", "t/0", 1), Entry("c", "t/0", 1)
    produced = Produced(acked=dict.fromkeys([kept, lost, later], 0))
    found = Harms([produced], {"t/0": LeaderLog(["a", "c"], 0, False)}, now=100)
    assert found.lost == {lost}
    assert found.skipped([kept, lost], {"t/0": 2}) == 0
    assert found.skipped([kept, lost], {"t/0": 3}) == 1
