import pytest

from tests.verdicts.random_verdicts import check


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 9))
def test_findings_tell_of_all_harm_and_of_nothing_else_and_cures_keep_their_word(seed):
    problems, _ = check(seed)
    assert problems == []
